#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "sandbox.hpp"

namespace strata {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class ParameterSweep : public Sandbox {
 public:
  /// What each point of results.json has at that JSON pointer.
  [[nodiscard]] std::vector<nlohmann::json> column(const std::string& pointer) const {
    std::vector<nlohmann::json> values;
    const nlohmann::json results = json("results.json");
    for (const nlohmann::json& point : results["points"]) {
      values.push_back(point.value(nlohmann::json::json_pointer(pointer), nlohmann::json()));
    }
    return values;
  }

  void write_matrix(const std::string& name, int diagonal) const {
    write(name, fmt::format("%%MatrixMarket matrix array real general\n2 2\n{0}\n-3\n-3\n{0}\n",
                            diagonal));
  }

  /// A launcher that runs this shell code, and then the point.
  void write_launcher(const std::string& code) const {
    write("launch", fmt::format("#!/bin/sh\n{}\nexec \"$@\"\n", code));
    ASSERT_EQ(shell("chmod +x launch").status, 0);
  }
};

constexpr const char* three_solves =
    "command: solve\ngenerate: banded\nlauncher: ./launch\nsweep:\n  rows: [100, 200, 300]\n";

TEST_F(ParameterSweep, RunsTheProductAndPaysForEachReferenceOnce) {
  write("s.yaml", R"(rt: 0
repeats: 3
sweep:
  size: [16, 24]
cases:
  plain: {format: csr}
  fast: {format: sell}
exclude:
  - {size: 24, case: plain}
)");
  const Finished run = shell("xhpcg sweep s.yaml");
  ASSERT_EQ(run.status, 0) << run.out << run.errors;
  EXPECT_THAT(run.out,
              ContainsRegex(R"(\[1/9\] size=16 case=plain: [0-9.]+ GFLOP/s; about .* left)"));
  EXPECT_THAT(column("/result/format"), ElementsAre("csr", "sell", "sell"));
  EXPECT_THAT(column("/result/equations"), ElementsAre(4096, 4096, 13824));
  EXPECT_EQ(shell("grep -l 'reference_cached\": false' points/*/result.json | wc -l").out, "2\n");

  const nlohmann::json point = json("results.json")["points"][0];
  std::vector<double> ratings;
  for (const nlohmann::json& one : point["runs"]) ratings.push_back(one["gflops"]);
  std::ranges::sort(ratings);
  EXPECT_THAT(ratings, ElementsAre(point["gflops_min"], point["gflops"], point["gflops_max"]));
  EXPECT_EQ(point["result"]["gflops"], point["gflops"]);
  const std::string csv = read("results.csv");
  EXPECT_THAT(csv, StartsWith("size,case,gflops,gflops_min,gflops_max,spread,repeats,status,"));
  EXPECT_THAT(csv, HasSubstr(fmt::format(",schema\n16,plain,{:.9g},", ratings[1])));
  EXPECT_EQ(occurrences(csv, "\n"), 4);
}

TEST_F(ParameterSweep, FlagsOverrideAxesAndAPlainSetupIsOnePoint) {
  write("s.yaml",
        "command: verify\nordering: multicolor\nsweep:\n  format: [csr, ell]\n  nx: [24, 32]\n");
  ASSERT_EQ(shell("xhpcg sweep s.yaml --size 16 --format jad").status, 0);
  EXPECT_THAT(column("/axes"), ElementsAre(nlohmann::json{{"format", "jad"}}));
  EXPECT_THAT(column("/result/equations"), ElementsAre(4096));
  ASSERT_EQ(shell("xhpcg sweep '" SOURCE_DIR "/setups/quick.yaml' --size 16").status, 0);
  EXPECT_THAT(column("/status"), ElementsAre("ok"));
}

TEST_F(ParameterSweep, SolvesMatricesBesideItsFile) {
  write_matrix("in/good.mtx", 5);
  write_matrix("in/=weak.mtx", 1);
  write("in/s.yaml",
        "command: solve\nsolver: jacobi\noutput: x.mtx\nsweep:\n  matrix: [good.mtx, =weak.mtx]\n");
  EXPECT_EQ(shell("xhpcg sweep in/s.yaml").status, 1);
  EXPECT_THAT(column("/status"), ElementsAre("ok", "diverged"));
  EXPECT_THAT(read("results.csv"), HasSubstr("\n'=weak.mtx,,"));
  EXPECT_THAT(read("results.csv"),
              ContainsRegex(",solution_error,error,started,hosts,job_id,commit,schema\n"
                            "[^\n]*e-[0-9]+,,2[-0-9]+T[^\n]*,1\n"));
  EXPECT_EQ(shell("ls points/*/x.mtx | wc -l").out, "2\n");

  write_matrix("in/=weak.mtx", 10);
  const Finished again = shell("xhpcg sweep in/s.yaml");
  EXPECT_EQ(again.status, 0);
  EXPECT_THAT(again.out, HasSubstr("[1/2]"));
  EXPECT_THAT(read("earlier-1/results.csv"), HasSubstr("diverged"));
}

TEST_F(ParameterSweep, TheLauncherGetsItsArgumentsWholeAndNoShell) {
  write_launcher(R"(printf '%s|' "$1" "$2" "$3" >seen; shift 3)");
  write("s.yaml",
        "size: 16\nrt: 0\nranks: 1\nthreads: 2\nlauncher: [./launch, '$(touch x); a,b', "
        "'-c{threads}', '{ranks}']\n");
  EXPECT_EQ(shell("xhpcg sweep s.yaml").status, 0);
  EXPECT_EQ(read("seen"), "$(touch x); a,b|-c2|1|");
  EXPECT_THAT(files("x"), testing::IsEmpty());
}

TEST_F(ParameterSweep, GoesOnPastPointsThatDieAndTriesOnlyThemAgain) {
  write_launcher(
      R"(case "$*" in *rows=100*) kill -KILL $$ ;; *rows=200*) echo no nodes; exit 9 ;; esac)");
  write("s.yaml", three_solves);
  EXPECT_EQ(shell("xhpcg sweep s.yaml").status, 1);
  EXPECT_THAT(column("/error"),
              ElementsAre("killed by signal 9", "exit status 9: no nodes", nullptr));
  const nlohmann::json kept = column("/seconds").back();

  write_launcher("");
  const Finished resumed = shell("xhpcg sweep s.yaml");
  EXPECT_EQ(resumed.status, 0);
  EXPECT_THAT(resumed.out, ContainsRegex("1 of 3 runs are on disk, made on .+, from 20[0-9-]+T"));
  EXPECT_EQ(column("/seconds").back(), kept);
}

TEST_F(ParameterSweep, AFinishedOneRunsAfreshAndKeepsTheOldRuns) {
  write("s.yaml", "command: solve\ngenerate: banded\nrows: 100\n");
  ASSERT_EQ(shell("xhpcg sweep s.yaml").status, 0);
  const std::string old = read("results.json");
  const std::string folder = column("/runs/0/folder").front();
  const std::string old_run = read(folder + "/result.json");
  EXPECT_THAT(shell("xhpcg sweep s.yaml").out, HasSubstr("[1/1]"));
  EXPECT_EQ(read("earlier-1/results.json"), old);
  EXPECT_EQ(read("earlier-1/" + folder + "/result.json"), old_run);
  EXPECT_THAT(shell("rm results.*; xhpcg sweep s.yaml").out, HasSubstr("[1/1]"));
}

TEST_F(ParameterSweep, TriesAPointUnderItsLeastRatingAgain) {
  write("s.yaml", "size: 16\nrt: 0\nsweep:\n  min-gflops: [0, 1e9]\n");
  EXPECT_EQ(shell("xhpcg sweep s.yaml").status, 1);
  EXPECT_THAT(shell("xhpcg sweep s.yaml").out, HasSubstr("[2/2] min-gflops=1e9: failed"));
}

TEST_F(ParameterSweep, NeverPoolsRunsOfAMatrixThatChanges) {
  write_matrix("a.mtx", 5);
  write_launcher("if [ -e seen ]; then echo '% edited' >>a.mtx; fi; touch seen");
  write("s.yaml", "command: solve\nmatrix: a.mtx\nrepeats: 2\nlauncher: ./launch\n");
  EXPECT_EQ(shell("xhpcg sweep s.yaml").status, 1);
  EXPECT_THAT(column("/error"), ElementsAre("an input file has changed since the sweep began"));
  EXPECT_THAT(column("/repeats"), ElementsAre(1));
}

TEST_F(ParameterSweep, AWrapperSuchAsTimeoutGoesAroundTheUsualLauncher) {
  write("s.yaml",
        fmt::format("size: 16\nrt: 0\nlauncher: [timeout, \"600\"]\nsweep:\n  ranks: [1{}]\n",
                    launcher().empty() ? "" : ", 2"));
  EXPECT_EQ(shell("xhpcg sweep s.yaml").status, 0);
  EXPECT_EQ(column("/result/ranks").back(), rank_counts({2}).back());
}

TEST_F(ParameterSweep, ResumesAfterItIsKilledAndLeavesTheCulpritForLast) {
  write("s.yaml", three_solves);
  for (const char* signal : {"KILL", "TERM"}) {
    write_launcher(
        fmt::format(R"(case "$*" in *rows=200*) kill -{} $PPID; exec sleep 5 ;; esac)", signal));
    EXPECT_GT(shell("rm -rf points results.*; xhpcg sweep s.yaml; exit $?").status, 128);
    EXPECT_EQ(shell("grep -l '\"ok\"' points/*/record.json | wc -l").out, "1\n");
    write_launcher("");
    const Finished resumed = shell("xhpcg sweep s.yaml");
    EXPECT_EQ(resumed.status, 0);
    EXPECT_THAT(resumed.out, ContainsRegex(R"(\[2/3\] rows=300.*\[3/3\] rows=200)"));
  }
}

TEST_F(ParameterSweep, NeverResumesAnotherSetupOrBuildOrOnOtherCores) {
  write_launcher(R"(case "$*" in *rows=300*) exit 9 ;; esac)");
  write("s.yaml", three_solves);
  ASSERT_EQ(shell("xhpcg sweep s.yaml").status, 1);
  EXPECT_THAT(shell("xhpcg sweep s.yaml").out, Not(HasSubstr("[1/3]")));
  EXPECT_THAT(shell("xhpcg sweep s.yaml --tolerance 1e-4").out, HasSubstr("[1/3]"));
  EXPECT_THAT(shell("xhpcg_with_test_modules sweep s.yaml").out, HasSubstr("[1/3]"));
  EXPECT_THAT(files("earlier.*"), testing::SizeIs(2));
  EXPECT_EQ(occurrences(shell(fmt::format("taskset -c {} xhpcg sweep s.yaml", first_processor)).out,
                        "[1/3]"),
            shell("nproc").out == "1\n" ? 0 : 1);
  EXPECT_THAT(shell("rm points/*/result.json; xhpcg sweep s.yaml").out, HasSubstr("[1/3]"));
  // lockf takes the kind of lock that holds between the nodes of a parallel file system.
  const int lock = open(path_of("points/lock").c_str(), O_RDWR);
  ASSERT_EQ(lockf(lock, F_TLOCK, 0), 0);
  EXPECT_THAT(shell("xhpcg sweep s.yaml").errors, HasSubstr("another sweep is using"));
  close(lock);
}

TEST_F(ParameterSweep, VariesRanksAndThreadsWithOrWithoutALauncherAroundIt) {
  if (launcher().empty()) GTEST_SKIP() << "no MPI";
  write("s.yaml",
        "nx: 16\nny: 16\nnz: 64\nrt: 0\nsweep:\n  ranks: [1, 2]\n  threads: [2, 1]\nexclude: "
        "{ranks: 2, threads: 2}\n");
  std::vector<std::vector<nlohmann::json>> residuals;
  for (const int ranks : {1, 2}) {
    const Finished run = on_ranks(ranks, "xhpcg sweep s.yaml");
    ASSERT_EQ(run.status, 0) << run.out << run.errors;
    EXPECT_THAT(column("/result/ranks"), ElementsAre(1, 1, 2));
    EXPECT_THAT(column("/result/threads"), ElementsAre(2, 1, 1));
    residuals.push_back(column("/result/residual"));
  }
  EXPECT_EQ(residuals[0], residuals[1]);
  const Finished refused = on_ranks(2, "xhpcg sweep s.yaml --ranks 3");
  EXPECT_EQ(refused.status, 2);
  EXPECT_EQ(occurrences(refused.errors, "launchers cannot nest"), 1);
}

TEST_F(ParameterSweep, ChecksTheWholeFileBeforeAnythingRuns) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"sweep:\n  format:\n  - csr\n  - coo\n", "s.yaml:4: format: there is no format 'coo'"},
      {"sweep:\n  size: [16, 20]\n", "s.yaml:2: size is '20'"},
      {"sweep:\n  omega: [1]\n", "s.yaml:2: omega is not an option of 'xhpcg run'"},
      {"sweep:\n  threads: [1, 0]\n", "s.yaml:2: threads is '0'"},
      {"npx: 2\n", "does not fit 1 rank"},
      {"launcher: no-such-launcher\n", "s.yaml:1: launcher: the launcher 'no-such-launcher'"},
      {"command: solve\nsweep:\n  matrix: [none.mtx]\n", "s.yaml:3: matrix is 'none.mtx'"},
      {"command: solve\ngenerate: banded\nsolver: jacobi\nsweep:\n  omega: [1, 2]\n",
       "s.yaml:5: omega is '2'"},
      {"command: list\n", "take run, verify or solve"},
      {"sweep: {nx: [16]}\nexclude: {nx: 16}\n", "leave no point"},
      {"repeats: 100000\nsweep: {nx: [16, 24]}\n", "s.yaml:1: repeats"}};
  for (const auto& [text, cause] : cases) {
    write("s.yaml", text);
    const Finished run = shell("xhpcg sweep s.yaml");
    EXPECT_EQ(run.status, 2) << text;
    EXPECT_THAT(run.errors, HasSubstr(cause));
  }
  EXPECT_THAT(files(".*"), ElementsAre("s.yaml"));
}

