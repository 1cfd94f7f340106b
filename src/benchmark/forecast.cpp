#include "benchmark/forecast.hpp"

#include <cmath>

namespace strata {
namespace {

constexpr int probe_iterations = 3;
/// The triad, the tests of spectrum and symmetry, and the proof take as long as so many iterations.
constexpr double check_iterations = 22;

}  // namespace

Duration Duration::of(double reference, double setup, double iteration, double wanted) {
  const double set = usual_iterations * iteration;
  return {.reference = reference,
          .preparation = setup + check_iterations * iteration + set,
          .sets = std::max(set, wanted + set / 2)};
}

Triple Forecaster::probe_box(Triple box) const {
  // So many rows are enough to overflow the cores' shares of the caches, or to hide a GPU's
  // launches.
  const double telling_rows = device::is_gpu() ? 4e6 : 1.2e5 * device::task_count();
  const double rows = std::min(telling_rows, largest_share_ * static_cast<double>(volume(box)));
  while (static_cast<double>(volume(box)) > rows && std::ranges::max(box) > smallest_side) {
    // Lines along x stay long, because every kernel is slower on short ones.
    Index& across = box[1] > box[2] ? box[1] : box[2];
    (box[0] > 4 * across || across == smallest_side ? box[0] : across) -= side_multiple;
  }
  return box;
}

Forecaster::SecondsPerRow Forecaster::reference_pace(const Triple& box) {
  const auto [known, is_new] = known_.try_emplace({box, "reference"});
  if (!is_new) return known->second;
  const Stopwatch stopwatch;
  const double iteration =
      run_reference(world_.self(), {.box = box}, {}, probe_iterations).seconds_per_iteration;
  const auto rows = static_cast<double>(volume(box));
  return known->second = {.setup = (stopwatch.seconds() - probe_iterations * iteration) / rows,
                          .iteration = iteration / rows};
}

Forecaster::SecondsPerRow Forecaster::pace(const Configuration& probe) {
  const auto [known, is_new] = known_.try_emplace(
      {probe.geometry.box, fmt::format("{} {} {}", probe.modules.format.text(),
                                       probe.modules.ordering.text(), probe.techniques.listed())});
  if (!is_new) return known->second;
  const Communicator alone = world_.self();
  const auto rows = static_cast<double>(volume(probe.geometry.box));
  try {
    Problem problem(alone, probe);
    known->second = {.setup = (problem.setup_seconds() + problem.optimization_seconds()) / rows,
                     .iteration = seconds_per_iteration(alone, problem) / rows};
  } catch (const Error&) {
    // The run itself says why it refuses these modules, and that takes no time.
    known->second = {};
  }
  return known->second;
}

Duration Forecaster::forecast(const Plan& plan, const Triple& box, double slowdown) {
  const double rows = slowdown * static_cast<double>(volume(box));
  Configuration probe{.geometry = {.box = probe_box(box)},
                      .modules = plan.candidates.first(),
                      .techniques = plan.techniques};
  SecondsPerRow reference;
  SecondsPerRow first;
  double trials = 0;
  const auto add_trials = [&](auto& slot, const auto& choices, double further) {
    if (choices.size() == 1) return;
    for (const auto& choice : choices) {
      slot = choice;
      const SecondsPerRow tried = pace(probe);
      trials += tried.setup + trial_iterations * tried.iteration;
      if (tried.iteration < 1.1 * first.iteration) trials += further * tried.iteration;
    }
    slot = choices.front();
  };
  world_.barrier();
  world_.fail_together([&] {
    if (!plan.known_reference) reference = reference_pace(probe.geometry.box);
    first = pace(probe);
    add_trials(probe.modules.format, plan.candidates.formats, 0);
    add_trials(probe.modules.ordering, plan.candidates.orderings, usual_iterations);
  });

  return Duration::of(
      world_.max(rows * (reference.setup + reference_iterations * reference.iteration)),
      world_.max(rows * (trials + first.setup)), world_.max(rows * first.iteration), plan.seconds);
}

}  // namespace strata
