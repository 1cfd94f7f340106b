#pragma once

#include <optional>

#include "benchmark/measurements.hpp"
#include "benchmark/tuning.hpp"

namespace strata {

/// What a run was asked to do, and on what.
struct Plan {
  Geometry geometry;
  ModuleCandidates candidates;
  Techniques techniques;
  Rules rules = Rules::standard;
  double seconds = 0;
  int ranks = 1;
  int threads = 1;
  /// All ranks together have so much of the memory in which the arrays live.
  double memory_bytes = 0;
  /// If an earlier run of this geometry left its result, that replaces the reference phase.
  std::optional<ReferenceResult> known_reference;
  Build build;
  Origin origin;
  int ranks_per_node = 1;
};

/// Runs the six phases: reference, set-up, optimisation, validation, calibration and timed sets.
/// The sets go on until the plan's seconds have passed, and there is at least one. All ranks must
/// call this.
void run_benchmark(const Communicator& world, const Plan& plan, const Progress& progress,
                   SharedMeasurements& log);

}  // namespace strata
