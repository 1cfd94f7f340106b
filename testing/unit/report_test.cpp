#include "benchmark/report.hpp"

#include <cmath>
#include <fstream>
#include <sstream>

#include "benchmark/rating.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A run of HPCG 3.1 on two ranks of 104³.
class Report : public testing::Test {
 public:
  Report() {
    measured.reference = {.residuals = {3.36952e-06}, .seconds_per_iteration = 0.18};
    measured.levels = {{.equations = 2249728, .nonzeros = 59774200, .bytes = 1.4e9},
                       {.equations = 281216, .nonzeros = 7351960, .bytes = 1.7e8},
                       {.equations = 35152, .nonzeros = 889504, .bytes = 2e7},
                       {.equations = 4394, .nonzeros = 104044, .bytes = 3e6}};
    measured.setup_seconds = 2.50311;
    measured.spectral.plain.solves = {{.iterations = 11}};
    measured.spectral.preconditioned.solves = {{.iterations = 2}};
    measured.calibration = {.iterations = 50, .reached_target = true};
    measured.sets.residuals = {3.36952e-06, 3.36952e-06};
    measured.sets.ends = {8, 17.8867};
    measured.sets.seconds = 17.8867;
    measured.sets.costs = {.spmv = {2.10179},
                           .dot = {0.425443},
                           .preconditioner = {15.1389},
                           .axpy = {0.219303},
                           .reduction = {}};
  }

  [[nodiscard]] std::string text() const { return official_report(plan, measured); }

  [[nodiscard]] double value(const std::string& key) const {
    const std::string report = text();
    return std::stod(report.substr(report.find(key + "=") + key.size() + 1));
  }

  Plan plan{.geometry = {.process_grid = {2, 1, 1}, .box = {104, 104, 104}},
            .candidates = {},
            .techniques = {},
            .seconds = 10,
            .ranks = 2,
            .memory_bytes = 4e9,
            .known_reference = {},
            .build = {},
            .origin = {}};
  Measurements measured;
};

std::vector<std::string> official_keys(std::istream& report) {
  std::vector<std::string> keys;
  for (std::string line; std::getline(report, line);) {
    if (!line.starts_with("Strata HPCG")) keys.push_back(line.substr(0, line.find('=')));
  }
  return keys;
}

TEST_F(Report, HasTheOfficialKeysInOrder) {
  // These are the keys that HPCG 3.1 writes on two ranks.
  std::ifstream official(SOURCE_DIR "/testing/stored/report-keys.txt");
  std::istringstream ours(text());
  EXPECT_EQ(official_keys(ours), official_keys(official));
}

TEST_F(Report, DerivesTheOfficialFigures) {
  const std::vector<std::pair<std::string, double>> official{
      {"Floating Point Operations Summary::Raw DDOT", 1.35884e+09},
      {"Floating Point Operations Summary::Raw SpMV", 1.21939e+10},
      {"Floating Point Operations Summary::Raw MG", 6.80573e+10},
      {"Raw Read B/W", 28.5825},
      {"Raw Write B/W", 6.6056},
      {"GB/s Summary::Total with convergence and optimization phase overhead", 34.23},
      {"GFLOP/s Summary::Raw WAXPBY", 6.19615},
      {"GFLOP/s rating of", 4.51228},
      {"historical reasons is", 4.63857}};
  for (const auto& [key, expected] : official) {
    EXPECT_NEAR(value(key), expected, 2e-5 * expected) << key;
  }
}

TEST_F(Report, ExtraIterationsEarnNothing) {
  const double at_50 = Rating(measured).gflops;
  measured.calibration.iterations = 100;
  EXPECT_NEAR(Rating(measured).gflops, at_50, 0.003 * at_50);
}

TEST_F(Report, RatingIsInFixedNotationAtAnyScale) {
  measured.sets.seconds = 1e-6;
  measured.setup_seconds = 0;
  EXPECT_THAT(text(), testing::ContainsRegex("rating of=[0-9]{8}\\.[0-9]+\n"));
}

