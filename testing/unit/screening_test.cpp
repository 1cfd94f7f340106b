#include <cmath>
#include <random>

#include "app/screening/screening_output.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

using enum HostStatus;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double right_residual = 3.3695224917843e-06;

/// Hosts with these ratings, which are alike in all else.
std::vector<HostRun> runs_rated(const std::vector<double>& ratings) {
  std::vector<HostRun> runs;
  for (const double gflops : ratings) {
    HostRun run;
    run.host = FixedText<64>(fmt::format("nid{:05}", runs.size()));
    run.ranks = 4;
    run.sets = 2;
    run.gflops = gflops;
    run.iteration_seconds = 1 / gflops;
    run.residual = run.reference_residual = right_residual;
    runs.push_back(run);
  }
  return runs;
}

std::vector<HostStatus> statuses(const std::vector<HostRun>& runs, const OutlierRule& rule = {}) {
  std::vector<HostStatus> found;
  std::ranges::transform(screen(runs, rule), std::back_inserter(found), &ScreenedHost::status);
  return found;
}

ScreeningResults results_of(const std::vector<HostRun>& runs) {
  return {.request = {}, .hosts = screen(runs, {}), .network = {}};
}

TEST(Screening, MeasuresSlownessFromTheMedian) {
  const std::vector<HostRun> runs = runs_rated({100, 91, 89, 500, 100});
  EXPECT_THAT(statuses(runs), ElementsAre(ok, ok, slow, ok, ok));
  EXPECT_THAT(statuses(runs, {.threshold = 0.05}), ElementsAre(ok, slow, slow, ok, ok));
  EXPECT_THAT(statuses(runs, {.least_gflops = 101}), ElementsAre(slow, slow, slow, ok, slow));
  EXPECT_EQ(screen(runs, {})[2].share_of_median, 0.89);
  EXPECT_THAT(screen(runs, {})[2].reason, HasSubstr("11.0% below the median"));
}

TEST(Screening, FindsExactlyThePlantedFaultsOfAnyMinority) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): repeatable
  std::uniform_real_distribution<double> healthy(97, 103);
  for (std::size_t hosts = 3; hosts < 200; ++hosts) {
    std::vector<double> ratings(hosts);
    std::ranges::generate(ratings, [&] { return healthy(random); });
    std::vector<HostRun> runs = runs_rated(ratings);
    std::ranges::shuffle(runs, random);
    std::vector<HostStatus> planted(hosts, ok);
    for (std::size_t faults = random() % ((hosts + 1) / 2); faults > 0; --faults) {
      const std::size_t host = random() % hosts;
      if (planted[host] != ok) continue;
      planted[host] = random() % 2 == 0 ? slow : wrong;
      double& residual = random() % 2 == 0 ? runs[host].residual : runs[host].reference_residual;
      if (planted[host] == slow) runs[host].gflops *= 0.8;
      if (planted[host] == wrong) residual = std::nextafter(residual, 1);
    }
    EXPECT_EQ(statuses(runs), planted) << hosts << " hosts";
  }
}

TEST(Screening, BlamesBothSidesOfATieUnlessOneContradictsItself) {
  std::vector<HostRun> runs = runs_rated({100, 100});
  runs[1].residual = std::nan("");
  EXPECT_THAT(statuses(runs), ElementsAre(wrong, wrong));
  runs[1].sets_agree = false;
  EXPECT_THAT(statuses(runs), ElementsAre(ok, wrong));
}

TEST(Screening, ComparesOnlyLikeWithLikeAndSaysWhoHadNoPeer) {
  std::vector<HostRun> runs = runs_rated({100, 100, 100, 30, 30});
  for (const int host : {3, 4}) {
    runs[host].residual = 1e-7;
    runs[host].arithmetic = host;
  }
  runs[4].hardware = 1;
  EXPECT_THAT(statuses(runs), ElementsAre(ok, ok, ok, slow, ok));
  EXPECT_THAT(screening_verdict(results_of(runs), ""), HasSubstr("build of nid00004, so nothing"));
}

