#include <random>

#include "app/compare/speeds.hpp"
#include "app/output/table.hpp"
#include "app/page/results.hpp"
#include "app/settings/sources.hpp"
#include "app/system/files.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

constexpr const char* sample = R"(command: solve
launcher: [srun, -n, {ranks}, "--comment=a b,c"]
sweep:
  matrix: [a.mtx, /b.mtx]
  ranks:
    - 1
    - 2
  tile: no
cases:
  plain:
  "long: name": {solver: gmres, restart: 8}
exclude:
  - {ranks: 2, case: [plain]}
)";

std::string outline(const Study& study) {
  std::string text(command_or_default(study.base).name);
  for (const Axis& axis : study.axes) {
    for (const Axis::Step& step : axis.steps) {
      text += fmt::format(" {}/{}", axis.name, step.label);
      for (const auto& [name, value] : step.settings.values()) {
        text += fmt::format(":{}", value.text);
      }
    }
  }
  return text;
}

TEST(Study, ReadsTheSameHoweverItIsSaved) {
  for (const char* line_end : {"\n", "\r\n", "\r", " \t\n"}) {
    for (std::string text : {"", "\xEF\xBB\xBF"}) {
      for (const char letter : std::string_view(sample)) {
        text += letter == '\n' ? line_end : std::string(1, letter);
      }
      const Study study = parse_study(text, "dir/s.yaml");
      EXPECT_EQ(outline(study),
                "solve matrix/a.mtx:dir/a.mtx matrix//b.mtx:/b.mtx ranks/1:1 ranks/2:2 "
                "tile/false:false case/plain case/long: name:8:gmres");
      EXPECT_THAT(study.base.words("launcher"),
                  testing::ElementsAre("srun", "-n", "{ranks}", "--comment=a b,c"));
      EXPECT_THAT(study.exclusions,
                  testing::ElementsAre(Exclusion{{"ranks", {"2"}}, {"case", {"plain"}}}));
    }
  }
}

TEST(Study, RefusesByLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"sweep:\n\tformat: [csr]\n", "s:2: this line is indented with a tab"},
      {"sweep:\n  format: [csr]\n  \tsize: [16]\n", "s:3: this line is indented with a tab"},
      {"rt: 0\nswep:\n  size: [16]\n", "s:2: unknown option 'swep'; the nearest is 'sweep'"},
      {"sweep:\n  size: [16]\n  size: [24]\n", "s:3: 'size' is given twice"},
      {"sweep:\n  nx:\n  - 16\n  - wide\n", "s:4: nx is 'wide'"},
      {"sweep:\n  nx: [16, 16]\n", "s:2: nx lists '16' twice"},
      {"sweep:\n  nx: [[16]]\n", "s:2: nx needs a single value"},
      {"sweep:\n  nx: []\n", "s:2: nx needs at least one value"},
      {"sweep: [nx]\n", "s:1: sweep needs indented lines"},
      {"sweep:\n  repeats: [1, 2]\n", "s:2: repeats holds for the whole sweep"},
      {"cases: [a]\n", "s:1: cases needs"},
      {"cases:\n  a: {nx: 16}\nsweep:\n  nx: [24]\n", "s:2: nx is set by this case and listed"},
      {"sweep: {nx: [16]}\nexclude:\n- ny: 16\n", "s:3: 'ny' is not an axis"},
      {"sweep: {nx: [16]}\nexclude:\n- nx: 61\n", "s:3: the axis nx has no value '61'"},
      {"sweep: {nx: [16]}\nexclude:\n- {}\n", "s:3: exclude needs"},
      {"# a remark\n, cut short\nrt: 0\n", "s:2: this is not valid YAML"},
      {"{rt: 0},\n", "s:1: this is not valid YAML"},
      {"sweep: &self\n  nx: *self\n", "s:2: nx needs a single value"}};
  for (const auto& one : cases) {
    EXPECT_THAT([&] { parse_study(one.first, "s"); }, refuses(one.second));
  }
  EXPECT_THAT([] { parse_setup(sample, "s"); }, refuses("run it with 'xhpcg sweep s'"));
}

TEST(Study, RefusesWhatExpandsTooFar) {
  const auto refused_for = [](const std::string& text, const char* cause) {
    EXPECT_THAT([&] { parse_study(text, "s"); }, refuses(cause));
  };
  refused_for("sweep: {nx: &a [1,2,3,4,5,6,7,8,9,10], ny: *a, nz: *a, rt: *a, pz: *a}",
              "the limit is 10000");
  std::string repeated = fmt::format("title: &long {}\ncases:\n", std::string(100000, 'x'));
  for (int k = 0; k < 100; ++k) repeated += fmt::format("  c{}: {{format: *long}}\n", k);
  refused_for(repeated, "expands to over");
  std::string laughs = "techniques:\n- &l0 [a, a]\n";
  for (int k = 1; k < 64; ++k) laughs += fmt::format("- &l{0} [*l{1}, *l{1}]\n", k, k - 1);
  refused_for(laughs, "needs a single value");
}

