#pragma once

#include <functional>
#include <string>

#include "benchmark/problem.hpp"
#include "benchmark/reference_run.hpp"
#include "benchmark/validation.hpp"

namespace strata {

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
  ReferenceResult reference;
  std::vector<LevelSize> levels;
  double setup_seconds = 0;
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

/// Hears a line of text for each step.
using Progress = std::function<void(const std::string&)>;

/// Runs the six phases. The timed sets go on until `seconds` have passed, and there is at least
/// one.
Measurements run_benchmark(const Communicator& world, const Configuration& configuration,
                           double seconds, const Progress& progress);

}  // namespace strata
