#include <fmt/format.h>

#include <csignal>
#include <sstream>

#include "sandbox.hpp"

namespace strata {
namespace {

using testing::ContainsRegex;

class Solve : public Sandbox {
 public:
  Solve() {
    write("a.mtx",
          "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 4\n1 2 1\n2 1 2\n2 2 3\n");
    write("b.mtx", "%%MatrixMarket matrix array complex general\n2 1\n5 4\n5 2\n");
  }

  [[nodiscard]] nlohmann::json solved(int ranks, const std::string& options) const {
    const Finished run = on_ranks(ranks, "xhpcg solve --json s.json " + options);
    EXPECT_EQ(run.status, 0) << options << run.out << run.errors;
    return json("s.json");
  }
};

TEST_F(Solve, ReportsEveryPromisedKey) {
  const nlohmann::json result =
      solved(1, "--generate moments --rows 300 --solver bicg --format hyb");
  EXPECT_EQ(result["status"], "converged");
  EXPECT_EQ(result["rows"], 300);
  EXPECT_LE(result["residual"], 1e-8);
  EXPECT_LE(result["error"], 1e-6);
  EXPECT_EQ(result["history"].size(), result["iterations"].get<std::size_t>() + 1);
  EXPECT_EQ(result["history"].back(), result["residual"]);
  for (const char* key : {"nonzeros", "read_seconds", "setup_seconds", "solve_seconds"}) {
    EXPECT_GT(result[key], 0) << key;
  }
  for (const char* kernel : {"spmv", "dot", "elementwise", "axpy"}) {
    EXPECT_GT(result["kernels"][kernel]["gflops"], 0) << kernel;
  }
}

TEST_F(Solve, DividesItsIterationsAmongItsAttempts) {
  const nlohmann::json result = solved(1, "--generate moments --rows 1000 --dominance 0.01");
  const nlohmann::json& attempts = result["attempts"];
  ASSERT_GE(attempts.size(), 2);
  EXPECT_EQ(attempts.front()["solver"], "bicg");
  int iterations = 0;
  for (const nlohmann::json& attempt : attempts) iterations += attempt["iterations"].get<int>();
  EXPECT_EQ(iterations, result["iterations"]);
}

TEST_F(Solve, WritesAnXThatServesAsAGuess) {
  for (const int ranks : rank_counts({4})) {
    EXPECT_GT(solved(ranks, "a.mtx --rhs b.mtx --output x.mtx --tolerance 1e-14")["iterations"], 0);
    EXPECT_THAT(read("x.mtx"),
                ContainsRegex("complex general\n2 1\n(1\\.0{13}|9\\.9{13})[0-9]{3}e"));
    EXPECT_EQ(solved(ranks, "a.mtx --rhs b.mtx --guess x.mtx --output x.mtx")["iterations"], 0);
  }
}

TEST_F(Solve, TakesASetupFileAndAPipe) {
  write("sub/s.yaml",
        "command: solve\nmatrix: ../a.mtx\ntile: true\nrows: 1e3\nsolver: jacobi\nomega: 0.9\n");
  const nlohmann::json result = solved(1, "--setup sub/s.yaml");
  EXPECT_EQ(result["rows"], 1000);
  EXPECT_EQ(result["solver"], "jacobi:omega=0.9");
  EXPECT_EQ(shell("gzip <a.mtx | xhpcg solve /dev/stdin").status, 0);
}

TEST_F(Solve, ReadsStandardInputAndArchives) {
  const Finished packed =
      shell(R"(mkdir m only && cp b.mtx m/m_b.mtx && cp a.mtx m/m.mtx && cp a.mtx only/k.mtx &&
      tar czf m.tar.gz m/m_b.mtx m/m.mtx && tar cf one.tar only && tar cf two.tar a.mtx b.mtx)");
  ASSERT_EQ(packed.status, 0) << packed.errors;
  for (const int ranks : rank_counts({2})) {
    for (const char* source : {"m.tar.gz", "one.tar", "- <a.mtx", "- <m.tar.gz"}) {
      EXPECT_EQ(solved(ranks, source)["nonzeros"], 4) << source;
    }
    EXPECT_EQ(solved(ranks, "m.tar.gz --rhs m.tar.gz")["complex"], true);
  }
  EXPECT_THAT(shell("xhpcg solve two.tar").errors, ContainsRegex("among its 2 .mtx file"));
}

TEST_F(Solve, SolvesEveryColumnOfBWithOneSetUp) {
  write("t.mtx", "%%MatrixMarket matrix array real symmetric\n3 3\n4\n-1\n0\n4\n-1\n4\n");
  write("two.mtx", "%%MatrixMarket matrix array real general\n3 2\n1\n2\n3\n4\n5\n6\n");
  for (const int ranks : rank_counts({2})) {
    for (const std::string solver : {"sap", "gmres", "auto"}) {
      const nlohmann::json result =
          solved(ranks, "t.mtx --rhs two.mtx --output x.mtx --solver " + solver);
      EXPECT_EQ(result["columns"].size(), 2);
      EXPECT_EQ(result.value("factorizations", 1), 1);
      std::istringstream x(read("x.mtx").substr(read("x.mtx").find("\n3 2\n") + 5));
      for (const double expected : {13, 24, 27, 43, 60, 57}) {
        double found = 0;
        x >> found;
        EXPECT_NEAR(found, expected / 28, 1e-7) << solver;
      }
    }
    EXPECT_EQ(solved(ranks, "t.mtx --rhs two.mtx --guess x.mtx")["iterations"], 0);
  }
}

TEST_F(Solve, ASignalLeavesTheBestXAndTheSummary) {
  const std::string system =
      "--generate stencil:points=7 --rows 5e5 --solver jacobi --omega 0.001 ";
  const Finished run =
      interrupt("xhpcg solve " + system + "--max-iterations 1e9 --output x.mtx --json r.json",
                "iteration ", "TERM");
  EXPECT_EQ(run.status, 128 + SIGTERM);
  EXPECT_THAT(run.out, ContainsRegex("jacobi.*limit after.*by a signal"));
  const nlohmann::json result = json("r.json");
  EXPECT_EQ(result["partial"], true);
  EXPECT_LT(result["residual"], 1);
  EXPECT_EQ(solved(1, system + "--guess x.mtx --tolerance 1")["residual"], result["residual"]);
}

TEST_F(Solve, AFullDiskForXCostsNeitherTheSummaryNorTheJson) {
  const Finished run = shell("xhpcg solve a.mtx --output /dev/full --json s.json");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.out, ContainsRegex("converged after"));
  EXPECT_EQ(json("s.json")["status"], "converged");
}

TEST_F(Solve, AutoChangesToIluOnlyWhenManyIterationsRemain) {
  const auto solve = [&](const char* dominance, const char* more = "") {
    const Finished run = shell(fmt::format(
        "xhpcg solve --generate stencil:points=7,values=varying --dominance {} --rows 216000 "
        "--threads 1 --json s.json {}",
        dominance, more));
    EXPECT_EQ(run.status, 0) << run.errors;
    return json("s.json");
  };
  EXPECT_EQ(solve("1.2")["preconditioner"], "diagonal");
  if (is_gpu_build()) GTEST_SKIP() << "a GPU keeps the diagonal";
  const nlohmann::json chosen = solve("1.0000001");
  const nlohmann::json named = solve("1.0000001", "--preconditioner diagonal");
  EXPECT_EQ(chosen["preconditioner"], "ilu");
  EXPECT_EQ(named["preconditioner"], "diagonal");
  EXPECT_LT(chosen["iterations"], named["iterations"]);
}

TEST_F(Solve, WarnsOfOptionsThatAutoDoesNotUse) {
  const std::string errors =
      shell("xhpcg solve --generate stencil --rows 8000 --restart 9 --ordering natural").errors;
  EXPECT_THAT(
      errors,
      ContainsRegex("cg, which auto chose, has no use for --restart.*has no use for --ordering"));
  EXPECT_EQ(occurrences(shell("xhpcg solve --generate dominant --rows 8000 --restart 9 "
                              "--preconditioner sgs --ordering natural")
                            .errors,
                        "no use"),
            0);
}

TEST_F(Solve, CompressionAndPartitioningCutTheExchange) {
  if (launcher().empty()) GTEST_SKIP() << "needs MPI";
  const std::string system =
      "--generate dominant:entries=2 --rows 6000 --solver gmres --precision double ";
  const nlohmann::json full = solved(3, system + "--exchange full");
  const nlohmann::json compressed = solved(3, system);
  EXPECT_EQ(full["iterations"], compressed["iterations"]);
  EXPECT_LT(2 * compressed["bytes_exchanged"].get<long>(), full["bytes_exchanged"]);
  if (!HAS_METIS) GTEST_SKIP() << "needs METIS";
  const nlohmann::json parted = solved(3, system + "--distribution metis --output x.mtx");
  EXPECT_LT(parted["bytes_exchanged"], compressed["bytes_exchanged"]);
  // With an uneven b, a solution in the wrong order would show.
  EXPECT_GT(solved(3,
                   "--generate banded --rows 6000 --solver jacobi --max-iterations 500 --output "
                   "b6.mtx --tolerance 0.1")["iterations"],
            0);
  EXPECT_GT(solved(3, system + "--rhs b6.mtx --distribution metis --output x.mtx")["iterations"],
            0);
  EXPECT_EQ(solved(1, system + "--rhs b6.mtx --guess x.mtx")["iterations"], 0);
}

TEST_F(Solve, SapDropsOffOrRefusesWhatMemoryCannotHold) {
  // Its whole band would take terabytes.
  const std::string system = "--generate dominant:entries=4,dominance=3 --rows 1e6 ";
  EXPECT_LT(solved(1, system + "--solver sap")["half_bandwidth_after"], 300);
  const Finished refused = shell("xhpcg solve " + system + "--solver sap:cap=1000000");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, ContainsRegex("need .* GB, which is not free"));
}

