#pragma once

#include <chrono>
#include <mutex>
#include <vector>

#include "benchmark/energy/energy.hpp"
#include "benchmark/problem.hpp"
#include "benchmark/proof.hpp"
#include "benchmark/provenance.hpp"
#include "benchmark/rank_times.hpp"
#include "benchmark/reference_run.hpp"
#include "benchmark/validation.hpp"

namespace strata {

/// How many iterations the optimised CG needs to match the reference.
struct Calibration {
  int iterations = 0;
  bool reached_target = false;
  double seconds = 0;
  std::vector<double> residuals{};  // NOLINT(readability-redundant-member-init): optional
};

struct TimedSets {
  /// This has each set's final scaled residual.
  std::vector<double> residuals;
  /// Each set ended so many seconds after the first began, by the slowest rank's clock.
  std::vector<double> ends;
  /// The last set ended at this time.
  double seconds = 0;
  /// By this rank's wall clock, the first set began and the last one ended at these times.
  std::chrono::system_clock::time_point start_time;
  std::chrono::system_clock::time_point end_time;
  /// The energy is known only after the last set.
  Energy energy;
  /// The times are this rank's own, and the root's are reported. The bytes are those of all ranks.
  KernelCosts costs;
  /// The V-cycle's costs are counted in the same way, level by level.
  std::vector<LevelCosts> levels;
  struct {
    double least = 0;
    double most = 0;
    double mean = 0;
  } reduction_seconds;
  /// This is the largest |x - 1| after the last set.
  double solution_error = 0;
  /// Only the root has these times, which are in the order of the ranks.
  std::vector<RankTimes> ranks;

  [[nodiscard]] int count() const { return static_cast<int>(residuals.size()); }
};

/// What a run of the benchmark measured.
struct Measurements {
  /// The run used these modules, which trials may have chosen.
  Modules modules;
  std::vector<RankGroup> rank_groups;
  ReferenceResult reference;
  std::vector<LevelSize> levels;
  double setup_seconds = 0;
  /// Optimisation includes the trials of other candidates, and the recording of graphs.
  double optimization_seconds = 0;
  SpectralTest spectral;
  SymmetryTest symmetry;
  Proof proof;
  Calibration calibration;
  TimedSets sets;
  ReproducibilityTest reproducibility;
  double stream_gbs = 0;
  /// This names the phase that is under way, and is empty once the run is complete.
  std::string unfinished;

  [[nodiscard]] bool passed() const {
    return spectral.passed() && symmetry.passed() && proof.passed() && calibration.reached_target &&
           reproducibility.passed();
  }
  [[nodiscard]] bool valid() const { return unfinished.empty() && passed(); }
  /// Returns the size of the timed loop's arrays on all ranks together.
  [[nodiscard]] double bytes() const {
    double total = 0;
    for (const LevelSize& level : levels) total += level.bytes;
    return total;
  }
};

/// The measurements so far, which another thread may ask for at any time.
class SharedMeasurements {
 public:
  SharedMeasurements() { measured_.unfinished = "the preparations"; }

  template <class Change>
  void update(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change(measured_);
  }
  template <class Value>
  const Value& note(Value Measurements::* field, std::type_identity_t<Value> value) {
    update([&](Measurements& measured) { measured.*field = std::move(value); });
    return measured_.*field;
  }

  /// Only the thread that writes may call this, because it takes no lock. Others take a `snapshot`.
  [[nodiscard]] const Measurements& measured() const { return measured_; }
  [[nodiscard]] Measurements snapshot() const {
    const std::scoped_lock lock(mutex_);
    return measured_;
  }

 private:
  mutable std::mutex mutex_;
  Measurements measured_;
};

}  // namespace strata
