// `xhpcg compare` on folders.
#include <fmt/format.h>

#include "sandbox.hpp"

namespace strata {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

class History : public Sandbox {
 public:
  /// Stores the result of a run in the night of that day.
  void add_run(int day, double gflops, const Json& changes = Json::object()) const {
    Json run{{"schema", 1},
             {"command", "run"},
             {"started", fmt::format("2026-03-{:02}T02:00:00.000Z", day)},
             {"hosts", "n[1-4,9]"},
             {"job_id", "=1+1"},
             {"commit", "abc1234"},
             {"equations", 4096},
             {"box", {16, 16, 16}},
             {"rules", "standard"},
             {"gflops", gflops}};
    run.update(changes);
    write(fmt::format("nights/{}/run.json", day), run.dump());
  }
};

TEST_F(History, CountsARunOnceWithItsOriginFromJsonOrReport) {
  ASSERT_EQ(shell("SLURM_JOB_ID=a=42 xhpcg 16 16 16 0 --output-dir in --json in/run.json").status,
            0);
  const Json run = json("in/run.json");
  ASSERT_EQ(shell("cp in/run.json in/copy.json; mkdir reports; cp in/HPCG* reports").status, 0);
  for (const char* folder : {"in", "reports"}) {
    ASSERT_EQ(shell(fmt::format("xhpcg compare {} --json h.json", folder)).status, 0);
    const Json series = json("h.json")["series"];
    ASSERT_EQ(series.size(), 1);
    ASSERT_EQ(series[0]["results"].size(), 1);
    EXPECT_EQ(series[0]["results"][0]["job_id"], "a=42");
    for (const char* key : {"started", "hosts", "commit"}) {
      EXPECT_EQ(series[0]["results"][0][key], run.at(key)) << key;
    }
  }
}

TEST_F(History, HoldsTheNewestAgainstTheMedianOfItsOwnSeries) {
  add_run(1, 10);
  add_run(2, 20);
  add_run(3, 5);
  add_run(4, 1, {{"rules", "strict"}});
  add_run(5, 90, {{"rules", "research"}});
  add_run(6, 1, {{"equations", 8}});
  add_run(10, 9.75);
  const Finished steady = shell("xhpcg compare nights");
  EXPECT_EQ(steady.status, 0) << steady.out;
  EXPECT_THAT(steady.out,
              AllOf(HasSubstr("7 result(s) in 4 series"), HasSubstr("3 series have one result"),
                    ContainsRegex("2026-03-03T02:00:00 +5 +-50.0% ! +ok +n.1-4,9. +=1.1")));
  EXPECT_THAT(read("history.csv"),
              HasSubstr("\n2026-03-10T02:00:00.000Z,\"n[1-4,9]\",'=1+1,abc1234,"
                        "9.75,,0,ok,0.975,false,nights/1/run.json,"));
  EXPECT_EQ(occurrences(read("history.csv"), "\n"), 1 + 7);

  add_run(11, 8);
  const Finished slower = shell("xhpcg compare nights");
  EXPECT_EQ(slower.status, 1);
  EXPECT_THAT(slower.out, HasSubstr("Regression in nights/11/run.json: rating is 17.9% slower"));
  EXPECT_EQ(shell("xhpcg compare nights/3/run.json nights").status, 0);
  add_run(12, 10, {{"valid", false}});
  EXPECT_THAT(shell("xhpcg compare nights").out, HasSubstr("12/run.json: the result is not valid"));
}

TEST_F(History, PairsSolvesOnlyOfOneMatrix) {
  for (const char* dominance : {"1", "2"}) {
    ASSERT_EQ(
        shell(fmt::format(
                  "xhpcg solve --generate banded --rows 50 --dominance {0} --json in/{0}.json",
                  dominance))
            .status,
        0);
  }
  EXPECT_THAT(shell("xhpcg compare in").out, HasSubstr("2 result(s) in 2 series"));
  const Finished paired = shell("xhpcg compare in/1.json in/2.json");
  EXPECT_EQ(paired.status, 1);
  EXPECT_THAT(paired.out, HasSubstr("Not compared in in/2.json: the result is for banded:"));
}

TEST_F(History, NamesDamagedResultsAndPassesOverOtherFiles) {
  add_run(1, 10);
  write("nights/notes.txt", "HPCG was slow today\n");
  write("nights/other.json", R"({"command": "ls"})");
  ASSERT_EQ(shell("ln -s .. nights/1/loop; mkfifo nights/pipe").status, 0);
  EXPECT_EQ(shell("xhpcg compare nights").status, 0);

  write("nights/cut.json", read("nights/1/run.json").substr(0, 60));
  write("nights/empty.json", "");
  const Finished damaged = shell("xhpcg compare nights");
  EXPECT_EQ(damaged.status, 1);
  EXPECT_THAT(damaged.out, AllOf(HasSubstr("nights/cut.json: its JSON is cut short or damaged"),
                                 HasSubstr("nights/empty.json: the file is empty"),
                                 HasSubstr("1 result(s) in 1 series; 2 other file(s)")));
}

TEST_F(History, RefusesWithoutResultsAndReplacesOnlyItsOwnFiles) {
  add_run(1, 10);
  write("empty/notes.txt", "");
  write("mine/history.csv", "my,own\n");
  for (const auto& [arguments, cause] :
       {std::pair("empty", "there is no HPCG report"),
        {"nihgts", "cannot read 'nihgts'"},
        {"nights --output-dir mine", "something other than a comparison"},
        {"nights --html nights/1/run.json", "something other than a comparison"}}) {
    const Finished refused = shell(fmt::format("xhpcg compare {}", arguments));
    EXPECT_EQ(refused.status, 2) << arguments;
    EXPECT_THAT(refused.errors, HasSubstr(cause));
  }
  EXPECT_EQ(read("mine/history.csv"), "my,own\n");
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(shell("cd nights; xhpcg compare . --json history.json").status, 0);
  }
  EXPECT_THAT(read("nights/history.csv"), StartsWith("started,hosts,job_id,commit,gflops,"));
}

}  // namespace
}  // namespace strata
