#include "benchmark/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmark/footprint.hpp"
#include "benchmark/stream.hpp"
#include "core/primitives.hpp"

namespace strata {
namespace {

ReferenceResult reference_phase(const Communicator& world, const Plan& plan,
                                const Progress& progress) {
  if (plan.known_reference) {
    progress("Reference: from the cache");
    return *plan.known_reference;
  }
  progress(fmt::format("Reference: {} iterations of plain CG", reference_iterations));
  Heartbeat heartbeat;
  ReferenceResult result = run_reference(world, plan.geometry, [&](int iteration) {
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
          .seconds = stopwatch.seconds() * iterations / static_cast<double>(history.size()),
          .residuals = history};
}

double solution_error(const Communicator& world, Problem& problem) {
  const Array<Index>& rows = problem.matrix().space().layout().position;
  return world.max(largest_distance(rows.size(), {problem.x().data(), rows.data()}, 1));
}

/// This rank's times, with the bytes of all.
void add_costs(const Communicator& world, const KernelCosts& own, KernelCosts& total) {
  constexpr std::array kinds{&KernelCosts::dot, &KernelCosts::update, &KernelCosts::product,
                             &KernelCosts::preconditioner, &KernelCosts::reduction};
  std::array<double, kinds.size()> bytes{};
  std::ranges::transform(kinds, bytes.begin(), [&](auto kind) { return (own.*kind).bytes; });
  world.sum_each(bytes);
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    (total.*kinds.at(k)).seconds += (own.*kinds.at(k)).seconds;
    (total.*kinds.at(k)).bytes += bytes.at(k);
  }
}

void run_sets(const Communicator& world, Problem& problem, double seconds, const Progress& progress,
              Logbook& log) {
  const TimedSets& sets = log.measured().sets;
  const StoppingRule rule{.max_iterations = log.measured().calibration.iterations};
  KernelCosts costs;
  RankTimes times;
  problem.cg().take_costs();
  world.barrier();
  Heartbeat heartbeat;
  while (sets.residuals.empty() || sets.seconds < seconds) {
    double residual = 0;
    times.add([&] { residual = problem.solve(rule).back(); });
    add_costs(world, problem.cg().take_costs(), costs);
    const double end = world.max(heartbeat.seconds());
    log.update([&](Measurements& measured) {
      measured.sets.residuals.push_back(residual);
      measured.sets.ends.push_back(end);
      measured.sets.seconds = end;
      measured.sets.costs = costs;
    });
    if (heartbeat.due()) {
      progress(fmt::format("  set {}, {:.0f} of {:g} s", sets.count(), sets.seconds, seconds));
    }
  }
  TimedSets whole = sets;
  whole.reduction_seconds = {.least = world.min(costs.reduction.seconds),
                             .most = world.max(costs.reduction.seconds),
                             .mean = world.sum(costs.reduction.seconds) / world.size()};
  whole.solution_error = solution_error(world, problem);
  whole.ranks = times.of_all(world);
  log.note(&Measurements::sets, std::move(whole));
}

const char* verdict(bool passed) { return passed ? "passed" : "FAILED"; }

}  // namespace

void run_benchmark(const Communicator& world, const Plan& plan, const Progress& progress,
                   Logbook& log) {
  using M = Measurements;
  const Measurements& result = log.measured();
  Configuration configuration{
      .geometry = plan.geometry, .modules = plan.candidates.first(), .techniques = plan.techniques};
  log.note(&M::modules, configuration.modules);

  // First, so that its data is gone before ours is made.
  log.note(&M::unfinished, "the reference phase");
  const StoppingRule target =
      rule_to_match(log.note(&M::reference, reference_phase(world, plan, progress)));
  // On the run's peak footprint, so that memory which is not really there fails now and a virtual
  // machine's host has backed it. The pages go back to the system: set-up still pays for its own.
  const Footprint footprint =
      forecast_footprint(plan.geometry.box_of(world.rank()), *configuration.modules.format);
  log.note(&M::unfinished, "set-up and optimisation");
  log.note(&M::stream_gbs, measure_triad(world, static_cast<Count>(footprint.device_peak)));

  double trial_seconds = 0;
  if (plan.candidates.leave_a_choice()) {
    progress("Trials, charged as optimisation");
    const Stopwatch stopwatch;
    configuration.modules =
        log.note(&M::modules, tune(world, configuration, plan.candidates, target, progress));
    trial_seconds = world.max(stopwatch.seconds());
  }

  progress("Set-up and optimisation");
  Problem problem(world, configuration);
  log.note(&M::levels, problem.sizes());
  log.note(&M::setup_seconds, problem.setup_seconds());
  log.note(&M::optimization_seconds, trial_seconds + problem.optimization_seconds());
  progress(
      fmt::format("  {:.3f} s and {:.3f} s", result.setup_seconds, result.optimization_seconds));

  progress("Validation");
  log.note(&M::unfinished, "validation");
  log.note(&M::spectral, test_spectrum(problem));
  log.note(&M::symmetry, test_symmetry(problem));
  progress(fmt::format("  spectral test {}, symmetry test {}", verdict(result.spectral.passed()),
                       verdict(result.symmetry.passed())));

  progress("Calibration");
  log.note(&M::unfinished, "calibration");
  const Calibration& calibration = log.note(&M::calibration, calibrate(problem, target));
  progress(fmt::format("  {} iterations {} the reference's residual", calibration.iterations,
                       calibration.reached_target ? "reach" : "FAILED to reach"));

  // A void run is not worth the rest of an allocation.
  const double wanted = result.passed() ? plan.seconds : 0;
  log.note(&M::unfinished, "the timed sets");
  progress(fmt::format("Timed sets: about {:.0f} of {:.3g} s each",
                       std::floor(wanted / calibration.seconds) + 1, calibration.seconds));
  run_sets(world, problem, wanted, progress, log);
  log.note(&M::reproducibility, test_reproducibility(result.sets.residuals));
  log.note(&M::unfinished, "");
}

}  // namespace strata
