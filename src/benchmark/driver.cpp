#include "benchmark/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmark/footprint.hpp"
#include "benchmark/stream.hpp"
#include "core/primitives.hpp"

namespace strata {
namespace {

ReferenceResult reference_phase(const Communicator& world, const Geometry& geometry,
                                const Progress& progress) {
  progress(fmt::format("Reference: {} iterations of plain CG", reference_iterations));
  Heartbeat heartbeat;
  ReferenceResult result = run_reference(world, geometry, [&](int iteration) {
    if (!heartbeat.due()) return;
    progress(fmt::format("  iteration {}, about {:.0f} s left", iteration,
                         heartbeat.seconds() * (reference_iterations - iteration) / iteration));
  });
  progress(fmt::format("  scaled residual {:.6e} in {:.2f} s", result.residuals.back(),
                       heartbeat.seconds()));
  return result;
}

StoppingRule rule_to_match(const ReferenceResult& reference) {
  // Without the slack, rounding alone could cost the reference's own order a 51st iteration.
  return {.max_iterations = 10 * reference_iterations,
          .tolerance = reference.residuals.back() * (1 + 1e-6)};
}

Calibration calibrate(Problem& problem, const StoppingRule& rule) {
  const Stopwatch stopwatch;
  const std::vector<double> history = problem.solve(rule);
  const int iterations = std::max(static_cast<int>(history.size()), reference_iterations);
  return {.iterations = iterations,
          .reached_target = history.back() <= rule.tolerance,
          .seconds = stopwatch.seconds() * iterations / static_cast<double>(history.size())};
}

double solution_error(const Communicator& world, Problem& problem) {
  const Array<Index>& rows = problem.matrix().space().layout().position;
  return world.max(largest_distance(rows.size(), {problem.x().data(), rows.data()}, 1));
}

TimedSets run_sets(const Communicator& world, Problem& problem, int iterations, double seconds,
                   const Progress& progress) {
  TimedSets sets;
  problem.cg().take_costs();
  world.barrier();
  Heartbeat heartbeat;
  while (sets.residuals.empty() || sets.seconds < seconds) {
    sets.residuals.push_back(problem.solve({.max_iterations = iterations}).back());
    sets.seconds = world.max(heartbeat.seconds());
    if (heartbeat.due()) {
      progress(fmt::format("  set {}, {:.0f} of {:g} s", sets.count(), sets.seconds, seconds));
    }
  }
  KernelCosts& costs = sets.costs;
  costs = problem.cg().take_costs();
  for (Cost* cost : {&costs.dot, &costs.update, &costs.product, &costs.preconditioner}) {
    cost->bytes = world.sum(cost->bytes);
  }
  sets.reduction_seconds = {.least = world.min(costs.reduction.seconds),
                            .most = world.max(costs.reduction.seconds),
                            .mean = world.sum(costs.reduction.seconds) / world.size()};
  sets.solution_error = solution_error(world, problem);
  return sets;
}

const char* verdict(bool passed) { return passed ? "passed" : "FAILED"; }

}  // namespace

double Measurements::bytes() const {
  double total = 0;
  for (const LevelSize& level : levels) total += level.bytes;
  return total;
}

Measurements run_benchmark(const Communicator& world, const Plan& plan, const Progress& progress) {
  Configuration configuration{
      .geometry = plan.geometry, .modules = plan.candidates.first(), .techniques = plan.techniques};
  Measurements result;
  // First, so that its data is gone before ours is made.
  result.reference = reference_phase(world, plan.geometry, progress);
  const StoppingRule target = rule_to_match(result.reference);
  // On the run's peak footprint, so that memory which is not really there fails now and a virtual
  // machine's host has backed it. The pages go back to the system: set-up still pays for its own.
  const Footprint footprint =
      forecast_footprint(plan.geometry.box_of(world.rank()), *configuration.modules.format);
  result.stream_gbs = measure_triad(world, static_cast<Count>(footprint.device_peak));

  if (plan.candidates.leave_a_choice()) {
    progress("Trials, charged as optimisation");
    const Stopwatch stopwatch;
    configuration.modules = tune(world, configuration, plan.candidates, target, progress);
    result.optimization_seconds = world.max(stopwatch.seconds());
  }
  result.modules = configuration.modules;

  progress("Set-up and optimisation");
  Problem problem(world, configuration);
  result.levels = problem.sizes();
  result.setup_seconds = problem.setup_seconds();
  result.optimization_seconds += problem.optimization_seconds();
  progress(
      fmt::format("  {:.3f} s and {:.3f} s", result.setup_seconds, result.optimization_seconds));

  progress("Validation");
  result.spectral = test_spectrum(problem);
  result.symmetry = test_symmetry(problem);
  progress(fmt::format("  spectral test {}, symmetry test {}", verdict(result.spectral.passed()),
                       verdict(result.symmetry.passed())));

  progress("Calibration");
  const Calibration& calibration = result.calibration = calibrate(problem, target);
  progress(fmt::format("  {} iterations {} the reference's residual", calibration.iterations,
                       calibration.reached_target ? "reach" : "FAILED to reach"));

  // A void run is not worth the rest of an allocation.
  const double wanted = result.valid() ? plan.seconds : 0;
  progress(fmt::format("Timed sets: about {:.0f} of {:.3g} s each",
                       std::floor(wanted / calibration.seconds) + 1, calibration.seconds));
  result.sets = run_sets(world, problem, calibration.iterations, wanted, progress);
  result.reproducibility = test_reproducibility(result.sets.residuals);
  return result;
}

}  // namespace strata
