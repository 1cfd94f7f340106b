#include "benchmark/screening.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "benchmark/rating.hpp"
#include "benchmark/submission.hpp"

namespace strata {
namespace {

/// Residuals are compared as bits, because a NaN is unequal to itself.
std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

/// The valid hosts of one arithmetic vote on the residuals.
class ResidualVote {
 public:
  void add(const HostRun& run) {
    ++voters_;
    const int votes = ++votes_[ballot_of(run)];
    if (votes < most_votes_) return;
    winner_ = votes > most_votes_ ? &run : nullptr;
    most_votes_ = votes;
  }

  [[nodiscard]] int voters() const { return voters_; }

  /// Returns an empty text if the run has the residuals that most have.
  [[nodiscard]] std::string objection_to(const HostRun& run) const {
    if (winner_ == nullptr) {
      return fmt::format(
          "the hosts' residuals differ, and none has a majority (here {}); one of them has faulty "
          "hardware, so screen them with more hosts",
          run.residual);
    }
    if (ballot_of(run) == ballot_of(*winner_)) return {};
    const bool timed = bits_of(run.residual) != bits_of(winner_->residual);
    const auto residual = timed ? &HostRun::residual : &HostRun::reference_residual;
    return fmt::format("faulty hardware: its {}residual is {}, where {} others have {}",
                       timed ? "" : "reference ", run.*residual, most_votes_, winner_->*residual);
  }

 private:
  using Ballot = std::pair<std::uint64_t, std::uint64_t>;
  static Ballot ballot_of(const HostRun& run) {
    return {bits_of(run.residual), bits_of(run.reference_residual)};
  }

  std::map<Ballot, int> votes_;
  int voters_ = 0;
  int most_votes_ = 0;
  /// This is null during a tie.
  const HostRun* winner_ = nullptr;
};

/// A host that disagrees with itself is known to be wrong, and must not outvote another.
bool may_vote(const HostRun& run) { return run.valid() && run.sets_agree; }

std::pair<HostStatus, std::string> verdict_on(const ScreenedHost& host, const ResidualVote& vote,
                                              const OutlierRule& rule) {
  const HostRun& run = host.run;
  if (run.sets == 0) return {HostStatus::failed, run.problem.text()};
  if (!run.valid()) return {HostStatus::invalid, run.problem.text()};
  if (!run.sets_agree) {
    return {HostStatus::wrong, "faulty hardware: its own sets ended with different residuals"};
  }
  if (std::string objection = vote.objection_to(run); !objection.empty()) {
    return {HostStatus::wrong, std::move(objection)};
  }
  if (const double share = host.share_of_median.value_or(1); share < 1 - rule.threshold) {
    return {HostStatus::slow,
            fmt::format("its rating is {:.1f}% below the median", 100 * (1 - share))};
  }
  if (run.gflops < rule.least_gflops) {
    return {HostStatus::slow, fmt::format("its rating is below {:g} GFLOP/s", rule.least_gflops)};
  }
  return {HostStatus::ok, ""};
}

}  // namespace

std::string HostRun::name() const {
  return gpu.text().empty() ? host.text() : fmt::format("{} {}", host.text(), gpu.text());
}

HostRun host_run(const Plan& plan, const Measurements& measured) {
  const Rating rating(measured);
  const TimedSets& sets = measured.sets;
  HostRun run;
  // The failed tests come last among the obstacles.
  if (!measured.valid()) run.problem = FixedText<160>(obstacles(plan, measured).back());
  run.ranks = plan.ranks;
  run.threads = plan.threads;
  run.sets = sets.count();
  run.iterations = measured.calibration.iterations;
  run.gflops = rating.gflops;
  run.stream_gbs = measured.stream_gbs;
  run.iteration_seconds = sets.seconds / run.sets / run.iterations;
  run.drift = rating.last_over_first() - 1;
  run.watts = rating.watts.value_or(0);
  run.residual = sets.residuals.back();
  run.reference_residual = measured.reference.residuals.back();
  run.sets_agree = std::ranges::count(sets.residuals, bits_of(run.residual), bits_of) == run.sets;

  std::set<std::string> processors;
  std::string software = std::to_string(plan.threads);
  for (const RankGroup& group : measured.rank_groups) {
    processors.insert(group.processor);
    software += fmt::format("\n{} {} {} {} {} {} {}", group.ranks, group.processor, group.format,
                            group.ordering, group.techniques, group.compiler, group.commit);
  }
  run.hardware = std::hash<std::string>()(fmt::format("{} {}", plan.ranks, processors));
  run.arithmetic = std::hash<std::string>()(software);
  return run;
}

// A communicator of the leaders would cost every rank memory for all ranks while MPI makes it.
std::vector<HostRun> gather_runs(const Communicator& world, bool leader, const HostRun& own) {
  const bool sends = leader && !world.is_root();
  const std::map<int, Count> senders =
      world.notify(sends ? std::map<int, Count>{{0, 1}} : std::map<int, Count>());
  std::vector<HostRun> runs(world.is_root() ? 1 + senders.size() : 0, own);
  std::vector<SendReceive> swaps;
  if (sends) swaps.push_back(SendReceive::of<HostRun>(0, {&own, 1}, {}));
  for (std::size_t row = 0; const auto& [sender, count] : senders) {
    swaps.push_back(SendReceive::of<HostRun>(sender, {}, {&runs[++row], 1}));
  }
  world.exchange(swaps);
  return runs;
}

std::string_view name_of(HostStatus status) {
  constexpr std::array names{"ok", "slow", "wrong", "invalid", "failed"};
  return names.at(static_cast<std::size_t>(status));
}

std::string OutlierRule::text() const {
  return fmt::format(
      "An outlier rates over {:g}% below the median{}, has a residual that differs from most "
      "others' in any bit, or has no valid result.",
      100 * threshold, least_gflops > 0 ? fmt::format(" or under {:g} GFLOP/s", least_gflops) : "");
}

std::vector<ScreenedHost> screen(const std::vector<HostRun>& runs, const OutlierRule& rule) {
  std::map<std::size_t, std::vector<double>> ratings;
  std::map<std::size_t, ResidualVote> votes;
  for (const HostRun& run : runs) {
    if (run.valid()) ratings[run.hardware].push_back(run.gflops);
    if (may_vote(run)) votes[run.arithmetic].add(run);
  }
  std::map<std::size_t, double> medians;
  for (const auto& [hardware, gflops] : ratings) medians[hardware] = median(gflops);

  std::vector<ScreenedHost> hosts(runs.size());
  for (std::size_t k = 0; k < runs.size(); ++k) {
    ScreenedHost& host = hosts[k];
    const HostRun& run = host.run = runs[k];
    if (medians.contains(run.hardware)) host.share_of_median = run.gflops / medians[run.hardware];
    const ResidualVote& vote = votes[run.arithmetic];
    host.has_peer = vote.voters() > (may_vote(run) ? 1 : 0);
    std::tie(host.status, host.reason) = verdict_on(host, vote, rule);
  }
  return hosts;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

NetworkCost::NetworkCost(const std::vector<ScreenedHost>& hosts, const HostRun& coupled)
    : slowest(std::ranges::max_element(
                  hosts, {}, [](const ScreenedHost& host) { return host.run.iteration_seconds; })
                  ->run),
      coupled_gflops(coupled.gflops),
      ideal_gflops(slowest.gflops / slowest.ranks * coupled.ranks),
      share_of_time(1 - slowest.iteration_seconds / coupled.iteration_seconds) {}

}  // namespace strata
