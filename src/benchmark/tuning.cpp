#include "benchmark/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "benchmark/reference_run.hpp"

namespace strata {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// Returns the seconds that the rating would charge for a set. With a `target` it counts the
/// iterations that are really needed, for as long as they could still beat `best`.
double charge_per_set(const Communicator& world, const Configuration& configuration,
                      const StoppingRule* target, double best, const Progress& progress) {
  const std::string pair = fmt::format("  {} with {}", configuration.modules.format.text(),
                                       configuration.modules.ordering.text());
  try {
    Problem problem(world, configuration);
    if (world.any(device::is_gpu() && !problem.matrix().space().layout().independent)) {
      progress(pair + ": not tried, as one GPU thread would do every sweep");
      return never;
    }
    const double preparation = (problem.setup_seconds() + problem.optimization_seconds()) / 10;
    const double iteration = seconds_per_iteration(world, problem);
    const std::string speed = fmt::format("{}: {:.3g} ms an iteration", pair, 1e3 * iteration);
    const double affordable = (best - preparation) / iteration;
    if (target == nullptr || affordable < reference_iterations) {
      progress(speed);
      return preparation + reference_iterations * iteration;
    }
    const std::vector<double> history =
        problem.solve({.max_iterations = static_cast<Count>(
                           std::min(affordable, static_cast<double>(target->max_iterations))),
                       .tolerance = target->tolerance});
    const bool reached = history.back() <= target->tolerance;
    progress(fmt::format("{}, and {}{} iterations", speed, reached ? "" : "over ", history.size()));
    return reached ? preparation + std::max<double>(reference_iterations,
                                                    static_cast<double>(history.size())) *
                                       iteration
                   : never;
  } catch (const ResourceError& error) {
    progress(fmt::format("{}: {}", pair, error.what()));
    return never;
  }
}

}  // namespace

double seconds_per_iteration(const Communicator& world, Problem& problem) {
  constexpr int iterations = 2;
  double least = never;
  for (int trial = 0; trial < trial_iterations / iterations; ++trial) {
    world.barrier();
    const Stopwatch stopwatch;
    problem.solve({.max_iterations = iterations});
    least = std::min(least, world.max(stopwatch.seconds()) / iterations);
  }
  return least;
}

Modules tune(const Communicator& world, Configuration configuration,
             const ModuleCandidates& candidates, const StoppingRule& target,
             const Progress& progress) {
  configuration.modules = candidates.first();
  const auto keep_best = [&](auto& slot, const auto& choices, const StoppingRule* counted) {
    if (choices.size() == 1) return;
    double best = never;
    auto winner = slot;
    for (const auto& choice : choices) {
      slot = choice;
      const double charge = charge_per_set(world, configuration, counted, best, progress);
      if (charge >= best) continue;
      best = charge;
      winner = choice;
    }
    slot = winner;
  };
  // A format does not change the iterations, so only orderings are run to the target.
  keep_best(configuration.modules.format, candidates.formats, nullptr);
  keep_best(configuration.modules.ordering, candidates.orderings, &target);
  return configuration.modules;
}

}  // namespace strata
