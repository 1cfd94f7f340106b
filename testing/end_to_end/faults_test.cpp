#include <fmt/format.h>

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

TEST_F(Faults, EverySignalOfABatchSystemLeavesTheRanksTimes) {
  for (const auto& [name, number] :
       {std::pair("HUP", SIGHUP), {"USR1", SIGUSR1}, {"USR2", SIGUSR2}, {"XCPU", SIGXCPU}}) {
    const Finished run = shell(fmt::format(
        // The signal must come after the first set, whose length the log announces.
        "rm -f HPCG* log; ulimit -c 0; env --default-signal xhpcg 16 16 16 600 --json r.json >log "
        "& "
        "until grep -qs 'Timed sets' log || ! kill -0 $!; do sleep 0.02; done; "
        "sleep $(awk '/^Timed sets/ {{ print 0.5 + 4 * $6 }}' log); kill -{} $!; wait $!",
        name));
    EXPECT_EQ(run.status, 128 + number);
    expect_partial_report("the timed sets");
    EXPECT_THAT(json("r.json")["rank_times"], SizeIs(1));
  }
}

TEST_F(Faults, AHangUpUnderNohupCostsNothing) {
  EXPECT_EQ(interrupt("nohup xhpcg 16 16 16 0.5", "Timed sets", "HUP").status, 0);
}

TEST_F(Faults, AClosedPipeCostsNothing) {
  EXPECT_EQ(shell("{ xhpcg 16 16 16 0.3; echo $? >status; } | head -1").status, 0);
  EXPECT_EQ(read("status"), "0\n");
  EXPECT_THAT(files("HPCG.*"), SizeIs(1));
}

TEST_F(Faults, OutputToAnOpenStreamIsAddedToIt) {
  for (const char* target : {"/dev/stdout", "/dev/fd/1", "-", "log", "/dev/fd/3 3>>log"}) {
    const Finished run =
        shell(fmt::format("echo earlier >log; {{ xhpcg solve --generate banded --rows 9 --json {0} "
                          "--output {0}; echo later; }} >>log",
                          target));
    EXPECT_EQ(run.errors, "");
    EXPECT_THAT(
        read("log"),
        testing::MatchesRegex("earlier\n.*converged after.*MatrixMarket.*\"schema\".*}\nlater\n"))
        << target;
  }
}

TEST_F(Faults, NoOutputReplacesAnInput) {
  write("hpcg.dat", "\n\n16 16 16\n0\n");
  write("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n2\n");
  write("s.yaml", "command: solve\nsweep:\n  matrix: [a.mtx]\n");
  ASSERT_EQ(shell("xhpcg sweep s.yaml --output-dir study && ln -s a.mtx link").status, 0);
  const std::string sums = "cksum hpcg.dat a.mtx s.yaml study/results.json";
  const std::string before = shell(sums).out;
  for (const char* command :
       {"run --json hpcg.dat", "verify --json ./hpcg.dat", "sweep s.yaml --json a.mtx",
        "sweep s.yaml --html link", "sweep s.yaml --json s.yaml", "solve a.mtx --html link",
        "compare --json study/results.json study study", "compare --json s.yaml study study"}) {
    const Finished run = shell(fmt::format("xhpcg {}", command));
    EXPECT_EQ(run.status, 2) << command;
    EXPECT_THAT(run.errors, HasSubstr("name another file")) << command;
  }
  EXPECT_EQ(shell(sums).out, before);
}

TEST_F(Faults, ProcessesThatALauncherHasNotJoinedAreRefused) {
  for (const std::string launch : {"OMPI_COMM_WORLD_SIZE=3", "SLURM_STEP_NUM_TASKS=3"}) {
    const Finished run = shell(launch + " xhpcg 16 16 16 0");
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.errors, HasSubstr("srun --mpi=pmix"));
  }
  EXPECT_THAT(files("HPCG.*"), IsEmpty());
  EXPECT_EQ(shell("SLURM_STEP_NUM_TASKS=3 xhpcg 16 16 16 0 --ranks 1").status, 0);
  EXPECT_EQ(shell("SLURM_NTASKS=3 xhpcg 16 16 16 0").status, 0);
}

TEST_F(Faults, ManyProcessesStartSideBySide) {
  const Finished run = shell("seq 120 | xargs -P 6 -I{} xhpcg version");
  EXPECT_EQ(occurrences(run.out, "Strata HPCG"), 120) << run.errors;
}

TEST_F(Faults, ALimitOnAddressesIsSeenBeforehand) {
  if (is_gpu_build()) GTEST_SKIP() << "a GPU's runtime maps more than any such limit";
  const Finished run = shell("ulimit -v 1000000; xhpcg --size 128 --threads 1");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("'ulimit' leaves"));
}

TEST_F(Faults, ABugInAModuleIsNeverPassedOver) {
  for (const char* command :
       {"16 16 16 0 --ordering auto",
        "solve --generate stencil --rows 999 --preconditioner sgs --ordering racing"}) {
    const Finished run =
        on_ranks(rank_counts({2}).back(), fmt::format("xhpcg_with_test_modules {}", command));
    EXPECT_EQ(run.status, 3) << command;
    EXPECT_EQ(occurrences(run.errors, "xhpcg: internal error: "), 1) << run.errors;
  }
}

TEST_F(Faults, ADryRunGivesItsVerdictAndUsableAdvice) {
  const Finished run =
      shell("xhpcg --size 16 --dry-run --ranks 2048 --ranks-per-node 2048 --json p.json");
  EXPECT_THAT(run.errors, HasSubstr("warning: 2048 rank(s) of 1 thread(s) would share"));
  EXPECT_EQ(json("p.json")["submittable"], false);
  ASSERT_EQ(shell("xhpcg --size 16 --dry-run --ranks 58 --ranks-per-node 2 --json p.json").status,
            0);
  EXPECT_THAT(json("p.json")["reasons"].back().get<std::string>(), HasSubstr("for 56 or 60 ranks"));
}

TEST_F(Faults, ASetupsTildeIsTheHomeFolder) {
  write("sub/s.yaml", "command: solve\ngenerate: banded\nrows: 9\noutput: ~/x.mtx\n");
  EXPECT_EQ(shell("HOME=$PWD xhpcg --setup sub/s.yaml --json=~/r.json").status, 0);
  EXPECT_THAT(files("x.mtx|r.json"), SizeIs(2));
}

TEST_F(Faults, LayersMayGiveTheirOwnDepthAsHpcgWantsIt) {
  if (launcher().empty()) GTEST_SKIP() << "no MPI";
  const std::string job =
      "xhpcg --nx=16 --ny=16 --npz=2 --pz=1 --zl=16 --zu=24 --rt=0 --json=r.json";
  ASSERT_EQ(shell(fmt::format("'{0}' -n 1 {1} --nz=16 : -n 1 {1} --nz=24", launcher(), job)).status,
            0);
  EXPECT_EQ(json("r.json")["equations"], 16 * 16 * 40);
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
  // Open MPI 5 passes on no more output once it has the signal.
  EXPECT_LE(occurrences(run.errors, "stopped by a signal"), 1);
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
  EXPECT_EQ(run.status, 3);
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
  if (launcher().empty()) GTEST_SKIP() << "no MPI";
  const Finished crowded =
      shell(fmt::format("'{}' -n 2 {} xhpcg --size 16 --dry-run", launcher(), pinned));
  EXPECT_THAT(crowded.errors, HasSubstr("2 ranks share the processors"));
}

}  // namespace
}  // namespace strata
