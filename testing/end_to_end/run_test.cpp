#include <fmt/format.h>

#include "sandbox.hpp"

namespace strata {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::SizeIs;

constexpr const char* report_name =
    R"(HPCG-Benchmark_3\.1_[0-9]{4}(-[0-9]{2}){2}_[0-9]{2}(-[0-9]{2}){2}\.txt)";
constexpr const char* log_name = R"(hpcg[0-9]{8}T[0-9]{6}\.txt)";

class Benchmark : public Sandbox {
 public:
  /// Runs to a valid result, and returns its JSON.
  [[nodiscard]] nlohmann::json valid_run(int ranks, const std::string& options) const {
    const Finished run = on_ranks(ranks, "xhpcg --json r.json " + options);
    EXPECT_EQ(run.status, 0) << run.out << run.errors;
    nlohmann::json result = json("r.json");
    EXPECT_EQ(result["valid"], true);
    return result;
  }
};

class BenchmarkOnRanks : public Benchmark, public testing::WithParamInterface<int> {};

TEST_P(BenchmarkOnRanks, LeavesWhatHarnessesRead) {
  write("hpcg.dat", "title\r\ntitle\r\n16 24 32\r\n0.2\r\n");
  const nlohmann::json result = valid_run(GetParam(), "");
  EXPECT_EQ(result["equations"], GetParam() * 16 * 24 * 32);
  EXPECT_EQ(result["format"], "sell");
  EXPECT_EQ(result["ordering"], "multicolor");
  EXPECT_EQ(result["submittable"], false);
  EXPECT_GE(result["seconds"], 0.2);
  EXPECT_THAT(result["reference_residuals"], SizeIs(50));

  ASSERT_THAT(files(".*"), SizeIs(4));
  const std::string report = read(files(report_name).at(0));
  EXPECT_EQ(occurrences(report, "PASSED"), 4);
  EXPECT_THAT(
      report,
      ContainsRegex(
          "\nFinal Summary::HPCG result is VALID with a GFLOP/s rating of=[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(report, HasSubstr("Final Summary::Results are valid but execution time (sec) is="));
  EXPECT_THAT(report, testing::Not(ContainsRegex("=-?(nan|inf)")));
  for (const auto& [key, name] : std::map<std::string, std::string>{{"version", "Version"},
                                                                    {"commit", "Commit"},
                                                                    {"compiler", "Compiler"},
                                                                    {"mpi", "MPI"},
                                                                    {"device", "Processor"}}) {
    EXPECT_THAT(report, HasSubstr(fmt::format("\nStrata HPCG::{}={}\n", name,
                                              result[key].get<std::string>())));
  }
  EXPECT_THAT(read(files(log_name).at(0)),
              HasSubstr("\nSpMV call [0] Residual [0]\nSpMV call [1] Residual [0]\n"));
  EXPECT_THAT(read(files(log_name).at(0)), HasSubstr(fmt::format("\nCall [{}] Scaled Residual [",
                                                                 result["sets"].get<int>() - 1)));
}

INSTANTIATE_TEST_SUITE_P(, BenchmarkOnRanks, testing::ValuesIn(Sandbox::rank_counts({2, 3, 8})));

TEST_F(Benchmark, DefaultSizeMeetsItsIterationsAndMemory) {
  const Finished run = shell("xhpcg --rt 0 --threads 2 --json r.json");
  ASSERT_EQ(run.status, 0) << run.errors;
  const nlohmann::json result = json("r.json");
  EXPECT_EQ(result["equations"], 104 * 104 * 104);
  EXPECT_EQ(result["iterations"], 50);
  if (is_gpu_build()) GTEST_SKIP() << "a GPU's own libraries are larger than this problem";
  EXPECT_LT(run.peak_bytes, 715 * result["equations"].get<double>());
  EXPECT_NEAR(result["forecast_peak_bytes"], run.peak_bytes, 0.1 * run.peak_bytes);
}

TEST_F(Benchmark, ColorsFromTheGraphAloneComeWithinTwoIterations) {
  EXPECT_LE(valid_run(1, "--size 64 --rt 0 --ordering multicolor:hint=none")["iterations"], 52);
}

TEST_F(Benchmark, RepeatsBitForBit) {
  for (const int ranks : rank_counts({2})) {
    const std::string options =
        fmt::format("--nx 16 --ny 16 --nz 96 --rt 0 --threads {}", 2 / ranks);
    const nlohmann::json first = valid_run(ranks, options);
    const nlohmann::json second = valid_run(ranks, options);
    EXPECT_EQ(first["residual"], second["residual"]);
    EXPECT_EQ(first["reference_residuals"], second["reference_residuals"]);
  }
}

TEST_F(Benchmark, NaturalOrderNeedsTheReferencesIterations) {
  const nlohmann::json result =
      valid_run(1, "--nx 64 --ny 64 --nz 64 --rt 0 --ordering natural --format csr --rules strict");
  EXPECT_EQ(result["iterations"], 50);
  EXPECT_THAT(result["techniques"], testing::Not(testing::Contains("zero-guess")));
}

TEST_F(Benchmark, ResearchIsValidButNeverSubmittable) {
  const nlohmann::json result =
      valid_run(rank_counts({2}).back(), "--size 32 --rt 0 --rules research");
  EXPECT_EQ(result["format"], "sell-runs");
  EXPECT_THAT(result["techniques"], testing::Contains("product-recurrence"));
  EXPECT_THAT(read(files(report_name).at(0)), testing::Not(HasSubstr("is VALID with")));
}

TEST_F(Benchmark, TrialsLeaveASetupThatRepeatsTheirChoice) {
  const int ranks = rank_counts({2}).back();
  write("tuned.yaml", "mine");
  const nlohmann::json tried = valid_run(ranks, "--size 16 --rt 0 --format auto --ordering auto");
  const nlohmann::json repeated = valid_run(ranks, "--setup tuned-2.yaml --rt 0");
  for (const char* key : {"format", "ordering", "equations", "residual"}) {
    EXPECT_EQ(tried[key], repeated[key]) << key;
  }
  EXPECT_EQ(read("tuned.yaml"), "mine");
}

TEST_F(Benchmark, FlagsOverrideTheSetupWhichOverridesHpcgDat) {
  write("hpcg.dat", "\n\n32 32 32\n500\n1 1 1\n");
  write("setups/a.yaml", "command: run\nsize: 24\nrt: 0\nformat: csr\noutput-dir: results\n");
  const nlohmann::json result = valid_run(1, "--setup setups/a.yaml --nx=16");
  EXPECT_EQ(result["equations"], 16 * 16 * 16);
  EXPECT_EQ(result["format"], "csr");
  EXPECT_EQ(result["sets"], 1);
  EXPECT_EQ(shell("ls setups/results | wc -l").out, "2\n");
}

TEST_F(Benchmark, RunsInOneSecondKeepTheirOwnReports) {
  ASSERT_EQ(shell("seq 4 | xargs -P 4 -I{} xhpcg 16 16 16 0 --threads 1").status, 0);
  EXPECT_THAT(files(report_name), SizeIs(4));
  EXPECT_THAT(files(log_name), SizeIs(4));
}

TEST_F(Benchmark, TooSlowAResultExitsOneAndKeepsItsReport) {
  const Finished run = shell("xhpcg 16 16 16 0 --min-gflops 1e9");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.errors, HasSubstr("below --min-gflops"));
  EXPECT_THAT(files(report_name), SizeIs(1));
}

TEST_F(Benchmark, DryRunPlansAQuarterOfMemoryAndWritesNoReport) {
  for (const std::string size : {"25%", "auto"}) {
    const Finished run = shell("xhpcg --rt 1800 --dry-run --size " + size);
    EXPECT_EQ(run.status, 0) << run.errors;
    EXPECT_THAT(run.out, HasSubstr("Fit for submission."));
  }
  EXPECT_THAT(files(".*"), testing::IsEmpty());
}

TEST_F(Benchmark, NeverSilentlyOutnumbersItsCores) {
  const std::string pinned = fmt::format("taskset -c {}", first_processor);
  const Finished capped = shell("OMP_NUM_THREADS=4 " + pinned + " xhpcg --size 16 --dry-run");
  EXPECT_THAT(capped.out, HasSubstr("with 1 thread(s)"));
  EXPECT_THAT(capped.errors, HasSubstr("OMP_NUM_THREADS asks for 4 threads"));
  const Finished forced = shell(pinned + " xhpcg --size 16 --threads 3 --dry-run");
  EXPECT_THAT(forced.out, HasSubstr("with 3 thread(s)"));
  EXPECT_THAT(forced.errors, HasSubstr("--threads asks for 3 threads"));
}

TEST_F(Benchmark, BadInputExitsTwoWithOneMessage) {
  write("bad.yaml", "size: 32\nfromat: csr\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--nx=430", "424 or 432"},
      {"--bogus", "unknown option '--bogus'"},
      {"--npx=2 --npy=1 --npz=1", "does not fit"},
      {"--format=coo", "choose from csr"},
      {"--setup bad.yaml", "bad.yaml:2: unknown option 'fromat'"},
      {"--setup missing.yaml", "cannot read 'missing.yaml'"},
      {"--size 100%", "at its peak"},
      {"--output-dir bad.yaml/below", "cannot create the folder"},
      {"--json .", "cannot write"},
      {"--ranks 5", "rank(s) are running"},
      {"--dry-run --output-dir bad.yaml/below", "cannot create the folder"},
      {"verify --rules strict", "not an option of 'xhpcg verify'"}};
  for (const int ranks : rank_counts({3})) {
    for (const auto& [options, cause] : cases) {
      const Finished run = on_ranks(ranks, "xhpcg " + options);
      EXPECT_EQ(run.status, 2) << options;
      EXPECT_EQ(occurrences(run.errors, cause), 1) << run.errors;
    }
  }
  EXPECT_THAT(files(".*"), SizeIs(1));
}

TEST_F(Benchmark, WhatIsLeftOutIsFilledInAndPrinted) {
  const std::string bare = shell("xhpcg --dry-run").out;
  EXPECT_THAT(bare, HasSubstr("104 x 104 x 104 per rank"));
  EXPECT_THAT(bare, ContainsRegex("timed sets +60 s"));
  EXPECT_THAT(shell("xhpcg --nx 16 --dry-run").out, ContainsRegex("timed sets +60 s"));
}

TEST_F(Benchmark, TheShippedHpcgDatLiesBesideTheProgram) {
  EXPECT_THAT(shell("cd \"$(dirname \"$(command -v xhpcg)\")\" && cat hpcg.dat").out,
              testing::EndsWith("\n104 104 104\n60\n"));
}

TEST_F(Benchmark, ForecastsTheWholeWallTimeBeforeTheFirstPhase) {
  const std::string out = interrupt("xhpcg 16 16 16 1200", "Timed sets", "TERM").out;
  EXPECT_THAT(out.substr(0, out.find("Reference:")),
              ContainsRegex("forecast +20 min of wall time"));
}

TEST_F(Benchmark, DryRunPlansForRanksThatAreNotRunning) {
  const Finished run =
      shell("xhpcg --size 25% --rt 1800 --dry-run --ranks 100000 --ranks-per-node 4 --json r.json");
  EXPECT_THAT(run.out, HasSubstr("Fit for submission."));
  const nlohmann::json plan = json("r.json");
  EXPECT_EQ(plan["process_grid"], nlohmann::json({40, 50, 50}));
  EXPECT_GT(plan["equations"], std::int64_t{1} << 32U);
  EXPECT_GT(plan["forecast_seconds"], 1800);

  EXPECT_THAT(shell("xhpcg --size 16 --dry-run --ranks 17").out, HasSubstr("16 or 18 ranks"));
  EXPECT_THAT(shell("xhpcg --size 16 --dry-run --ranks 256 --npx 16 --npy 16").out,
              HasSubstr("16 x 16 x 1 has an aspect ratio"));
  EXPECT_THAT(shell("xhpcg --dry-run --ranks 100000 --ranks-per-node 100000").errors,
              HasSubstr("at its peak"));
}

TEST_F(Benchmark, AFlatGridRunsButCannotBeSubmitted) {
  if (launcher().empty()) GTEST_SKIP() << "no MPI";
  EXPECT_THAT(valid_run(9, "--size 16 --rt 0 --npx 9")["reasons"].dump(),
              HasSubstr("9 x 1 x 1 has an aspect ratio"));
}

TEST_F(Benchmark, UnevenDepthsMatchTheSameGlobalProblem) {
  if (launcher().empty()) GTEST_SKIP() << "no MPI";
  const nlohmann::json uneven = valid_run(3, "--size 16 --rt 0 --npz 3 --pz 1 --zl 32 --zu 16");
  const nlohmann::json whole = valid_run(1, "16 16 64 0");
  EXPECT_EQ(uneven["equations"], whole["equations"]);
  EXPECT_EQ(uneven["nonzeros"], whole["nonzeros"]);
}

TEST_F(Benchmark, RanksOfOneJobMayDifferInTheirModules) {
  if (launcher().empty()) GTEST_SKIP() << "no MPI";
  const std::string job = "--size 16 --rt 0 --npz 4 --pz 2 --zl 32 --zu 16";
  const nlohmann::json result =
      valid_run(2, job + " : -n 2 xhpcg --json r.json --format csr --threads 1 " + job);
  EXPECT_EQ(result["ranks"], 4);
  EXPECT_EQ(result["rank_modules"][1]["format"], "csr");
  const std::string report = read(files(report_name).at(0));
  for (const auto& [ranks, format] : {std::pair("0-1", "sell"), std::pair("2-3", "csr")}) {
    EXPECT_THAT(report,
                HasSubstr(fmt::format("::Ranks={}\nStrata HPCG::Modules by rank::Format={}\n",
                                      ranks, format)));
  }
}

TEST_F(Benchmark, ConservativeLeavesOutWhatNoVendorDoes) {
  const nlohmann::json result =
      valid_run(rank_counts({2}).back(),
                "--setup '" SOURCE_DIR "/setups/conservative.yaml' --size 32 --rt 0");
  EXPECT_EQ(result["format"], "sell:bits=32");
  EXPECT_THAT(result["techniques"], testing::Contains("kept-sums"));
  EXPECT_THAT(result["techniques"], testing::Not(testing::Contains("carried-sums")));
}

TEST_F(Benchmark, LevelsDivideTheMultigridsCosts) {
  for (const int ranks : rank_counts({2})) {
    const nlohmann::json result = valid_run(ranks, "--size 32 --rt 0");
    ASSERT_THAT(result["levels"], SizeIs(4));
    double seconds = 0;
    double bytes = 0;
    for (const nlohmann::json& level : result["levels"]) {
      seconds += level["seconds"].get<double>();
      bytes += level["bytes"].get<double>();
      const bool coarsest = level["level"] == 3;
      EXPECT_GT(level["smoother"]["gbs"], 0);
      EXPECT_EQ(level["residual"]["gbs"] > 0, !coarsest);
      EXPECT_EQ(level["transfer"]["gbs"] > 0, !coarsest);
      EXPECT_EQ(level["halo"]["gbs"] > 0, ranks > 1 && !coarsest);
    }
    EXPECT_EQ(bytes, result["kernels"]["MG"]["bytes"]);
    EXPECT_LE(seconds, 1.000001 * result["kernels"]["MG"]["seconds"].get<double>());
  }
}

TEST_F(Benchmark, KokkosToolsSeeEveryTimedKernelOfOneThread) {
  const nlohmann::json unwatched = valid_run(1, "--size 16 --rt 0 --threads 1");
  const Finished run = shell("KOKKOS_TOOLS_LIBS='" KERNEL_LOGGER
                             "' xhpcg --size 16 --rt 0 --threads 1 --json r.json");
  EXPECT_EQ(json("r.json")["residual"], unwatched["residual"]);
  const auto launches = [&](const std::string& path) {
    return occurrences(run.out, fmt::format("kernel {}\n", path));
  };
  const std::size_t iterations = unwatched["iterations"];
  EXPECT_EQ(launches("timed sets/spmv"), iterations + 1);
  EXPECT_EQ(launches("timed sets/axpy and dot"), iterations);
  EXPECT_EQ(launches("timed sets/level 0/residual/spmv"), iterations);
  EXPECT_EQ(launches("timed sets/level 2/transfer/add indexed"), iterations);
  for (const char* path : {"timed sets/level 0/smoother/forward from guess",
                           "timed sets/level 3/smoother/backward from zero", "timed sets/sum"}) {
    EXPECT_GE(launches(path), iterations) << path;
  }
  EXPECT_EQ(launches("set-up/generate b"), 2) << "one in the forecast, and one in the run";
}

TEST_F(Benchmark, AccountsForEachRankAndEachSet) {
  const int ranks = rank_counts({2}).back();
  const nlohmann::json result = valid_run(ranks, "--size 16 --rt 0.1");
  const int sets = result["sets"];
  const int iterations = result["iterations"];
  EXPECT_THAT(result["set_gflops"], SizeIs(sets));
  ASSERT_THAT(result["rank_times"], SizeIs(ranks));
  const nlohmann::json& slowest = result["slowest_ranks"][0];
  EXPECT_EQ(slowest["host"], result["host"]);
  EXPECT_LE(slowest["compute_seconds"].get<double>() + slowest["wait_seconds"].get<double>(),
            result["seconds"]);
  // The counts behind the manual's projection.
  EXPECT_EQ(slowest["messages"], (ranks - 1) * sets * (7 * iterations + 1));
  EXPECT_EQ(slowest["reductions"], (ranks - 1) * sets * (3 * iterations + 1));
  const std::string report = read(files(report_name).at(0));
  EXPECT_THAT(report, HasSubstr(fmt::format("Slowest ranks::Host={}\n",
                                            result["host"].get<std::string>())));
  EXPECT_THAT(report, ContainsRegex("Submittable=no\n(Strata HPCG::Reason=[^\n]*\n)+$"));
}

TEST_F(Benchmark, ACachedReferenceGivesTheSameResultButNoSubmission) {
  const nlohmann::json first = valid_run(1, "--size 24 --rt 0 --reference-cache cache");
  const nlohmann::json second = valid_run(1, "--size 24 --rt 0 --reference-cache cache");
  EXPECT_EQ(first["reference_cached"], false);
  EXPECT_EQ(second["reference_residuals"], first["reference_residuals"]);
  EXPECT_THAT(second["reasons"].dump(), HasSubstr("came from a cache"));
  EXPECT_EQ(valid_run(1, "24 24 16 0 --reference-cache cache")["reference_cached"], false);
  ASSERT_EQ(shell("for file in cache/*; do echo '{\"residuals\": [1]}' >$file; done").status, 0);
  EXPECT_EQ(valid_run(1, "--size 24 --rt 0 --reference-cache cache")["reference_cached"], false);
}

TEST_F(Benchmark, TheManualsOptionsAreTheProgramsOwn) {
  const Finished difference = shell("xhpcg options | diff - '" SOURCE_DIR "/docs/options.md'");
  EXPECT_EQ(difference.status, 0) << difference.out;
}

TEST_F(Benchmark, AGpuBuildWithoutAGpuSaysSo) {
  if (!is_gpu_build()) GTEST_SKIP() << "a CPU build";
  const Finished run = shell(
      "CUDA_VISIBLE_DEVICES= HIP_VISIBLE_DEVICES=-1 ONEAPI_DEVICE_SELECTOR='!*:*' "
      "xhpcg --size 16 --dry-run");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("finds no GPU"));
}