TEST(Csv, AnyTextComesBackAndNoneIsAFormula) {
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  const std::string alphabet = "a=+-@,;\"\r\n\t (";
  for (int round = 0; round < 1000; ++round) {
    std::string text(1 + random() % 5, ' ');
    for (char& letter : text) letter = alphabet[random() % alphabet.size()];
    const std::string row = csv_text({{text}});
    const std::string cell = row.substr(0, row.rfind(",schema"));
    std::string back;
    bool quoted = false;
    for (std::size_t k = 0; k < cell.size(); ++k) {
      ASSERT_TRUE(quoted || std::string_view(",\r\n").find(cell[k]) == std::string::npos) << cell;
      const bool doubled = quoted && cell.substr(k, 2) == R"("")";
      if (doubled) ++k;
      if (cell[k] != '"' || doubled) {
        back += cell[k];
      } else {
        quoted = !quoted;
      }
    }
    EXPECT_NE(back.find_first_of("=+-@\t\r"), 0) << cell;
    EXPECT_EQ(back.substr(back.starts_with('\'') ? 1 : 0), text);
  }
}

TEST(Speeds, ComeFromEitherFormOfReport) {
  for (const char* report :
       {"HPCG-Benchmark\r\nGFLOP/s Summary=\r\nFloating Point Operations Summary::Raw "
        "MG=6e+10\r\nGFLOP/s Summary::Raw MG=4.5\r\n"
        "GFLOP/s Summary::Total with convergence and optimization phase overhead=4.25\r\n",
        "HPCG-Benchmark version: 3.0\nGFLOP/s Summary: \n  Raw MG: 4.5\n  Total with convergence "
        "and optimization phase overhead: 4.25\n"
        "GB/s Summary: \n  Total with convergence and optimization phase overhead: 30\n"}) {
    using testing::FieldsAre;
    const ResultSpeeds cut = parse_speeds(report, "r").at(0);
    EXPECT_THAT(cut.kernels, testing::ElementsAre(FieldsAre("MG", 4.5, true)));
    EXPECT_THAT(cut.overall, testing::Optional(FieldsAre("rating", 4.25, true)));
    EXPECT_THAT(cut.status, testing::HasSubstr("cut short"));
    EXPECT_EQ(parse_speeds(report + std::string("HPCG result is VALID with"), "r").at(0).status,
              "ok");
  }
  EXPECT_THAT([] { parse_speeds("GFLOP/s Summary::Raw MG=4,5\n", "r"); }, refuses("not a speed"));
  EXPECT_THAT([] { parse_speeds("{\"command\": 1", "r"); }, refuses("cut short or damaged"));
  for (const char* text : {R"({"command": "list"})", R"({"command": "fly"})", R"({"a": 1})",
                           R"({"command": "sweep", "of": "sweep"})"}) {
    EXPECT_THAT([&] { parse_speeds(text, "r"); }, refuses("holds no speeds")) << text;
  }
  EXPECT_THAT([] { parse_speeds(R"({"command": "solve"})", "r"); }, refuses("not a whole result"));
}

TEST(Speeds, ComeFromStoredResultsOfEverySchema) {
  const std::vector<ResultSpeeds> stored =
      parse_speeds(read_file(SOURCE_DIR "/testing/stored/results-schema-1.json"), "r");
  ASSERT_EQ(stored.size(), 2);
  EXPECT_EQ(stored.back().name, "ranks=2 ");
  EXPECT_EQ(stored.back().kernels.size(), 4);
  EXPECT_NEAR(stored.back().overall.value_or(Speed()).value, 14.75, 0.01);
}

Json point_of(const std::vector<Json>& results) {
  const Command& command =
      command_of(results.front().contains("gflops") ? CommandId::run : CommandId::solve);
  Json study = sweep_document("", command, {"partitions"}, 1);
  std::vector<Json> runs;
  runs.reserve(results.size());
  for (const Json& result : results) runs.push_back({{"status", "ok"}, {"result", result}});
  add_point(study, *command.workload, {"128"}, Json::object(), runs);
  return study["points"][0];
}

TEST(Points, AnEvenNumberOfRepeatsShowsOneRun) {
  const Json point =
      point_of({{{"gflops", 4.0}}, {{"gflops", 1.0}}, {{"gflops", 3.0}}, {{"gflops", 2.0}}});
  EXPECT_EQ(point["gflops"], 2);
  EXPECT_EQ(point["result"]["gflops"], 2);
}

TEST(Points, UnlikeRunsShareNoMedian) {
  const Json point =
      point_of({{{"gflops", 1.0}, {"threads", 2}}, {{"gflops", 2.0}, {"threads", 4}}});
  EXPECT_EQ(point["status"], "unlike");
  EXPECT_TRUE(point["gflops"].is_null());
}

TEST(Points, StandUnderWhatRan) {
  const Json solved{{"setup_seconds", 1}, {"solve_seconds", 1}, {"partitions", 50}};
  const Json point = point_of({solved, solved});
  EXPECT_EQ(point["axes"]["partitions"], "50");
  EXPECT_EQ(point["requested"]["partitions"], "128");
}

}  // namespace
}  // namespace strata
