// HPCG's fixed models of work and traffic, and the rating built on them.
#pragma once

#include <span>

#include "benchmark/measurements.hpp"

namespace strata {

/// What the reference would do in `sets` sets of `iterations`, whatever the kernels really do.
struct Work {
  double dot_flops = 0;
  double update_flops = 0;
  double product_flops = 0;
  double multigrid_flops = 0;
  double bytes_read = 0;
  double bytes_written = 0;

  [[nodiscard]] double flops() const {
    return dot_flops + update_flops + product_flops + multigrid_flops;
  }
};

Work model_work(std::span<const LevelSize> levels, int sets, int iterations);

struct Rating {
  explicit Rating(const Measurements& measured);

  struct Kernel {
    std::string_view name;
    double flops;
    Cost cost;
  };

  Work work;
  std::array<Kernel, 4> kernels;
  /// Only this share of the iterations earns credit: the reference's count over the run's.
  double credit;
  /// The rating charges the time of the sets, plus a tenth of set-up and optimisation for each set.
  double charged_seconds;
  double gflops;
  /// This rating does not charge set-up, as HPCG 2.4 did not.
  double historical_gflops;
  /// This rate is the bytes that the kernels counted, over the time of the sets.
  double achieved_gbs;
  /// Each set also has a rate of its own, with no charge for set-up or optimisation.
  std::vector<double> set_gflops;
  /// This is the mean power of the parts that could be measured, during the sets.
  std::optional<double> watts;
  /// This is the rating over that power. It is missing if the power leaves out the processors that
  /// did the work.
  std::optional<double> gflops_per_watt;

  /// Returns the rate in the last tenth of the sets over that in the first tenth.
  [[nodiscard]] double last_over_first() const;
};

}  // namespace strata
