#include <fmt/format.h>

#include "sandbox.hpp"

namespace strata {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using Modules = Sandbox;

TEST_F(Modules, ListShowsKindNameAndClass) {
  const Finished list = shell("xhpcg list");
  EXPECT_EQ(list.status, 0);
  for (const char* line :
       {"format +csr +strict", "format +sell +strict", "ordering +natural +strict",
        "ordering +multicolor +strict", "technique +kept-sums +standard"}) {
    EXPECT_THAT(list.out, ContainsRegex(line));
  }
}

TEST_F(Modules, AllPassVerify) {
  for (const int ranks : rank_counts({3})) {
    const Finished run =
        on_ranks(ranks, "xhpcg verify --size 16 --format all --ordering all --json v.json");
    EXPECT_EQ(run.status, 0) << run.out << run.errors;
    EXPECT_THAT(run.out, ContainsRegex("sell +multicolor +V-cycle .* ok"));
    EXPECT_EQ(json("v.json")["passed"], true);
  }
}

TEST_F(Modules, TheManualsExamplesPassVerify) {
  for (const char* modules :
       {"--format example --ordering multicolor", "--format sell --ordering largest-first",
        "--format sell --preconditioner neumann"}) {
    const Finished run =
        on_ranks(rank_counts({2}).back(),
                 fmt::format("xhpcg_with_test_modules verify --size 16 {}", modules));
    EXPECT_EQ(run.status, 0) << run.out << run.errors;
  }
}

TEST_F(Modules, BicgTransposesAPreconditionerThatDoesNotSweep) {
  const auto iterations = [&](const char* solver) {
    const Finished run = shell(fmt::format(
        "xhpcg_with_test_modules solve --generate stencil:values=varying --rows 8000 --threads 1 "
        "--preconditioner neumann --degree 3 --solver {} --json s.json",
        solver));
    EXPECT_EQ(run.status, 0) << run.out << run.errors;
    return json("s.json")["iterations"];
  };
  EXPECT_EQ(iterations("bicg"), iterations("bicg:adjoint=stored"));
  EXPECT_THAT(
      shell("xhpcg_with_test_modules solve --generate stencil --rows 64 --solver cg --degree 3")
          .errors,
      HasSubstr("cg has no use for --degree"));
}

TEST_F(Modules, VerifyChecksKernelsOnTheUsersMatrix) {
  const auto write_band = [&](const char* name, double diagonal) {
    std::string text = "%%MatrixMarket matrix coordinate real general\n300 300 900\n";
    for (int row = 0; row < 300; ++row) {
      text += fmt::format("{0} {0} {1}\n{0} {2} -1.5\n{0} {3} 0.25\n", row + 1, diagonal,
                          (row + 1) % 300 + 1, (row + 170) % 300 + 1);
    }
    write(name, text);
  };
  write_band("a.mtx", 2);
  for (const int ranks : rank_counts({3})) {
    const Finished run = on_ranks(ranks, "xhpcg verify --matrix a.mtx --json v.json");
    EXPECT_EQ(run.status, 0) << run.out << run.errors;
    EXPECT_THAT(run.out, ContainsRegex("jad +hyperplane +smoother, zero guess .* ok"));
    EXPECT_EQ(json("v.json")["passed"], true);
  }
  const Finished wrong =
      shell("xhpcg_with_test_modules verify --matrix a.mtx --format lopsided --ordering natural");
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.out, HasSubstr("2 of 2 checks failed"));

  for (const double diagonal : {0.0, 1e-30}) {
    write_band("weak.mtx", diagonal);
    const Finished weak = shell("xhpcg verify --matrix weak.mtx --format sell --ordering natural");
    EXPECT_EQ(weak.status, 0) << weak.out;
    EXPECT_THAT(weak.out, HasSubstr("the smoother is not checked"));
  }
}