TEST_F(Report, WordingFollowsTheRun) {
  plan.seconds = 0;
  EXPECT_THAT(text(), HasSubstr("Final Summary::You have selected the QuickPath option="));
  EXPECT_THAT(text(), Not(HasSubstr("must be at least")));

  plan.seconds = measured.sets.seconds = 1800;
  EXPECT_THAT(text(),
              HasSubstr("Final Summary::Please upload results from the YAML file contents to="));
  EXPECT_THAT(obstacles(plan, measured), testing::IsEmpty());

  plan.rules = Rules::research;
  EXPECT_THAT(text(), Not(HasSubstr("is VALID with")));
  EXPECT_THAT(obstacles(plan, measured), testing::ElementsAre(HasSubstr("research")));
}

TEST_F(Report, InvitesAnUploadOnlyIfNothingStandsAgainstIt) {
  plan.seconds = measured.sets.seconds = 1800;
  const Plan good = plan;
  const auto expect_no_invitation = [&] {
    EXPECT_THAT(text(), HasSubstr("is VALID with"));
    EXPECT_THAT(text(), Not(HasSubstr("upload")));
    plan = good;
  };
  plan.geometry.box = {16, 16, 136};
  expect_no_invitation();
  plan.known_reference = measured.reference;
  expect_no_invitation();
  plan.memory_bytes *= 2;
  expect_no_invitation();
  plan.seconds = 0;
  measured.sets.seconds = 9;
  expect_no_invitation();
}

TEST_F(Report, AFailedProofVoidsIt) {
  measured.proof.faults = {"Something is wrong."};
  EXPECT_THAT(text(), HasSubstr("Final Summary::HPCG result is=INVALID.\n"));
  EXPECT_THAT(text(), HasSubstr("Strata HPCG::Reason=Something is wrong.\n"));
}

TEST_F(Report, EachFailedCheckVoidsIt) {
  const Measurements good = measured;
  const auto expect_invalid = [&] {
    EXPECT_THAT(text(), HasSubstr("Final Summary::HPCG result is=INVALID.\n"));
    EXPECT_THAT(text(), HasSubstr("Result=FAILED"));
    measured = good;
  };
  measured.spectral.plain.solves.push_back({.iterations = 13});
  expect_invalid();
  measured.spectral.preconditioned.solves.push_back(
      {.iterations = 1, .scaled_residual = std::nan("")});
  expect_invalid();
  measured.symmetry.multigrid_departure = std::nan("");
  expect_invalid();
  measured.calibration.reached_target = false;
  expect_invalid();
  measured.reproducibility = test_reproducibility({0.1, 0.2});
  expect_invalid();
}

TEST_F(Report, CountsNonzerosPast31Bits) {
  measured.levels.front() = {.equations = Count{440} * 440 * 424,
                             .nonzeros = Count{1318} * 1318 * 1270};
  EXPECT_THAT(text(), HasSubstr("Number of Nonzero Terms=2206147480\n"));
  EXPECT_NEAR(value("Floating Point Operations Summary::Raw SpMV"), 102 * 2 * 2206147480.0, 1e6);
  static_assert(std::is_same_v<decltype(Csr::offsets), Array<std::int64_t>>);
}

TEST_F(Report, ShowsThrottling) {
  measured.sets.ends = {6, 18};
  EXPECT_NEAR(value("Last tenth over first tenth"), 0.5, 1e-9);
}

TEST_F(Report, APartialOneIsNeverValid) {
  plan.seconds = measured.sets.seconds = 1800;
  measured.unfinished = "the timed sets";
  for (const Measurements& so_far : {measured, SharedMeasurements().snapshot()}) {
    const std::string report = official_report(plan, so_far);
    EXPECT_THAT(report, HasSubstr("Strata HPCG::Partial report=yes\n"));
    EXPECT_THAT(report,
                HasSubstr("Submittable=no\nStrata HPCG::Reason=The run was stopped during"));
    EXPECT_THAT(report, Not(HasSubstr("is VALID with")));
  }
}

TEST_F(Report, NamesRankCountsForAFlatGrid) {
  plan.ranks = 17;
  plan.geometry.process_grid = {17, 1, 1};
  EXPECT_THAT(obstacles(plan, measured), testing::Contains(HasSubstr("16 or 18 ranks")));
}

}  // namespace
}  // namespace strata
