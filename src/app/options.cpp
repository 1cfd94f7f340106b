#include "app/options.hpp"

#include <algorithm>
#include <array>

#include <numeric>
#include <set>
#include <vector>

#include "core/error.hpp"

namespace strata {
namespace {

using enum Option::Kind;
constexpr std::string_view both = "run verify";

// clang-format off
constexpr std::array options{
    Option{"nx", whole, "N", both, "box", "Points per rank along x: a multiple of 8, at least 16. A side that is left out takes the largest given"},
    Option{"ny", whole, "N", both, "box", "Points per rank along y"},
    Option{"nz", whole, "N", both, "box", "Points per rank along z"},
    Option{"size", text, "N|P%|auto", both, "box", "A cube of side N; the smallest cube whose timed arrays fill P% of memory; or the best shape that fills 25%"},
    Option{"npx", whole, "N", both, "grid", "Ranks along x. Axes that are left out or 0 share the remaining ranks"},
    Option{"npy", whole, "N", both, "grid", "Ranks along y"},
    Option{"npz", whole, "N", both, "grid", "Ranks along z"},
    Option{"pz", whole, "P", both, "", "The first P z-layers of ranks have the depth zl, and the others zu"},
    Option{"zl", whole, "N", both, "", "The depth of the lower layers"},
    Option{"zu", whole, "N", both, "", "The depth of the upper layers"},
    Option{"rt", number, "SECONDS", both, "", "How long the timed sets go on: 60 by default, 1800 for an official run, 0 for one set"},
    Option{"format", text, "NAME", both, "", "The storage format, as NAME or NAME:KEY=VALUE,... from 'xhpcg list'. run takes 'auto', and verify 'all'"},
    Option{"ordering", text, "NAME", both, "", "The order of the smoother's rows, as NAME or NAME:KEY=VALUE,... from 'xhpcg list'. run takes 'auto', and verify 'all'"},
    Option{"rules", text, "CLASS", "run", "", "strict, standard (the default) or research"},
    Option{"techniques", list, "A,B|none", "run", "", "Exactly these techniques, and not all that the rules allow"},
    Option{"threads", whole, "N", both, "", "Threads per rank; by default OMP_NUM_THREADS, or one for each of the rank's cores"},
    Option{"min-gflops", number, "X", "run", "", "Exit with status 1 if the rating is below X"},
    Option{"dry-run", flag, "", "run", "", "Print the plan and its memory, and stop"},
    Option{"setup", path, "FILE", "run verify list", "", "Read options from a YAML file; flags override it"},
    Option{"json", path, "FILE", "run verify list", "", "Also write the results as JSON"},
    Option{"output-dir", path, "DIR", "run verify list", "", "Where the report and the log go; the working directory by default"},
};
// clang-format on

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string_view set_of(std::string_view name) {
  const std::string_view set = find_option(name, "", "").set;
  return set.empty() ? name : set;
}

}  // namespace

bool Option::applies_to(std::string_view command) const {
  return commands.find(command) != std::string_view::npos;
}

std::span<const Option> all_options() { return options; }

const Option& find_option(std::string_view name, std::string_view where, std::string_view prefix) {
  const Option& nearest = *std::ranges::min_element(
      options, {}, [name](const Option& option) { return edit_distance(name, option.name); });
  if (nearest.name == name) return nearest;
  throw InputError(
      "{0}unknown option '{1}{2}'; the nearest is '{1}{3}', and 'xhpcg --help' lists all", where,
      prefix, name, nearest.name);
}

void Settings::set(const Option& option, std::string text, std::string origin) {
  const Value& value =
      values_[option.name] = {.text = std::move(text), .origin = std::move(origin)};
  if (value.text.empty()) throw InputError("{} needs a value", value.origin);
  if (option.kind == Option::Kind::whole && !parse_whole(value.text)) {
    refuse(option.name, "it must be a whole number from 0 to 2147483647");
  }
  if (option.kind == Option::Kind::number && !parse_number(value.text)) {
    refuse(option.name, "it must be a number, 0 or more");
  }
  if (option.kind == Option::Kind::flag && value.text != "true" && value.text != "false") {
    refuse(option.name, "it must be true or false");
  }
}

void Settings::fall_back_on(const Settings& weaker) {
  std::set<std::string_view> decided;
  for (const auto& [name, value] : values_) decided.insert(set_of(name));
  for (const auto& [name, value] : weaker.values_) {
    if (!decided.contains(set_of(name))) values_.emplace(name, value);
  }
}

const Settings::Value* Settings::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : &found->second;
}

std::optional<Index> Settings::whole(std::string_view name) const {
  return parse_whole(text(name));
}

std::optional<double> Settings::number(std::string_view name) const {
  return parse_number(text(name));
}

std::string Settings::text(std::string_view name, std::string_view fallback) const {
  const Value* const value = find(name);
  return value != nullptr ? value->text : std::string(fallback);
}

void Settings::refuse(std::string_view name, std::string_view problem) const {
  const Value& value = values_.at(name);
  throw InputError("{} is '{}', but {}", value.origin, value.text, problem);
}

}  // namespace strata
