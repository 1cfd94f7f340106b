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

/// What a run must know of other runs that go on beside it.
struct ConcurrentRuns {
  /// If this is set, every rank calls it before the timed sets and before the triad, so that all
  /// runs load the machine at the same time.
  std::function<void()> wait_for_all;
  /// A whole run calls it so many times.
  static constexpr int waits = 2;
  /// If other runs use the same node, only the energy of this one's GPUs is its own.
  bool share_node = false;
};

/// Runs the six phases: reference, set-up, optimisation, validation, calibration and timed sets.
/// The sets go on until the plan's seconds have passed, and there is at least one. All ranks must
/// call this.
void run_benchmark(const Communicator& world, const Plan& plan, const Progress& progress,
                   SharedMeasurements& log, const ConcurrentRuns& others = {});

}  // namespace strata
