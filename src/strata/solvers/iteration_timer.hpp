#pragma once

#include "strata/solvers/kernel_costs.hpp"

namespace strata {

/// A GPU's kernels can be timed one by one only if the host waits after each, which leaves the GPU
/// idle in between. This class picks a few iterations in which to do that. It times each of the
/// others as a whole, and divides that time among the kinds of kernel as in the latest sample.
class IterationTimer {
 public:
  /// Unless it `samples`, it has the host wait in all iterations.
  explicit IterationTimer(bool samples) : samples_(samples) {}

  /// Returns whether the host should now wait after each kernel.
  [[nodiscard]] bool waits() const { return waits_; }

  /// Begins an iteration. One that is not `typical` serves as a sample only for lack of another.
  void start(const KernelCosts& costs, bool typical) {
    // The first iterations also load kernels and record graphs.
    constexpr Count warm_up = 4;
    constexpr Count interval = 32;
    waits_ = !samples_ || iterations_ < warm_up || (typical && iterations_ % interval == 0);
    ++iterations_;
    before_ = costs;
    stopwatch_ = {};
  }

  /// Ends the iteration, whose kernels must have finished, and corrects the times in `costs`.
  void stop(KernelCosts& costs) {
    const double seconds = stopwatch_.seconds();
    for (std::size_t kind = 0; kind < shares_.size(); ++kind) {
      double& now = (costs.*kernel_kinds.at(kind)).seconds;
      const double earlier = (before_.*kernel_kinds.at(kind)).seconds;
      if (waits_) {
        shares_.at(kind) = (now - earlier) / seconds;
      } else {
        now = earlier + shares_.at(kind) * seconds;
      }
    }
    waits_ = true;
  }

 private:
  bool samples_;
  bool waits_ = true;
  Count iterations_ = 0;
  KernelCosts before_;
  Stopwatch stopwatch_;
  std::array<double, kernel_kinds.size()> shares_{};
};

}  // namespace strata
