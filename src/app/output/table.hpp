#pragma once

#include <string>
#include <vector>

namespace strata {

/// Rows of cells, the heading first.
using Table = std::vector<std::vector<std::string>>;

/// In columns, for a terminal.
std::string aligned(const Table& table);

/// A cell that a spreadsheet takes for this text, and never for a formula.
std::string csv_cell(std::string text);

}  // namespace strata
