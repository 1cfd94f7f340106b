#include "benchmark/host_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <vector>

#include "strata/core/parameters.hpp"

namespace strata {
namespace {

/// Hosts may share brackets if they have the same text before and after their numbers.
using NameForm = std::pair<std::string, std::string>;
/// A number is its count of digits, with any leading zeros, and its value.
using Number = std::pair<std::size_t, Count>;

std::string written(const Number& number) {
  return fmt::format("{:0{}}", number.second, number.first);
}

std::string ranges_of(const std::set<Number>& numbers) {
  std::vector<std::pair<Number, Number>> ranges;
  for (const Number& number : numbers) {
    if (!ranges.empty() &&
        written({ranges.back().first.first, ranges.back().second.second + 1}) == written(number)) {
      ranges.back().second = number;
    } else {
      ranges.emplace_back(number, number);
    }
  }
  std::string text;
  for (const auto& [first, last] : ranges) {
    text.append(text.empty() ? "" : ",").append(written(first));
    if (last != first) text.append("-").append(written(last));
  }
  return numbers.size() > 1 ? fmt::format("[{}]", text) : text;
}

}  // namespace

std::string host_list(const std::set<std::string>& hosts) {
  constexpr const char* digits = "0123456789";
  std::map<NameForm, std::set<Number>> numbered;
  std::set<std::string> entries;
  for (const std::string& host : hosts) {
    // A host's number is the last one before its domain.
    const std::string name = host.substr(0, host.find('.'));
    const std::size_t end = name.find_last_of(digits) + 1;
    const std::size_t start = name.substr(0, end).find_last_not_of(digits) + 1;
    if (const std::optional<Index> value = parse_whole(name.substr(start, end - start))) {
      numbered[{host.substr(0, start), host.substr(end)}].emplace(end - start, *value);
    } else {
      entries.insert(host);
    }
  }
  for (const auto& [pattern, numbers] : numbered) {
    entries.insert(pattern.first + ranges_of(numbers) + pattern.second);
  }
  return fmt::format("{}", fmt::join(entries, ","));
}

}  // namespace strata
