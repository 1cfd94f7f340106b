#include "app/sweep/flag_axes.hpp"

#include <filesystem>

namespace strata {
namespace {

bool has_commas_of_its_own(const Option& option, std::string_view text) {
  if (option.kind != Option::Kind::path) return option.kind == Option::Kind::comma_list;
  std::error_code unreadable;
  return !is_input_file(option.name) || std::filesystem::exists(text, unreadable);
}

/// In "csr,sell:height=8,bits=16", the last piece is a parameter of the module before it.
bool is_further_parameter(const Option& option, std::string_view piece) {
  return option.kind == Option::Kind::text && piece.find('=') < piece.find(':');
}

}  // namespace

std::vector<std::string> listed_values(const Option& option, std::string_view text) {
  if (has_commas_of_its_own(option, text)) return {std::string(text)};
  if (text.size() > 2 && text.starts_with('[') && text.ends_with(']')) {
    text = text.substr(1, text.size() - 2);
  }
  std::vector<std::string> values;
  for (const std::string_view piece : pieces(text, ',')) {
    if (!values.empty() && is_further_parameter(option, piece)) {
      values.back().append(",").append(piece);
    } else {
      values.emplace_back(piece);
    }
  }
  return values;
}

std::vector<Axis> take_axes(Settings& flags) {
  std::vector<Axis> axes;
  const Settings given = flags;
  for (const auto& [name, value] : given.values()) {
    const Option& option = find_option(name);
    Axis axis{.name = std::string(name), .steps = {}};
    std::set<std::string> seen;
    for (const std::string& label : listed_values(option, value.text)) {
      if (!seen.insert(label).second) {
        throw InputError("{} lists '{}' twice; to run a point again, set --repeats", value.origin,
                         label);
      }
      Axis::Step& step = axis.steps.emplace_back(Axis::Step{.label = label, .settings = {}});
      if (fills_node(name, label)) continue;
      step.settings.set(option, option.kind == Option::Kind::path ? expand_home(label) : label,
                        value.origin);
    }
    if (axis.steps.size() == 1 && !fills_node(name, axis.steps.front().label)) {
      flags.overlay(axis.steps.front().settings);
    } else {
      flags.erase(name);
      axes.push_back(std::move(axis));
    }
  }
  return axes;
}

}  // namespace strata
