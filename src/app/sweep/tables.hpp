#pragma once

#include <string>
#include <vector>

#include "app/json.hpp"

namespace strata {

/// Rows of cells, the heading first.
using Table = std::vector<std::vector<std::string>>;

/// In columns, for a terminal.
std::string aligned(const Table& table);

// These take the document of a sweep's results.

std::string results_table(const Json& results);
std::string results_csv(const Json& results);

/// A cell that a spreadsheet takes for this text, and never for a formula.
std::string csv_cell(std::string text);

}  // namespace strata
