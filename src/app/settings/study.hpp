// A study is a setup file as it is written, before its axes are multiplied out.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "app/settings/options.hpp"

namespace strata {

/// An axis is one of the lists under `sweep`, or the named cases.
struct Axis {
  struct Step {
    /// The label is the value as the user wrote it.
    std::string label;
    Settings settings;
  };
  std::string name;
  std::vector<Step> steps;
};

inline constexpr std::string_view case_axis = "case";

/// Returns whether this label stands for every number of ranks that fills the node.
inline bool fills_node(std::string_view axis, std::string_view label) {
  return axis == "ranks" && label == "auto";
}

/// An exclusion leaves out the points that have one of these labels on each of these axes.
using Exclusion = std::map<std::string, std::set<std::string>>;

struct Study {
  Settings base;
  std::vector<Axis> axes;
  std::vector<Exclusion> exclusions;
};

inline constexpr Count most_points = 10'000;

/// Such an option holds for the sweep as a whole, so it cannot vary and does not reach the points.
inline bool is_sweep_wide(std::string_view name) {
  return name != "ranks" && name != "ranks-per-node" &&
         find_option(name).applies_to(CommandId::sweep);
}

}  // namespace strata