TEST_F(Benchmark, SaysHowAGpusMessagesTravel) {
  const int ranks = rank_counts({2}).back();
  const Finished run = on_ranks(ranks, "xhpcg --size 16 --rt 0 --gpu-mpi staged --json r.json");
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_EQ(json("r.json")["gpu_mpi"],
            is_gpu_build() ? nlohmann::json("staged") : nlohmann::json());
  EXPECT_EQ(occurrences(run.out, "GPU MPI     staged\n"), is_gpu_build() && ranks > 1 ? 1 : 0);
  EXPECT_THAT(shell("xhpcg --gpu-mpi on").errors,
              HasSubstr("--gpu-mpi: 'on' is not one of auto, direct and staged"));
}

TEST_F(Benchmark, OnlyARunStartsMpi) {
  write("s.yaml", "size: 16\nrt: 0\nsweep:\n  threads: [1]\n");
  // Open MPI and a recent MPICH fail to start under these settings.
  const std::string broken = "OMPI_MCA_pml=missing MPIR_CVAR_CH4_NETMOD=missing xhpcg ";
  if (shell(broken + "--size 16 --rt 0").status == 0) GTEST_SKIP() << "this MPI starts anyway";
  for (const char* arguments : {"--help", "--version", "list", "options", "--size 16 --dry-run",
                                "sweep s.yaml --dry-run"}) {
    const Finished run = shell(broken + arguments);
    EXPECT_EQ(run.status, 0) << arguments << run.errors;
  }
  EXPECT_THAT(shell(broken + "compare missing.json").errors, HasSubstr("missing.json"));
  EXPECT_THAT(shell(broken + "--sise 16").errors, HasSubstr("--size"));
}

