#include "benchmark/rating.hpp"

#include <numeric>
#include <utility>

namespace strata {
namespace {

double charged(const TimedSets& sets, double preparation_seconds) {
  return sets.seconds + sets.count() * preparation_seconds / 10;
}

double counted_traffic(const KernelCosts& costs) {
  return costs.dot.bytes + costs.axpy.bytes + costs.spmv.bytes + costs.preconditioner.bytes;
}

}  // namespace

Work model_work(std::span<const LevelSize> levels, int sets, int iterations) {
  const double cycles = static_cast<double>(sets) * iterations;
  const double vector_calls = 3 * cycles + sets;
  const double products = cycles + sets;
  const auto n = static_cast<double>(levels.front().equations);
  const auto z = static_cast<double>(levels.front().nonzeros);
  Work work{.dot_flops = vector_calls * 2 * n,
            .update_flops = vector_calls * 2 * n,
            .product_flops = products * 2 * z,
            .bytes_read = vector_calls * 32 * n + products * (12 * z + 8 * n),
            .bytes_written = vector_calls * (8 * n + 8) + products * 8 * n};
  for (const LevelSize& level : levels) {
    const auto rows = static_cast<double>(level.equations);
    const auto entries = static_cast<double>(level.nonzeros);
    const bool coarsest = &level == &levels.back();
    work.multigrid_flops += cycles * (coarsest ? 4 : 10) * entries;
    work.bytes_read += cycles * (coarsest ? 24 * entries + 8 * rows : 60 * entries + 24 * rows);
    work.bytes_written += cycles * ((coarsest ? 0 : 16 * entries) + 8 * rows);
  }
  return work;
}

Rating::Rating(const Measurements& measured)
    : work(model_work(measured.levels, measured.sets.count(), measured.calibration.iterations)),
      kernels{{{"DDOT", work.dot_flops, measured.sets.costs.dot},
               {"WAXPBY", work.update_flops, measured.sets.costs.axpy},
               {"SpMV", work.product_flops, measured.sets.costs.spmv},
               {"MG", work.multigrid_flops, measured.sets.costs.preconditioner}}},
      credit(static_cast<double>(reference_iterations) / measured.calibration.iterations),
      charged_seconds(
          charged(measured.sets, measured.setup_seconds + measured.optimization_seconds)),
      gflops(work.flops() * credit / charged_seconds / 1e9),
      historical_gflops(work.flops() * credit /
                        charged(measured.sets, measured.optimization_seconds) / 1e9),
      achieved_gbs(counted_traffic(measured.sets.costs) / measured.sets.seconds / 1e9) {
  const double set_flops = work.flops() * credit / measured.sets.count();
  double start = 0;
  for (const double end : measured.sets.ends) {
    set_gflops.push_back(set_flops / (end - std::exchange(start, end)) / 1e9);
  }
  if (const std::optional<double> joules = measured.sets.energy.joules()) {
    watts = *joules / measured.sets.seconds;
    if (measured.sets.energy.includes_the_work) gflops_per_watt = gflops / *watts;
  }
}

double Rating::last_over_first() const {
  const auto tenth = divide_up<Count>(std::ssize(set_gflops), 10);
  return std::reduce(set_gflops.end() - tenth, set_gflops.end()) /
         std::reduce(set_gflops.begin(), set_gflops.begin() + tenth);
}

}  // namespace strata
