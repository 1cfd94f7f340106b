#pragma once

#include <string>
#include <vector>

#include "app/output/json.hpp"

namespace strata {

/// The first row is the heading.
using Table = std::vector<std::vector<std::string>>;

/// This many digits stand for as many as keep every bit of a number.
inline constexpr int all_digits = 17;

/// A floating-point number gets so many significant digits, and null gives an empty cell.
std::string cell_of(const Json& value, int digits);

/// Replaces control characters, with which a file's text could break a line or steer a terminal.
std::string printable(std::string text);

/// Returns the table as text for a terminal, with its columns padded.
std::string aligned(const Table& table);

/// Returns a table of JSON objects that all have the same keys.
Table table_of(const Json& rows, int digits);

/// Returns the table as CSV, in which a spreadsheet takes no text for a formula, with the schema's
/// version in one more column.
std::string csv_text(Table table);

}  // namespace strata
