#include <fmt/core.h>

#include <csignal>

#include "sandbox.hpp"

namespace strata {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class Faults : public Sandbox {
 public:
  void expect_partial_report(const std::string& phase) const {
    ASSERT_THAT(files("HPCG.*"), SizeIs(1));
    const std::string report = read(files("HPCG.*").front());
    EXPECT_THAT(report, HasSubstr("Strata HPCG::Partial report=yes\n"));
    EXPECT_THAT(report, HasSubstr(fmt::format("Reason=The run was stopped during {}.\n", phase)));
    EXPECT_THAT(report, Not(HasSubstr("is VALID with")));
    EXPECT_THAT(files("\\..*"), IsEmpty());
  }
};

TEST_F(Faults, SigtermInTheSetsLeavesWhatWasMeasured) {
  const Finished run =
      interrupt("xhpcg 16 16 16 600 --json r.json --html r.html", "Timed sets", "TERM");
  EXPECT_EQ(run.status, 128 + SIGTERM);
  expect_partial_report("the timed sets");
  const nlohmann::json result = json("r.json");
  EXPECT_EQ(result["partial"], true);
  EXPECT_EQ(result["valid"], false);
  EXPECT_FALSE(result.contains("gflops"));
  EXPECT_THAT(result["reference_residuals"], SizeIs(50));
}

TEST_F(Faults, SigintInTheReferenceDoesNotWaitForIt) {
  EXPECT_EQ(interrupt("xhpcg --size 128", "Reference:", "INT").status, 128 + SIGINT);
  expect_partial_report("the reference phase");
}

TEST_F(Faults, SigtermToTheLauncherLeavesOneReport) {
  if (launcher().empty()) GTEST_SKIP() << "no MPI";
  const Finished run = interrupt(
      fmt::format("env -u OMPI_MCA_odls_base_sigkill_timeout '{}' -n 2 xhpcg 16 16 16 600",
                  launcher()),
      "Timed sets", "TERM");
  EXPECT_EQ(occurrences(run.errors, "stopped by a signal"), 1);
  expect_partial_report("the timed sets");
}

TEST_F(Faults, AFullDiskStillPrintsTheRatingAndLeavesNoStump) {
  // The limit comes once MPI has made its own files.
  const Finished run = shell(R"(sh -c 'echo $$; exec xhpcg 16 16 16 1 --json r.json' 2>&1 |
      { read -r pid; read -r banner; prlimit --pid "$pid" --fsize=1000; cat; })");
  EXPECT_THAT(run.out, HasSubstr("HPCG result is VALID with a GFLOP/s rating of="));
  EXPECT_THAT(run.out, HasSubstr("xhpcg: cannot write './HPCG-Benchmark"));
  EXPECT_THAT(files(".*"), IsEmpty());

  const Finished full = shell("xhpcg 16 16 16 0 --json /dev/full");
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.errors, HasSubstr("No space left"));
  EXPECT_THAT(files("HPCG.*"), SizeIs(1));
}

TEST_F(Faults, AnErrorOnSomeRanksEndsAllWithOneMessage) {
  if (launcher().empty()) GTEST_SKIP() << "no MPI";
  const Finished run =
      on_ranks(3, "xhpcg_with_test_modules solve --generate banded --rows 99 --solver deserter");
  EXPECT_NE(run.status, 0);
  EXPECT_EQ(occurrences(run.errors, "deserted"), 1) << run.errors;
  EXPECT_THAT(run.errors, HasSubstr("xhpcg: rank 1 on "));
}

TEST_F(Faults, RanksThatDisagreeAreRefused) {
  if (launcher().empty()) GTEST_SKIP() << "no MPI";
  const Finished run = on_ranks(2, "xhpcg --size 16 : -n 1 xhpcg --size 24");
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(occurrences(run.errors, "rank 2 has 'run --size=24' where rank 0 has 'run --size=16'"),
            1);
}

TEST_F(Faults, IdleAndCrowdedCoresAreNamed) {
  if (shell("nproc").out == "1\n") GTEST_SKIP() << "one core";
  const std::string pinned = fmt::format("taskset -c {} ", first_processor);
  // A GPU needs no more cores.
  EXPECT_EQ(
      occurrences(shell(pinned + "xhpcg --size 16 --dry-run").errors, "are bound to 1 of its"),
      is_gpu_build() ? 0 : 1);
  if (launcher().empty()) return;
  const Finished crowded =
      shell(fmt::format("'{}' -n 2 {} xhpcg --size 16 --dry-run", launcher(), pinned));
  EXPECT_THAT(crowded.errors, HasSubstr("2 ranks share the processors"));
}

}  // namespace
}  // namespace strata
