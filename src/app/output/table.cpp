#include "app/output/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "strata/core/parameters.hpp"

namespace strata {
namespace {

/// The width counts UTF-8 characters, and not bytes.
std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

std::string csv_cell(std::string text) {
  const bool is_negative_number = text.starts_with('-') && parse_number(text.substr(1)).has_value();
  if (text.find_first_of("=+-@\t\r") == 0 && !is_negative_number) text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted(1, '"');
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string cell_of(const Json& value, int digits) {
  if (value.is_string()) return value;
  if (value.is_number_float() && digits < all_digits) {
    return fmt::format("{:.{}g}", value.get<double>(), digits);
  }
  // JSON writes a NaN as null too.
  const std::string text = value.dump();
  return text == "null" ? "" : text;
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, '?');
  return text;
}

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const std::vector<std::string>& row : table) {
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], width_of(row[k]));
  }
  std::string text;
  for (const std::vector<std::string>& row : table) {
    for (std::size_t k = 0; k < row.size(); ++k) {
      text.append("  ").append(printable(row[k])).append(widths[k] - width_of(row[k]), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

Table table_of(const Json& rows, int digits) {
  Table table(1);
  for (const auto& column : rows.at(0).items()) table.front().push_back(column.key());
  for (const Json& row : rows) {
    std::vector<std::string>& cells = table.emplace_back();
    for (const Json& value : row) cells.push_back(cell_of(value, digits));
  }
  return table;
}

std::string csv_text(Table table) {
  std::string text;
  for (std::vector<std::string>& row : table) {
    std::ranges::transform(row, row.begin(), csv_cell);
    row.push_back(text.empty() ? "schema" : std::to_string(schema_version));
    text += fmt::format("{}\n", fmt::join(row, ","));
  }
  return text;
}

}  // namespace strata
