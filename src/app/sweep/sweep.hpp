// A parameter sweep is a study with its axes multiplied out into points.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/commands.hpp"

namespace strata {

struct Point {
  /// There is one label for each axis.
  std::vector<std::string> labels;
  /// These are complete, so a run of the point needs no setup file.
  Settings settings;
  std::optional<int> ranks;
};

struct ParameterSweep {
  /// These are the options that hold for the sweep as a whole.
  Settings settings;
  /// Every point runs this command, which has a workload.
  const Command* command = nullptr;
  std::string title;
  std::vector<std::string> axes;
  std::vector<Point> points;
  int repeats = 1;
  /// This is set if `ranks: auto` has divided the node's cores among each point's ranks.
  bool divides_node = false;

  /// Returns a name such as "nx=32 threads=4".
  [[nodiscard]] std::string name_of(const Point& point) const;
  [[nodiscard]] const Workload& workload() const { return *command->workload; }
  [[nodiscard]] Count runs() const { return std::ssize(points) * repeats; }
};

inline constexpr Index most_runs = 100'000;

/// All ranks must call this. The flags override the setup that they name, and that overrides
/// hpcg.dat.
ParameterSweep read_sweep(const Communicator& world, const Settings& flags);

}  // namespace strata