TEST(Screening, LeavesHostsWithoutAResultOutOfTheMedian) {
  std::vector<HostRun> runs = runs_rated({100, 80, 1, 1, 1, 100});
  for (const int host : {2, 3, 4}) runs[host].problem = FixedText<160>("it broke");
  runs[4].sets = 0;
  EXPECT_THAT(statuses(runs), ElementsAre(ok, slow, invalid, invalid, failed, ok));
  const Json row = screening_json(results_of(runs))["nodes"][4];
  EXPECT_EQ(row["reason"], "it broke");
  EXPECT_TRUE(row["gflops"].is_null());
}

TEST(Screening, ChargesTheNetworkWithWhatTheSlowestHostDoesNotExplain) {
  HostRun coupled = runs_rated({120}).front();
  coupled.ranks = 12;
  coupled.iteration_seconds = 1.0 / 40;
  const NetworkCost cost(screen(runs_rated({100, 50, 100}), {}), coupled);
  EXPECT_EQ(cost.slowest.name(), "nid00001");
  EXPECT_DOUBLE_EQ(cost.ideal_gflops, 150);
  EXPECT_NEAR(cost.share_of_time, 0.2, 1e-12);
}

TEST(Screening, OfTenThousandNodesFitsOnAScreen) {
  std::vector<HostRun> runs = runs_rated(std::vector<double>(10'000, 100));
  const auto printed = [&] {
    const ScreeningResults results = results_of(runs);
    const std::string text = hosts_summary(results) + screening_verdict(results, "./exclude.txt");
    EXPECT_LE(std::ranges::count(text, '\n'), 40);
    EXPECT_LE(text.size(), 3000);
    EXPECT_EQ(std::ranges::count(nodes_csv(results), '\n'), 10'001);
    return text;
  };
  EXPECT_THAT(printed(), Not(HasSubstr("--exclude")));
  for (int host = 512; host < 1024; ++host) runs[host].gflops = 50;
  EXPECT_THAT(printed(), testing::EndsWith("--exclude='nid[00512-01023]'"));
  for (int host = 0; host < 10'000; host += 7) runs[host].gflops = 50;
  runs.back().residual = 0;
  EXPECT_THAT(printed(), testing::EndsWith("--exclude=./exclude.txt"));
  EXPECT_THAT(printed(), HasSubstr("nid09999 (wrong): faulty hardware"));
}

TEST(Screening, KeepsAHostsNameAsText) {
  std::vector<HostRun> runs = runs_rated({100, 100, 10});
  runs[2].host = FixedText<64>("=$(a),\"b\"'\n\x1b");
  runs[2].drift = -0.25;
  const ScreeningResults results = results_of(runs);
  EXPECT_THAT(nodes_csv(results), HasSubstr("\n\"'=$(a),\"\"b\"\"'??\",10.0,0.0,0.1,-0.25,"));
  EXPECT_THAT(screening_verdict(results, ""), testing::EndsWith(R"(--exclude='=$(a),"b"'\''??')"));
}

TEST(Screening, ExcludesANodeOnceForAllItsGpus) {
  std::vector<HostRun> runs = runs_rated({100, 100, 100, 10, 10});
  runs[4].host = runs[3].host;
  const ScreeningResults results = results_of(runs);
  EXPECT_EQ(results.outlier_count(), 2);
  EXPECT_THAT(results.nodes_to_exclude(), ElementsAre("nid00003"));
}

TEST(RanksScreening, SendsOneRowForEachHostAndOnlyToTheRoot) {
  const Communicator host = world().split(world().rank() / 2);
  const Counters before = world().counters();
  const std::vector<HostRun> runs =
      gather_runs(world(), host.is_root(), runs_rated({1.0 + world().rank()}).front());
  EXPECT_EQ(world().counters().message_bytes - before.message_bytes,
            host.is_root() && !world().is_root() ? sizeof(HostRun) : 0);
  ASSERT_EQ(std::ssize(runs), world().is_root() ? divide_up(world().size(), 2) : 0);
  for (int k = 0; const HostRun& run : runs) EXPECT_EQ(run.gflops, 1 + 2 * k++);
}

}  // namespace
}  // namespace strata