TEST_F(Modules, VerifySkipsAFormatThatCannotFit) {
  // With one full row, ell would need terabytes.
  constexpr int rows = 500000;
  std::string text =
      fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {0}\n", rows);
  for (int column = 1; column <= rows; ++column) text += fmt::format("1 {} 1\n", column);
  write("row.mtx", text);
  const Finished all = shell("xhpcg verify --matrix row.mtx --ordering natural");
  EXPECT_EQ(all.status, 0) << all.out << all.errors;
  EXPECT_THAT(all.out, ContainsRegex("ell +natural +not checked: the format ell needs"));
  EXPECT_EQ(shell("xhpcg verify --matrix row.mtx --ordering natural --format ell").status, 1);
}

TEST_F(Modules, CgWithASmootherReportsItsKernels) {
  ASSERT_EQ(
      shell("xhpcg solve --generate stencil:points=7 --rows 1000 --solver cg --preconditioner sgs "
            "--json s.json")
          .status,
      0);
  const nlohmann::json result = json("s.json");
  const double products = 2 * result["nonzeros"].get<double>() * result["iterations"].get<double>();
  EXPECT_EQ(result["kernels"]["spmv"]["flops"], products);
  EXPECT_EQ(result["kernels"]["smoother"]["flops"], 2 * products);
  EXPECT_GT(result["kernels"]["smoother"]["gbs"], 0);
  // Each of the eight colours has 125 rows, in four blocks of 32.
  EXPECT_EQ(result["colors"], 8);
  EXPECT_DOUBLE_EQ(result["padding"], 3.0 / 128);
}

TEST_F(Modules, VerifyCatchesAFormatThatKnowsTheValues) {
  const Finished run = on_ranks(rank_counts({2}).back(),
                                "xhpcg_with_test_modules verify --size 16 --format knows-values "
                                "--ordering multicolor --json v.json");
  EXPECT_EQ(run.status, 1);
  const nlohmann::json result = json("v.json");
  for (const nlohmann::json& check : result["checks"]) {
    const bool reads_matrix =
        check["kernel"] != "dot products" && check["kernel"] != "vector updates";
    EXPECT_LT(check["hpcg_error"], check["tolerance"]) << check;
    EXPECT_EQ(check["passed"], !reads_matrix) << check;
  }
}

TEST_F(Modules, VerifyCatchesAnOrderingWithARace) {
  const Finished run =
      shell("xhpcg_with_test_modules verify --size 16 --format sell --ordering racing");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, HasSubstr("at the same time"));
}

TEST_F(Modules, AWrongFormatMakesTheRunInvalid) {
  const Finished run =
      shell("xhpcg_with_test_modules 16 16 16 600 --format lopsided --json r.json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(json("r.json")["valid"], false);
  EXPECT_THAT(read(files("HPCG.*").at(0)), HasSubstr("Final Summary::HPCG result is=INVALID.\n"));
}

TEST_F(Modules, TheProofVoidsRunsThatPassHpcgsFourTests) {
  const std::vector<std::array<std::string, 3>> cases{
      {"diagonal-27", "16", "A·1 differs from b by up to 1."},
      {"drops-last-update", "16", "After 2 iterations the true residual"},
      {"drops-last-update", "64", "After 50 iterations the true residual"}};
  for (const auto& [format, size, reason] : cases) {
    const Finished run = shell(fmt::format(
        "rm -f *.txt; xhpcg_with_test_modules --size {} --rt 0 --format {}", size, format));
    EXPECT_EQ(run.status, 1) << format;
    const std::string report = read(files("HPCG.*").at(0));
    EXPECT_EQ(occurrences(report, "PASSED"), 4) << report;
    EXPECT_THAT(report, HasSubstr("Final Summary::HPCG result is=INVALID.\n"));
    EXPECT_THAT(report, HasSubstr(reason));
  }
}

TEST_F(Modules, AResearchModuleNeedsResearchRules) {
  const Finished refused = shell("xhpcg_with_test_modules 16 16 16 0 --format knows-values");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("--rules research"));

  const Finished allowed = shell(
      "xhpcg_with_test_modules 16 16 16 0 --format knows-values --rules research --json r.json");
  EXPECT_EQ(allowed.status, 0);
  EXPECT_EQ(json("r.json")["valid"], true);
  EXPECT_THAT(allowed.out + read(files("HPCG.*").at(0)), testing::Not(HasSubstr("is VALID with")));
}

}  // namespace
}  // namespace strata
