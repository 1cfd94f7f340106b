#include <fmt/format.h>

#include "browser.hpp"

namespace strata {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

constexpr const char* markup = "</script><img src=x onerror=alert(1)><!-- & RESULTS_GO_HERE";

std::string text(const Json& json) { return json.get<std::string>(); }
std::vector<std::string> texts(const Json& json) { return json.get<std::vector<std::string>>(); }

std::vector<std::string> column(const Json& list, const char* key) {
  std::vector<std::string> values;
  for (const Json& item : list) values.push_back(item.at(key));
  return values;
}

std::string node_name(int number) { return fmt::format("nid{:06}", number); }

class Page : public Browser {
 public:
  /// Larger machines' results are made by changing this one.
  [[nodiscard]] Json small_run() const {
    EXPECT_EQ(shell("xhpcg 16 16 16 0 --json run.json --html run.html").status, 0);
    return json("run.json");
  }
};

Json on_10000_ranks(Json run) {
  run["ranks"] = 10'000;
  run["rank_times"] = Json::array();
  for (int rank = 0; rank < 10'000; ++rank) {
    const double compute = rank == 7777 ? 1760 : 1600 + rank % 7;
    run["rank_times"].push_back({{"rank", rank},
                                 {"host", node_name(rank / 8)},
                                 {"compute_seconds", compute},
                                 {"wait_seconds", 1800 - compute}});
  }
  run["slowest_ranks"] = {run["rank_times"][7777], run["rank_times"][6], run["rank_times"][13]};
  run["median_compute_seconds"] = 1600;
  return run;
}

/// The host 1 is slow, 2 computes wrongly, and 3 has failed.
Json screened(Json run, int hosts) {
  for (int number = 0; number < hosts; ++number) {
    const double share = number == 1 ? 0.5 : 1 + (number % 5 - 2) / 100.0;
    run["nodes"].push_back({{"host", node_name(number)},
                            {"gflops", 40 * share},
                            {"stream_gbs", 200 * share},
                            {"share_of_median", share},
                            {"drift", -0.012},
                            {"residual", number == 2 ? std::nextafter(8e-9, 1.0) : 8e-9},
                            {"status", "ok"},
                            {"reason", ""}});
  }
  run["nodes"][1].update(Json{{"status", "slow"}, {"reason", "it is at half of the median"}});
  run["nodes"][2].update(Json{{"status", "wrong"}, {"reason", markup}});
  for (Json& value : run["nodes"][3]) value = nullptr;
  run["nodes"][3].update(Json{{"host", node_name(3)}, {"status", "failed"}, {"reason", "no room"}});
  run["screening"] = {{"unit", "node"},
                      {"rule", "A node is slow below 90% of the median."},
                      {"median_gflops", 40},
                      {"median_stream_gbs", 200},
                      {"exclude", "nid[000001-000003]"},
                      {"coupled",
                       {{"slowest_host", node_name(1)},
                        {"ideal_gflops", 20 * hosts},
                        {"share_of_ideal", 0.9},
                        {"network_cost", 0.08}}}};
  return run;
}

TEST_F(Page, OfARunStatesItsVerdictSetsDriftSlowestRankAndEnergy) {
  Json official = on_10000_ranks(small_run());
  official.update(Json{{"submittable", true},
                       {"reasons", Json::array()},
                       {"gflops", 51234.5},
                       {"sets", 3000},
                       {"set_gflops", std::vector(3000, 52000.0)},
                       {"drift", -0.031},
                       {"hosts", "nid[000000-001249]"},
                       {"job_id", markup},
                       {"joules", 9e8},
                       {"watts", 5e5},
                       {"gflops_per_watt", 0.1025},
                       {"joules_by_part", {{"cpu", 7e8}, {"memory", 2e8}}}});
  draw(official, "official.html");
  // This is what a build without Chart.js writes.
  std::string bare = read("run.html");
  const std::size_t library = bare.find('>', bare.find(R"(<script id="chart-js")")) + 1;
  write("bare.html", bare.erase(library, bare.find("</script>", library) - library));
  const Json seen = open({"run.html", "official.html", "bare.html"});

  EXPECT_THAT(texts(seen[0]["banners"]), ElementsAre(StartsWith("Not for submission. The timed")));
  EXPECT_THAT(text(seen[0]["top"]), AllOf(HasSubstr("Timed sets: 1, with"), HasSubstr("Drift: "),
                                          HasSubstr("Slowest rank: 0 on ")));
  EXPECT_THAT(
      column(seen[0]["figures"], "title"),
      ElementsAre("Kernel times", "Achieved bandwidth against STREAM", "Time by multigrid level",
                  "Bandwidth by multigrid level", "Residual history"));

  EXPECT_THAT(texts(seen[1]["banners"]), ElementsAre("Fit for submission."));
  for (const char* line :
       {"Rating: 51,235 GFLOP/s", "Timed sets: 3,000, with", "Drift: -3.1%", markup,
        "on nid[000000-001249]", "7777 on nid000972, which computed for 1,760 s, +10.0% over",
        "900 MJ at 500 kW, 0.1025 GFLOP/s per watt. Measured: cpu 700 MJ"}) {
    EXPECT_THAT(text(seen[1]["top"]), HasSubstr(line));
  }
  EXPECT_EQ(figure_of(seen[1], "The slowest ranks")["rows"][0], "7777 nid000972");
  EXPECT_EQ(figure_of(seen[1], "Compute time by rank")["series"][1]["data"].back()["x"], 9999);
  EXPECT_EQ(figure_of(seen[1], "Rate over the run")["series"][0]["data"].back()["x"], 3000);
  EXPECT_LT(read("official.html").size(), read("run.html").size() + 100'000);

  EXPECT_THAT(seen[2]["figures"], IsEmpty());
  EXPECT_THAT(text(seen[2]["text"]), HasSubstr("built without Chart.js"));
  EXPECT_EQ(seen[2]["top"], seen[0]["top"]);
  EXPECT_EQ(seen[2]["tables"], seen[0]["tables"]);
}

TEST_F(Page, OfAScreeningHasARowForEachHostAndTheWorstFirst) {
  const Json run = small_run();
  draw(screened(run, 12), "few.html");
  draw(screened(run, 10'000), "many.html");
  const Json seen = open({"few.html", "many.html"}, node_name(9876));
  for (const Json& page : seen) {
    EXPECT_THAT(text(page["banners"][0]), StartsWith("3 outliers among "));
    EXPECT_THAT(text(page["top"]), AllOf(HasSubstr("--exclude='nid[000001-000003]'"),
                                         HasSubstr("network costs 8.0%"), HasSubstr(markup)));
    const Json& rows = page["tables"][0]["rows"];
    EXPECT_THAT(texts(rows[1]),
                ElementsAre("nid000003", "failed", "–", "–", "–", "–", "–", "no room"));
    EXPECT_THAT(texts(rows[3]),
                ElementsAre("nid000001", "slow", "20", "50.0%", "100", "-1.2%",
                            "8.0000000000000005e-9", "it is at half of the median"));
    EXPECT_NE(rows[2][6], rows[3][6]);
    EXPECT_EQ(figure_of(page, "Rating by host")["crosses"], 1);
  }
  EXPECT_EQ(seen[0]["tables"][0]["rows"].size(), 1 + 12);
  EXPECT_EQ(figure_of(seen[0], "Rating by host")["rows"].size(), 12);
  EXPECT_THAT(text(seen[1]["text"]), HasSubstr("50 of 10,000 rows"));
  EXPECT_EQ(seen[1]["tables"][0]["found"].size(), 1);
  EXPECT_EQ(seen[1]["tables"][0]["found"][0][0], node_name(9876));
  EXPECT_EQ(figure_of(seen[1], "Rating by host")["series"][2]["data"].size(), 10'000 - 3);
}

TEST_F(Page, OfASweepPlotsItsStepsAndKeepsNamesAsText) {
  write("s.yaml", fmt::format("title: '{0}'\nsize: 16\nrt: 0\nsweep:\n  threads: [1, "
                              "2]\ncases:\n  '{0}': {{format: csr}}\n  __proto__: {{}}\n",
                              markup));
  ASSERT_EQ(shell("xhpcg sweep s.yaml").status, 0);
  const Json seen = open({"report.html"})[0];
  EXPECT_THAT(column(seen["figures"], "title"),
              IsSupersetOf({"Rating by case", "Rating by threads", "Ablation: what each step adds",
                            "Kernel times", "Achieved bandwidth against STREAM", "Residual history",
                            "Scaling"}));
  const Json by_case = figure_of(seen, "Rating by case");
  EXPECT_THAT(texts(by_case["labels"]), Contains("Rating (GFLOP/s)"));
  EXPECT_EQ(by_case["series"][1]["data"][0], json("results.json")["points"][2]["gflops"]);
  EXPECT_THAT(text(seen["text"]), AllOf(StartsWith(markup), HasSubstr("Single runs cannot tell")));
}

TEST_F(Page, OfASweepRanksOnlyWhatItsRunsTellApart) {
  write("s.yaml",
        "size: 16\nrt: 0\nsweep:\n  format: [csr, sell]\n  ordering: [natural, multicolor]\n");
  ASSERT_EQ(shell("xhpcg sweep s.yaml").status, 0);
  Json sweep = json("results.json");
  for (double rating = 1; Json& point : sweep["points"]) {
    point.update(Json{{"repeats", 3},
                      {"gflops", rating},
                      {"gflops_min", rating - 0.25},
                      {"gflops_max", rating + 0.25}});
    ++rating;
  }
  draw(sweep, "clear.html");
  sweep["points"][3]["gflops_min"] = 3.1;
  draw(sweep, "close.html");
  for (const int point : {0, 1}) sweep["points"][point]["result"]["equations"] = 8;
  draw(sweep, "unlike.html");
  const Json seen = open({"clear.html", "close.html", "unlike.html"});

  EXPECT_THAT(column(seen[0]["figures"], "title"), Not(Contains(StartsWith("Ablation"))));
  EXPECT_THAT(text(seen[0]["top"]),
              AllOf(HasSubstr("Highest rating: 4 GFLOP/s, with sell, multicolor"),
                    HasSubstr("overlap no other")));
  EXPECT_THAT(text(seen[1]["top"]),
              HasSubstr("no clear winner: its runs overlap those of sell, natural."));
  EXPECT_THAT(text(seen[2]["top"]), AllOf(HasSubstr("Highest rating for csr: 2 GFLOP/s"),
                                          Not(HasSubstr("Highest rating: "))));
}

TEST_F(Page, OfASolveGivesTheOutcomeFirstAndDrawsTheTolerance) {
  write("report.html", "mine");
  const std::string solve = "xhpcg solve --generate moments --rows 500 --solver bicg ";
  ASSERT_EQ(shell(solve + "--output-dir . --json r.json").status, 0);
  EXPECT_EQ(read("report.html"), "mine");
  ASSERT_EQ(shell(solve + "--max-iterations 2 --html cut.html").status, 1);
  Json changed = json("r.json");
  changed["history"].back() = 8e-9;
  changed["attempts"] = {
      {{"solver", "cg"}, {"iterations", 3}, {"setup_seconds", 1}, {"solve_seconds", 2}},
      {{"solver", "sap"}, {"iterations", 4}, {"setup_seconds", 5}, {"solve_seconds", 6}}};
  draw(changed, "changed.html");
  const Json seen = open({"report-2.html", "cut.html", "changed.html"});

  EXPECT_THAT(texts(seen[0]["banners"]),
              ElementsAre(AllOf(StartsWith("Converged after "), HasSubstr("the tolerance 1e-8."))));
  const Json history = figure_of(seen[0], "Residual history")["series"];
  EXPECT_EQ(history[0]["data"].back()["y"], json("r.json")["residual"]);
  EXPECT_EQ(history[1]["data"][0]["y"], 1e-8);
  EXPECT_THAT(texts(figure_of(seen[0], "Time by stage")["rows"]), Not(Contains("iterations")));

  EXPECT_THAT(text(seen[1]["banners"][0]),
              StartsWith("Not converged: it stopped at its limit after 2"));
  EXPECT_EQ(figure_of(seen[1], "Residual history")["ticks"]["x"], Json({0, 1, 2}));

  const Json changes = figure_of(seen[2], "Residual history");
  EXPECT_EQ(changes["tooltip"], "residual: 8e-9");
  EXPECT_EQ(changes["series"][2]["label"], "change to sap at 3");
  const Json attempts = figure_of(seen[2], "Time by attempt");
  EXPECT_THAT(texts(attempts["rows"]), ElementsAre("1. cg", "2. sap"));
  EXPECT_EQ(attempts["series"][1]["data"], Json({2, 6}));
}

TEST_F(Page, OfASolverSweepMarksFailuresAndHasShortLabelsAndWorkingMenus) {
  const std::string folder = "a/folder/whose/name/is/too/long/for/any/label";
  for (const auto& [name, diagonal] : {std::pair("strong", 10), {"weak", 1}}) {
    write(
        fmt::format("{}/{}/input/A.mtx", folder, name),
        fmt::format("%%MatrixMarket matrix array real general\n2 2\n{0}\n-3\n-2\n{0}\n", diagonal));
  }
  write("s.yaml", fmt::format("command: solve\nmax-iterations: 40\nsweep:\n"
                              "  matrix: [{0}/strong/input/A.mtx, {0}/weak/input/A.mtx]\n"
                              "  solver: [jacobi, bicg, gmres]\n  format: [csr, ell]\n"
                              "  tolerance: [1e-2, 1e-5, 1e-8]\n",
                              folder));
  ASSERT_EQ(shell("xhpcg sweep s.yaml").status, 1);
  const Json seen = open({"report.html"})[0];
  EXPECT_THAT(seen["menus"], Not(IsEmpty()));
  EXPECT_THAT(text(seen["top"]),
              AllOf(HasSubstr("6 of 36 points failed"), Not(HasSubstr("Shortest time: "))));
  const Json by_matrix = figure_of(seen, "Time by matrix");
  EXPECT_THAT(texts(by_matrix["rows"]), ElementsAre("strong/A.mtx", "weak/A.mtx"));
  EXPECT_EQ(by_matrix["crosses"], 2);
  EXPECT_THAT(text(by_matrix["text"]),
              testing::ContainsRegex("weak/A.mtx, jacobi, csr – Not converged: .* true residual"));
  EXPECT_GT(figure_of(seen, "Time by tolerance")["crosses"], 0);
}

TEST_F(Page, SaysWhatFailedWasInterruptedOrHasNotRun) {
  write("none.yaml", "launcher: 'false'\nsweep:\n  size: [16, 24]\n");
  ASSERT_EQ(shell("xhpcg sweep none.yaml --output-dir none").status, 1);
  write("s.yaml",
        "command: solve\ngenerate: banded\nlauncher: ./launch\nsweep:\n  rows: [100, 200, 300, "
        "400]\n");
  write("launch",
        "#!/bin/sh\ncase \"$*\" in *=200*) exit 7;; *=300*) kill $PPID; exec sleep 9;; esac\nexec "
        "\"$@\"\n");
  ASSERT_NE(shell("chmod +x launch; xhpcg sweep s.yaml").status, 0);
  ASSERT_NE(interrupt("xhpcg 16 16 16 600 --html cut.html", "Timed sets", "TERM").status, 0);
  const Json seen = open({"none/report.html", "report.html", "cut.html"});

  EXPECT_THAT(text(seen[0]["top"]), HasSubstr("size 24 – failed: exit status 1"));
  EXPECT_THAT(text(seen[1]["top"]),
              AllOf(HasSubstr("rows 200 – failed: exit status 7"),
                    HasSubstr("rows 300 – interrupted: "), HasSubstr("runs left for 1 point")));
  EXPECT_EQ(figure_of(seen[1], "Time by rows")["crosses"], 2);
  EXPECT_THAT(text(seen[2]["banners"][0]), StartsWith("Interrupted. The run was stopped during"));
  EXPECT_THAT(text(seen[2]["top"]), Not(HasSubstr("Rating")));
}

TEST_F(Page, OfAHistoryPlotsEachSeriesOverTime) {
  Json run = small_run();
  for (int day = 10; day < 30; ++day) {
    run.update(Json{{"started", fmt::format("2026-03-{}T02:00:00.000Z", day)},
                    {"gflops", day == 29 ? 8 : 10},
                    {"valid", day != 15},
                    {"job_id", markup}});
    write(fmt::format("nights/{}.json", day), run.dump());
  }
  ASSERT_EQ(
      shell("cp " SOURCE_DIR "/testing/stored/results-schema-1.json nights; xhpcg compare nights")
          .status,
      1);
  const Json seen = open({"history.html"})[0];
  EXPECT_THAT(text(seen["top"]), AllOf(HasSubstr("22 results in 3 series"),
                                       HasSubstr("nights/29.json: rating is 20.0% slower")));
  const Json figure = figure_of(seen, "Rating over time");
  EXPECT_EQ(figure["tooltip"], "Regression: 8");
  EXPECT_EQ(figure["series"][1]["data"].size(), 20);
  EXPECT_EQ(figure["crosses"], 1);
  EXPECT_THAT(texts(figure["labels"]), Contains(StartsWith("2026-03-")));
  EXPECT_THAT(texts(seen["tables"][0]["rows"][1]),
              IsSupersetOf({"2026-03-29 02:00:00", "-20.0%", "regression", markup}));
}

}  // namespace
}  // namespace strata