TEST_F(Solve, FailingToConvergeExitsWithOne) {
  const Finished run = shell(
      "xhpcg solve --generate banded --rows 500 --dominance 0.1 --solver jacobi --json s.json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(json("s.json")["status"], "diverged");
}

TEST_F(Solve, BadInputGetsOneMessageAndLosesNothing) {
  write("wide.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 0\n");
  write("empty.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 0\n");
  write("floating.mtx",
        "%%MatrixMarket matrix array real symmetric\n3 3\n.3\n-.1\n-.2\n.8\n-.7\n.9\n");
  write("amgx.mtx", "%%MatrixMarket matrix coordinate real general\n%%AMGX rhs\n1 1 1\n1 1 4\n2\n");
  const std::string before = read("a.mtx");
  for (const auto& [options, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "either a Matrix Market file or --generate"},
           {"missing.mtx", "cannot read 'missing.mtx'"},
           {"wide.mtx", "wide.mtx:2: the matrix is 2 x 3"},
           {"--generate stencil --rhs b.mtx", "b.mtx:2: this is 2 x 1"},
           {"a.mtx --rhs a.mtx", "sparse like a matrix"},
           {"amgx.mtx", "amgx.mtx:2: this is AMGX's form with 'rhs'"},
           {"floating.mtx", "every row adds up to zero"},
           {"empty.mtx", "every row adds up to zero"},
           {"a.mtx --output ./a.mtx", "so is the matrix"},
           {"a.mtx --solver jacobi --omega 2", "--omega is '2', but jacobi takes 0<X<2"},
           {"a.mtx --solver gmres --preconditioner multigrid", "is for the generator stencil"},
           {"a.mtx --tile --rows 1e14", "GB of a node's memory"},
           {"--generate stencil --rows 9e4 --solver gmres --restart 90000",
            "a basis for a restart of"}}) {
    const Finished run = on_ranks(rank_counts({2}).back(), fmt::format("xhpcg solve {}", options));
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_EQ(occurrences(run.errors, message), 1) << options << run.errors;
  }
  EXPECT_EQ(read("a.mtx"), before);
}

