#include "benchmark/driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "benchmark/energy/energy_meter.hpp"
#include "benchmark/footprint.hpp"
#include "benchmark/stream.hpp"
#include "strata/core/primitives.hpp"

namespace strata {
namespace {

constexpr int sampled_iterations = 5;

ReferenceResult reference_phase(const Communicator& world, const Plan& plan,
                                const Progress& progress) {
  if (plan.known_reference) {
    progress("Reference: from the cache");
    return *plan.known_reference;
  }
  progress(fmt::format("Reference: {} iterations of plain CG", reference_iterations));
  const device::Region region("reference");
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
  return {.max_iterations = Count{10} * reference_iterations,
          .tolerance = reference.residuals.back() * (1 + 1e-6)};
}

Calibration calibrate(Problem& problem, const StoppingRule& rule) {
  const device::Region region("calibration");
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

/// A GPU cannot time the V-cycle's steps without slowing them. So this times them in a few extra
/// iterations, and the time of the timed sets' V-cycles is later divided in the same proportions.
std::vector<LevelCosts> sample_levels(const Communicator& world, Problem& problem) {
  // CPU ranks in the same job must join the iterations, though they need no sample.
  if (!world.any(device::is_gpu())) return {};
  Multigrid& multigrid = problem.multigrid();
  multigrid.take_costs();
  multigrid.wait_after_each_step(true);
  problem.solve({.max_iterations = sampled_iterations});
  multigrid.wait_after_each_step(false);
  return device::is_gpu() ? multigrid.take_costs() : std::vector<LevelCosts>();
}

void divide_as(const std::vector<LevelCosts>& sample, double seconds,
               std::vector<LevelCosts>& levels) {
  double sampled_seconds = 0;
  for (const LevelCosts& level : sample) {
    for (const LevelStep& step : level_steps) sampled_seconds += (level.*step.cost).seconds;
  }
  for (std::size_t depth = 0; depth < sample.size(); ++depth) {
    for (const LevelStep& step : level_steps) {
      (levels[depth].*step.cost).seconds =
          seconds * (sample[depth].*step.cost).seconds / sampled_seconds;
    }
  }
}

/// Adds what the problem has spent since the last call: this rank's times, and the bytes of all.
void add_costs(const Communicator& world, Problem& problem, KernelCosts& kernels,
               std::vector<LevelCosts>& levels) {
  std::vector<Cost*> totals;
  std::vector<double> bytes;
  const auto add = [&](Cost& total, const Cost& own) {
    total.seconds += own.seconds;
    totals.push_back(&total);
    bytes.push_back(own.bytes);
  };
  const KernelCosts own_kernels = problem.cg().take_costs();
  for (const auto kind : kernel_kinds) add(kernels.*kind, own_kernels.*kind);
  add(kernels.reduction, own_kernels.reduction);
  for (std::size_t depth = 0; const LevelCosts& own : problem.multigrid().take_costs()) {
    for (const LevelStep& step : level_steps) add(levels[depth].*step.cost, own.*step.cost);
    ++depth;
  }
  world.sum_each(bytes);
  for (std::size_t k = 0; k < totals.size(); ++k) totals[k]->bytes += bytes[k];
}

void run_sets(const Communicator& world, Problem& problem, double seconds, const Progress& progress,
              SharedMeasurements& log, const ConcurrentRuns& others) {
  const TimedSets& sets = log.measured().sets;
  const StoppingRule rule{.max_iterations = log.measured().calibration.iterations};
  KernelCosts costs;
  std::vector<LevelCosts> levels(level_count);
  RankTimes times;
  const std::vector<LevelCosts> sample = sample_levels(world, problem);
  problem.cg().take_costs();
  problem.multigrid().take_costs();
  // A sweep's GPU graph is recorded when the sweep first repeats. HPCG would time that, so it is
  // charged as optimisation.
  log.note(&Measurements::optimization_seconds,
           log.measured().optimization_seconds + problem.recording_seconds());
  EnergyMeter energy(others.share_node ? counters_of_own_gpu(world) : counters_of_rank(world));
  if (others.wait_for_all) others.wait_for_all();
  const device::Region region("timed sets");
  // A GPU's library may take seconds to start, and no counter may run while a rank waits for that.
  world.barrier();
  energy.start();
  world.barrier();
  const auto start_time = std::chrono::system_clock::now();
  Heartbeat heartbeat;
  double next_gather = 0;
  while (sets.residuals.empty() || sets.seconds < seconds) {
    double residual = 0;
    times.add(world.counters(), [&] { residual = problem.solve(rule).back(); });
    add_costs(world, problem, costs, levels);
    divide_as(sample, costs.preconditioner.seconds, levels);
    const double end = world.max(heartbeat.seconds());
    // A partial report needs the ranks' times too. Gathering them counts as timed, so it is done
    // rarely.
    std::vector<RankTimes> ranks;
    if (end >= next_gather) {
      ranks = times.of_all(world);
      next_gather = end + std::max(1.0, end / 20);
    }
    log.update([&](Measurements& measured) {
      if (!ranks.empty()) measured.sets.ranks = std::move(ranks);
      measured.sets.residuals.push_back(residual);
      measured.sets.ends.push_back(end);
      measured.sets.seconds = end;
      measured.sets.start_time = start_time;
      measured.sets.end_time = std::chrono::system_clock::now();
      measured.sets.costs = costs;
      measured.sets.levels = levels;
    });
    if (heartbeat.due()) {
      progress(fmt::format("  set {}, {:.0f} of {:g} s", sets.count(), sets.seconds, seconds));
    }
  }
  TimedSets whole = sets;
  whole.energy = energy.stop(world);
  whole.reduction_seconds = {.least = world.min(costs.reduction.seconds),
                             .most = world.max(costs.reduction.seconds),
                             .mean = world.sum(costs.reduction.seconds) / world.size()};
  whole.solution_error = solution_error(world, problem);
  whole.ranks = times.of_all(world);
  log.note(&Measurements::sets, std::move(whole));
}

const char* verdict(bool passed) { return passed ? "passed" : "FAILED"; }

void validate(Problem& problem, const Progress& progress, SharedMeasurements& log) {
  using M = Measurements;
  const device::Region region("validation");
  const bool spectral = log.note(&M::spectral, test_spectrum(problem)).passed();
  const bool symmetry = log.note(&M::symmetry, test_symmetry(problem)).passed();
  const bool proof = log.note(&M::proof, prove_problem(problem)).passed();
  progress(fmt::format("  spectral test {}, symmetry test {}, proof of the problem {}",
                       verdict(spectral), verdict(symmetry), verdict(proof)));
}

std::vector<RankGroup> describe_ranks(const Communicator& world, const Plan& plan,
                                      const Modules& modules) {
  return group_ranks(world, {.ranks = {},
                             .format = modules.format.text(),
                             .ordering = modules.ordering.text(),
                             .techniques = plan.techniques.listed(),
                             .processor = plan.build.processor,
                             .compiler = plan.build.compiler,
                             .commit = plan.build.commit});
}

/// Runs the phases from set-up to the timed sets. The problem is freed before this returns.
void run_optimized(const Communicator& world, const Plan& plan, const Configuration& configuration,
                   const StoppingRule& target, double trial_seconds, const Progress& progress,
                   SharedMeasurements& log, const ConcurrentRuns& others) {
  using M = Measurements;
  const Measurements& result = log.measured();
  progress("Set-up and optimisation");
  Problem problem(world, configuration);
  log.note(&M::levels, problem.sizes());
  log.note(&M::setup_seconds, problem.setup_seconds());
  log.note(&M::optimization_seconds, trial_seconds + problem.optimization_seconds());
  progress(
      fmt::format("  {:.3f} s and {:.3f} s", result.setup_seconds, result.optimization_seconds));

  progress("Validation");
  log.note(&M::unfinished, "validation");
  validate(problem, progress, log);

  progress("Calibration");
  log.note(&M::unfinished, "calibration");
  const Calibration& calibration = log.note(&M::calibration, calibrate(problem, target));
  progress(fmt::format("  {} iterations {} the reference's residual", calibration.iterations,
                       calibration.reached_target ? "reach" : "FAILED to reach"));

  // A run that has failed a test is not worth the rest of an allocation, and gets only one set.
  const double wanted = result.passed() ? plan.seconds : 0;
  log.note(&M::unfinished, "the timed sets");
  progress(fmt::format("Timed sets: about {:.0f} of {:.3g} s each",
                       std::floor(wanted / calibration.seconds) + 1, calibration.seconds));
  run_sets(world, problem, wanted, progress, log, others);
  log.note(&M::reproducibility, test_reproducibility(result.sets.residuals));
  const device::Region region("validation");
  log.note(&M::proof, prove_solution(result.proof, problem, calibration.iterations));
}

}  // namespace

void run_benchmark(const Communicator& world, const Plan& plan, const Progress& progress,
                   SharedMeasurements& log, const ConcurrentRuns& others) {
  using M = Measurements;
  Configuration configuration{
      .geometry = plan.geometry, .modules = plan.candidates.first(), .techniques = plan.techniques};
  log.note(&M::modules, configuration.modules);

  // The reference runs first, so that its data is freed before the optimised problem is built.
  log.note(&M::unfinished, "the reference phase");
  const StoppingRule target =
      rule_to_match(log.note(&M::reference, reference_phase(world, plan, progress)));
  log.note(&M::unfinished, "set-up and optimisation");

  double trial_seconds = 0;
  if (plan.candidates.leave_a_choice()) {
    progress("Trials, charged as optimisation");
    const device::Region region("trials");
    const Stopwatch stopwatch;
    configuration.modules =
        log.note(&M::modules, tune(world, configuration, plan.candidates, target, progress));
    trial_seconds = world.max(stopwatch.seconds());
  }

  log.note(&M::rank_groups, describe_ranks(world, plan, configuration.modules));

  run_optimized(world, plan, configuration, target, trial_seconds, progress, log, others);

  // The triad comes last, so that it warms no pages for set-up.
  log.note(&M::unfinished, "the triad");
  const Footprint footprint =
      forecast_footprint(plan.geometry.box_of(world.rank()), configuration.modules.format);
  if (others.wait_for_all) others.wait_for_all();
  log.note(&M::stream_gbs, measure_triad(world, static_cast<Count>(footprint.timed)));
  log.note(&M::unfinished, "");
}

}  // namespace strata