TEST_F(ParameterSweep, EveryShippedSetupHasADryRunThatWritesNothing) {
  const Finished run = shell(
      "find '" SOURCE_DIR "/setups' -name '*.yaml' -print0 | xargs -0 -n 1 xhpcg sweep --dry-run");
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_EQ(occurrences(run.out, "Forecast: "), occurrences(run.out, " point(s) of "));
  EXPECT_THAT(run.out, ContainsRegex("csr +hyperplane +0\\.[0-9]+ +[0-9.]+ s"));
  EXPECT_THAT(files(".*"), testing::IsEmpty());
}

TEST_F(ParameterSweep, CompareJudgesByTheRatingAndNamesWhatItCannotCompare) {
  write("s.yaml", "size: 16\nrt: 0\nsweep:\n  format: [csr, sell]\n");
  ASSERT_EQ(shell("xhpcg sweep s.yaml").status, 0);
  const auto expect = [&](const std::function<void(nlohmann::json&)>& change, int status,
                          const char* text, const char* options = "") {
    nlohmann::json changed = json("results.json");
    change(changed["points"]);
    write("new.json", changed.dump());
    const Finished run = shell(fmt::format("xhpcg compare . new.json {}", options));
    EXPECT_EQ(run.status, status) << text;
    EXPECT_THAT(run.out, HasSubstr(text));
  };
  const auto slower = [](nlohmann::json& points) {
    points[1]["gflops"] = 0.8 * points[1]["gflops"].get<double>();
  };
  expect(slower, 1, "Regression in new.json: format=sell rating is 20.0% slower");
  expect(slower, 0, "No regression", "--threshold 21%");
  expect(
      [&](nlohmann::json& points) {
        slower(points);
        points[1]["spread"] = 0.3;
      },
      0, "-20.0%");
  expect([](nlohmann::json& points) { points[1]["result"]["kernels"]["WAXPBY"]["seconds"] = 1e3; },
         0, "-100.0%");
  expect([](nlohmann::json& points) { points.erase(1); }, 1, "format=sell is missing");
  expect([](nlohmann::json& points) { points[0]["result"]["equations"] = 8; }, 1,
         "is for 8 equations");
  expect([](nlohmann::json& points) { points[0]["result"]["rules"] = "research"; }, 1,
         "the research rules");

  const std::string folder = column("/runs/0/folder").front();
  EXPECT_EQ(
      shell(fmt::format("xhpcg compare {0}/HPCG* {0}/result.json --threshold 0.01", folder)).status,
      0);
  EXPECT_EQ(shell(fmt::format(
                      "sed 's/is VALID/is=INVALID/' {0}/HPCG* >void; xhpcg compare {0}/HPCG* void",
                      folder))
                .status,
            1);
  const Finished cut = shell(
      fmt::format("sed '/Final Summary/,$d' {0}/HPCG* >cut; xhpcg compare {0}/HPCG* cut", folder));
  EXPECT_EQ(cut.status, 1);
  EXPECT_THAT(cut.out, HasSubstr("cut short before its rating"));
  for (const char* bad : {"results.json", "results.json s.yaml", ". void", ". missing"}) {
    EXPECT_EQ(shell(fmt::format("xhpcg compare {}", bad)).status, 2) << bad;
  }
}

}  // namespace
}  // namespace strata
