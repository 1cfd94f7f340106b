#include "app/sweep/node_filling.hpp"

#include <fmt/ranges.h>

#include "app/console.hpp"
#include "app/sweep/workload.hpp"

namespace strata {
namespace {

/// A study of scaling has ranks too, but a fixed number of threads.
bool compares_ranks_and_threads(const ParameterSweep& sweep) {
  const auto has = [&](const char* axis) { return std::ranges::count(sweep.axes, axis); };
  return sweep.workload().metric.is_gflops &&
         has("ranks") + has("threads") == std::ssize(sweep.axes) &&
         (sweep.divides_node || has("threads") > 0);
}

std::string describe(const Json& point) {
  const Json& result = point.at("result");
  return fmt::format("{} rank(s) x {} thread(s), at {:.4g} GFLOP/s", result.at("ranks").get<int>(),
                     result.at("threads").get<int>(), point.at("gflops").get<double>());
}

}  // namespace

std::vector<int> filling_rank_counts(int cores, int gpus) {
  if (gpus > 0) return 2 * gpus <= cores ? std::vector{gpus, 2 * gpus} : std::vector{gpus};
  std::vector<int> counts;
  for (int ranks = 1; ranks <= cores; ++ranks) {
    if (cores % ranks == 0) counts.push_back(ranks);
  }
  return counts;
}

std::string launch_advice(const ParameterSweep& sweep, const Launcher& launcher,
                          const Json& results) {
  if (!compares_ranks_and_threads(sweep)) return {};
  const Json& points = results.at("points");
  std::vector<std::size_t> order;
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (points[k].at("status") == "ok") order.push_back(k);
  }
  if (order.empty()) return {};
  std::ranges::sort(order, std::greater(),
                    [&](std::size_t k) { return points[k].at("gflops").get<double>(); });
  const Json& best = points[order.front()];
  std::string text = fmt::format("The fastest is {}.\n", describe(best));
  if (order.size() > 1 && points[order[1]].at("gflops_max") >= best.at("gflops_min")) {
    text += fmt::format("Its runs overlap with those of {}.\n", describe(points[order[1]]));
  }
  const Json& result = best.at("result");
  const std::string threads = result.at("threads").dump();
  std::vector<std::string> words = launcher.launch_line(sweep.points[order.front()]);
  std::ranges::transform(words, words.begin(), shell_word);
  return text + fmt::format(
                    "Launch it with:\n  {0} --threads {1}\nor under Slurm:\n  srun "
                    "--ntasks-per-node={2} --cpus-per-task={1} --hint=nomultithread {3}\n",
                    fmt::join(words, " "), threads, result.at("ranks_per_node").get<int>(),
                    words.back());
}

}  // namespace strata
