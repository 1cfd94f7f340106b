#pragma once

#include <chrono>
#include <future>
#include <thread>

#include "benchmark/energy/counters.hpp"
#include "strata/parallel/communicator.hpp"

namespace strata {

/// Returns the counters that this rank must read, so that each of its node's is read once. All
/// ranks must call this.
std::vector<EnergyCounter> counters_of_rank(const Communicator& world);
/// This is like `counters_of_rank`, but has only the counters of the GPUs that the ranks use.
std::vector<EnergyCounter> counters_of_own_gpu(const Communicator& world);

/// A tally adds up a counter's progress. It must be updated at least once in each wrap.
class EnergyTally {
 public:
  explicit EnergyTally(EnergyCounter counter)
      : counter_(std::move(counter)), last_(counter_.read()), is_whole_(last_.has_value()) {}

  void update();

  [[nodiscard]] const EnergyCounter& counter() const { return counter_; }
  /// Returns nothing if the first or the latest reading failed, or if the counter was reset. A
  /// counter that has stood still gives nothing too, as no hardware runs without energy.
  [[nodiscard]] std::optional<double> joules() const;

 private:
  EnergyCounter counter_;
  std::optional<double> last_;
  double joules_ = 0;
  bool is_whole_;
  bool is_current_ = true;
};

/// A meter measures the energy between `start` and `stop`.
class EnergyMeter {
 public:
  /// RAPL's counters can wrap within minutes, and so within one timed set. A thread therefore reads
  /// them once in each `period`.
  explicit EnergyMeter(std::vector<EnergyCounter> counters,
                       std::chrono::milliseconds period = std::chrono::seconds(1))
      : counters_(std::move(counters)), period_(period) {}
  ~EnergyMeter() { stop_sampling(); }
  EnergyMeter(const EnergyMeter&) = delete;
  EnergyMeter& operator=(const EnergyMeter&) = delete;

  void start();
  /// All ranks must call this. It returns the sums of all ranks' counters, but leaves out any
  /// domain whose sum would lack a counter or a node.
  Energy stop(const Communicator& world);

 private:
  void stop_sampling();

  std::vector<EnergyCounter> counters_;
  std::chrono::milliseconds period_;
  std::vector<EnergyTally> tallies_;
  std::promise<void> stopped_;
  std::thread sampler_;
};

}  // namespace strata