// Only tools/test-slow runs these.
using Slow = Benchmark;

TEST_F(Slow, NaturalOrderNeedsNoFiftyFirstIterationAtTheDefaultSize) {
  EXPECT_EQ(valid_run(1, "--rt 0 --ordering natural --format csr --rules strict")["iterations"],
            50);
}

TEST_F(Slow, TheDefaultNeedsFiftyIterationsOnMostGeometries) {
  struct Case {
    int ranks;
    const char* box;
    int most;
  };
  for (const auto& [ranks, box, most] : std::vector<Case>{{1, "64 64 64", 50},
                                                          {1, "160 160 160", 52},
                                                          {2, "104 104 104", 50},
                                                          {4, "64 64 64", 50},
                                                          {8, "80 80 80", 51}}) {
    EXPECT_LE(valid_run(ranks, fmt::format("{} 0", box))["iterations"], most) << box;
  }
}

TEST_F(Slow, SixtyFourRanksRun) {
  const nlohmann::json result = valid_run(64, "--size 16 --rt 0");
  EXPECT_EQ(result["process_grid"], nlohmann::json({4, 4, 4}));
  EXPECT_EQ(result["nonzeros"], 190 * 190 * 190);
  // Rank 21 lies inside, with 26 neighbours.
  EXPECT_EQ(result["rank_times"][21]["messages"], 26 * (7 * result["iterations"].get<int>() + 1));
  const auto halo = [](int side) { return 8 * (6 * side * side + 12 * side + 8); };
  EXPECT_EQ(
      result["rank_times"][21]["message_bytes"],
      halo(16) + result["iterations"].get<int>() * (3 * halo(16) + 2 * halo(8) + 2 * halo(4)));
}

}  // namespace
}  // namespace strata
