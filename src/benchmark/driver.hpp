#pragma once

#include <vector>

#include "benchmark/problem.hpp"
#include "benchmark/reference_run.hpp"
#include "benchmark/tuning.hpp"
#include "benchmark/validation.hpp"

namespace strata {

/// What a run was asked to do, and on what.
struct Plan {
  Geometry geometry;
  Candidates candidates;
  Techniques techniques;
  Rules rules = Rules::standard;
  double seconds = 0;
  int ranks = 1;
  int threads = 1;
  /// Where the arrays live, over all ranks.
  double memory_bytes = 0;
};

/// How many iterations the optimised CG needs to match the reference.
struct Calibration {
  int iterations = 0;
  bool reached_target = false;
  double seconds = 0;
};

struct TimedSets {
  /// The final scaled residual of each.
  std::vector<double> residuals;
  /// Of the slowest rank.
  double seconds = 0;
  /// The times are the root's; the bytes are those of all ranks.
  KernelCosts costs;
  struct {
    double least = 0;
    double most = 0;
    double mean = 0;
  } reduction_seconds;
  /// The largest |x - 1| after the last set.
  double solution_error = 0;

  [[nodiscard]] int count() const { return static_cast<int>(residuals.size()); }
};

/// What a run of the benchmark measured.
struct Measurements {
  /// The candidates that ran.
  Modules modules;
  ReferenceResult reference;
  std::vector<LevelSize> levels;
  double setup_seconds = 0;
  /// Including the trials of other candidates.
  double optimization_seconds = 0;
  SpectralTest spectral;
  SymmetryTest symmetry;
  Calibration calibration;
  TimedSets sets;
  ReproducibilityTest reproducibility;
  double stream_gbs = 0;

  [[nodiscard]] bool valid() const {
    return spectral.passed() && symmetry.passed() && calibration.reached_target &&
           reproducibility.passed();
  }
  /// The arrays of the timed loop, on all ranks.
  [[nodiscard]] double bytes() const;
};

/// Runs the six phases. The timed sets go on until the plan's seconds have passed, and there is at
/// least one.
Measurements run_benchmark(const Communicator& world, const Plan& plan, const Progress& progress);

}  // namespace strata