TEST_F(Solve, MemoryPerRankFallsWithTheRanks) {
  if (launcher().empty()) GTEST_SKIP() << "needs MPI";
  ASSERT_EQ(
      shell(
          "awk 'BEGIN { n = 1500; print \"%%MatrixMarket matrix array real general\"; print n, n; "
          "for (k = 0; k < n * n; ++k) print 1 }' >big.mtx")
          .status,
      0);
  const auto peak = [&](int ranks, const char* file) {
    const Finished run =
        on_ranks(ranks, fmt::format("xhpcg solve {} --solver gmres --threads 1", file));
    EXPECT_EQ(run.status, 0) << run.errors;
    return run.peak_bytes;
  };
  EXPECT_LT(peak(4, "big.mtx") - peak(4, "a.mtx"), 0.65 * (peak(1, "big.mtx") - peak(1, "a.mtx")));
}

TEST_F(Solve, VerifyCoversEachSolverAndCatchesAWrongFormat) {
  const Finished run = on_ranks(rank_counts({3}).back(), "xhpcg verify --solver all");
  EXPECT_EQ(run.status, 0) << run.out << run.errors;
  for (const char* solver : {"jacobi", "bicg", "gmres", "cg", "sap"}) {
    EXPECT_THAT(run.out, ContainsRegex(fmt::format("hyb +{}[: ][^\n]*iteration[^\n]*ok", solver)));
  }
  const Finished applied = on_ranks(rank_counts({3}).back(), "xhpcg verify --preconditioner all");
  EXPECT_EQ(applied.status, 0) << applied.out << applied.errors;
  EXPECT_THAT(applied.out,
              ContainsRegex("jad +multigrid +M[^\n]*ok.*jad +sgs +M[^\n]*in single[^\n]*ok"));
  EXPECT_THAT(
      shell("xhpcg_with_test_modules verify --preconditioner multigrid --format lopsided").out,
      ContainsRegex("multigrid +M[^\n]*FAILED"));
  const Finished wrong = shell("xhpcg_with_test_modules verify --solver cg --format lopsided");
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.out, ContainsRegex("iteration[^\n]*FAILED"));
}

}  // namespace
}  // namespace strata
