#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "app/settings/sources.hpp"
#include "core/error.hpp"

namespace strata {
namespace {

/// The words of a line up to a remark, which is the first word that does not start like a number.
std::vector<std::string> leading_numbers(const std::string& line) {
  std::istringstream words(line.substr(0, line.find_first_of("#!")));
  std::vector<std::string> numbers;
  for (std::string word; words >> word && word.find_first_of("0123456789+-.") == 0;) {
    if (word.find_first_of("0123456789") == std::string::npos) break;
    numbers.push_back(word);
  }
  return numbers;
}

}  // namespace

Settings parse_hpcg_dat(const std::string& text) {
  constexpr int title_lines = 2;
  const std::vector<std::vector<std::string_view>> expected{
      {"nx", "ny", "nz"}, {"rt"}, {"npx", "npy", "npz"}};
  Settings settings;
  std::istringstream lines(text);
  const char line_end = text.find('\n') == std::string::npos ? '\r' : '\n';
  std::size_t filled = 0;
  int number = 0;
  for (std::string line; filled < expected.size() && std::getline(lines, line, line_end);) {
    const std::size_t start = line.find_first_not_of(" \t\r");
    if (++number <= title_lines || start == std::string::npos || line[start] == '#') continue;
    const std::vector<std::string> numbers = leading_numbers(line);
    // Only the process grid may be left out, so free text can follow the time.
    if (numbers.empty() && filled + 1 == expected.size()) break;
    const std::vector<std::string_view>& names = expected[filled++];
    if (numbers.size() != names.size()) {
      throw InputError(
          "hpcg.dat:{}: expected '{}' here. The file is two title lines, 'nx ny nz', the seconds, "
          "and optionally 'npx npy npz'",
          number, fmt::join(names, " "));
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      settings.set(find_option(names[i], "", ""), numbers[i],
                   fmt::format("hpcg.dat:{}: {}", number, names[i]));
    }
  }
  if (filled == 0) {
    throw InputError("hpcg.dat:{}: the file ends before 'nx ny nz', which follows two title lines",
                     number + 1);
  }
  return settings;
}

}  // namespace strata
