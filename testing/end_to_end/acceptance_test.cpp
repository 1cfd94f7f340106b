#include <fmt/format.h>

#include "sandbox.hpp"

namespace strata {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

class Acceptance : public Sandbox {
 public:
  /// Returns this key of every row of the screening in r.json.
  [[nodiscard]] std::vector<nlohmann::json> column(const char* key) const {
    std::vector<nlohmann::json> values;
    const nlohmann::json result = json("r.json");
    for (const nlohmann::json& row : result["nodes"]) values.push_back(row[key]);
    return values;
  }

  [[nodiscard]] nlohmann::json plan(const std::string& options) const {
    const Finished run = shell("xhpcg --dry-run --json r.json " + options);
    EXPECT_EQ(run.status, 0) << run.errors;
    return json("r.json");
  }
};

/// The hosts are network namespaces, each with a name of its own.
class ScreeningOnHosts : public Acceptance {
 public:
  /// `command` starts with the ranks on each host.
  [[nodiscard]] Finished on_hosts(int hosts, const std::string& command) const {
    write("job", fmt::format("source '" SOURCE_DIR "/testing/hosts.sh' {}\n"
                             "export OMPI_MCA_mpi_yield_when_idle=1\non_hosts {}\n",
                             hosts, command));
    return shell("timeout 300 bash job");
  }

 protected:
  void SetUp() override {
    if (shell("xhpcg --size 16 --dry-run --json - | grep -q 'Open MPI'").status != 0 ||
        shell("unshare --net ip link add switch type bridge").status != 0) {
      GTEST_SKIP() << "needs Open MPI, iproute2 and root";
    }
  }
};

TEST_F(ScreeningOnHosts, NamesTheSlowNodeAndTheOneThatComputesWrongly) {
  // The slow node is so slow that no load on this machine blurs the verdict.
  const Finished run =
      on_hosts(5, "1 env KOKKOS_TOOLS_LIBS='" FAULTY_NODE
                  "' SLOW_HOST=node2 WRONG_HOST=node4 xhpcg --setup '" SOURCE_DIR
                  "/setups/node-health.yaml' --size 16 --rt 1 --threads 1 --slow-by 85% "
                  "--uncoupled --json r.json --html r.html");
  ASSERT_EQ(run.status, 1) << run.out << run.errors;
  EXPECT_THAT(column("host"), ElementsAre("node1", "node2", "node3", "node4", "node5"));
  EXPECT_THAT(column("status"), ElementsAre("ok", "slow", "ok", "wrong", "ok"));
  EXPECT_THAT(run.out, HasSubstr("node4 (wrong): faulty hardware"));
  EXPECT_THAT(run.out, HasSubstr(" --exclude=node2,node4\n"));
  EXPECT_EQ(read("exclude.txt"), "node2\nnode4\n");
  EXPECT_THAT(read("nodes.csv"), StartsWith("host,gflops,stream_gbs,share_of_median,drift,"));
  EXPECT_THAT(read("nodes.csv"), ContainsRegex("\nnode2,[^\n]*,slow,"));
  const nlohmann::json result = json("r.json");
  EXPECT_EQ(result["gflops"], result["screening"]["median_gflops"]);
  EXPECT_EQ(result["submittable"], false);
  EXPECT_THAT(files("HPCG.*"), IsEmpty());
}

TEST_F(ScreeningOnHosts, HealthyNodesRunAsIfAloneAndThenTogether) {
  const std::string command = "xhpcg --size 16 --rt 0 --threads 1 --json r.json";
  ASSERT_EQ(on_ranks(2, command).status, 0);
  const nlohmann::json residual = json("r.json")["residual"];
  const Finished run = on_hosts(2, "2 " + command + " --per-node --slow-by 99.99%");
  ASSERT_EQ(run.status, 0) << run.out << run.errors;
  EXPECT_THAT(column("residual"), ElementsAre(residual, residual));
  EXPECT_THAT(column("ranks"), ElementsAre(2, 2));
  EXPECT_EQ(read("exclude.txt"), "");

  const nlohmann::json result = json("r.json");
  EXPECT_EQ(result["equations"], 4 * 16 * 16 * 16);
  const nlohmann::json& coupled = result["screening"]["coupled"];
  EXPECT_EQ(coupled["gflops"], result["gflops"]);
  const int slowest = coupled["slowest_host"] == "node1" ? 0 : 1;
  EXPECT_DOUBLE_EQ(coupled["ideal_gflops"], 2 * column("gflops").at(slowest).get<double>());
}

TEST_F(ScreeningOnHosts, ANodeThatFailsHoldsUpNoOther) {
  write("rank", R"(case $(hostname) in
  node1) set -- --ordering racing ;;
  node3) set -- --format lopsided ;;
esac
exec xhpcg_with_test_modules --per-node --size 16 --rt 0 --threads 1 --json r.json "$@"
)");
  const Finished run = on_hosts(3, "1 sh rank");
  ASSERT_EQ(run.status, 1) << run.out << run.errors;
  EXPECT_THAT(column("status"), ElementsAre("failed", "ok", "invalid"));
  EXPECT_THAT(run.out, HasSubstr("Stage 2 is left out"));
  EXPECT_THAT(run.out, HasSubstr(" --exclude=node1,node3\n"));
}

TEST_F(Acceptance, OneNodeIsScreenedInOneRun) {
  const std::string command = "xhpcg --per-node --size 16 --rt 0 --json r.json";
  const Finished run = on_ranks(rank_counts({2}).back(), command);
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_EQ(occurrences(run.out, "Timed sets:"), 1);
  EXPECT_THAT(run.out, HasSubstr("nothing confirms the residual"));
  EXPECT_THAT(column("gflops"), ElementsAre(json("r.json")["gflops"]));
  EXPECT_THAT(files("HPCG.*"), SizeIs(1));

  EXPECT_EQ(shell(command + " --min-node-gflops 1e9").status, 1);
  EXPECT_THAT(column("status"), ElementsAre("slow"));
}

TEST_F(Acceptance, BadInputExitsTwoAndNamesItsCause) {
  std::vector<std::pair<std::string, std::string>> cases{
      {"--slow-by 5%", "without --per-node"},
      {"--per-node --slow-by 100%", "a percentage below 100"},
      {"--per-node --format auto", "the same one everywhere"},
      {"--per-node --json nodes.csv", "the screening's own file"},
      {"--nodes 4", "add --dry-run"},
      {"--dry-run --nodes 0", "must be from 1"},
      {"--dry-run --bandwidth 400", "needs --dry-run and --memory"},
      {"--dry-run --memory 512", "with a unit"},
      {"--dry-run --memory 512GB --size 90%", "at its peak"},
      {"--dry-run --memory 512GB --per-gpu", "add --gpus-per-node"},
      {"--dry-run --memory 1TB --nodes 4 --ranks 9 --ranks-per-node 2", "have 8"},
      {"--dry-run --memory 1TB --gpus-per-node 4 --ranks-per-node 6", "cannot share"}};
  if (!is_gpu_build()) cases.emplace_back("--per-gpu", "this is a CPU build");
  for (const auto& [options, cause] : cases) {
    const Finished run = shell("xhpcg " + options);
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_THAT(run.errors, HasSubstr(cause));
  }
  EXPECT_THAT(files(".*"), IsEmpty());
}

TEST_F(Acceptance, APlanForOtherHardwareFillsAQuarterOfItsMemory) {
  const std::string official = "--size 25% --rt 1800 --nodes 512 ";
  for (const auto& [node, ranks] : {std::pair("--memory 768GB --ranks-per-node 8", 4096),
                                    std::pair("--memory 768GB --gpus-per-node 4", 2048)}) {
    const nlohmann::json result = plan(official + node);
    EXPECT_EQ(result["ranks"], ranks);
    EXPECT_EQ(result["submittable"], true);
    EXPECT_NEAR(result["forecast_bytes"].get<double>() / (512 * 768e9), 0.26, 0.01);
    EXPECT_TRUE(result["forecast_gflops"].is_null());
    EXPECT_TRUE(result["forecast_seconds"].is_null());
  }
  EXPECT_THAT(plan("--size 25% --rt 1800 --nodes 17 --memory 1T")["reasons"].dump(),
              HasSubstr("aspect ratio"));
}

TEST_F(Acceptance, APlanForThisNodesMemoryHasTheBoxOfARunHere) {
  const nlohmann::json here = plan("--size 1%");
  const double bytes = here["memory_bytes"];
  EXPECT_EQ(plan(fmt::format("--size 1% --memory {}GB", bytes / 1e9))["box"], here["box"]);
}

TEST_F(Acceptance, ThePlannedRatingGrowsWithNodesAndBandwidth) {
  const auto planned = [&](const char* options) {
    return plan(fmt::format("--size 25% --rt 1800 --memory 512GiB {}", options));
  };
  const nlohmann::json small = planned("--nodes 64 --bandwidth 400");
  const nlohmann::json large = planned("--nodes 512 --bandwidth 800");
  EXPECT_NEAR(large["forecast_gflops"].get<double>() / small["forecast_gflops"].get<double>(), 16,
              0.05);
  EXPECT_GT(large["forecast_seconds"], 1800);
  EXPECT_GT(small["forecast_seconds"], large["forecast_seconds"]);
  EXPECT_DOUBLE_EQ(planned("--nodes 64 --bandwidth 400 --per-node")["forecast_seconds"],
                   2 * small["forecast_seconds"].get<double>());
}

TEST_F(Acceptance, EachGpusEnergyCountsOnceOrNotAtAll) {
  ASSERT_EQ(shell("ln -s '" MANAGEMENT_LIBRARIES "' libnvidia-ml.so.1").status, 0);
  const std::string command =
      R"(LD_LIBRARY_PATH="$PWD:$LD_LIBRARY_PATH" xhpcg --size 16 --rt 0 --json r.json)";
  // A GPU build reads the GPUs that it uses, and a CPU build all that the node has.
  const bool on_gpu = is_gpu_build();
  const Finished run = on_ranks(rank_counts({3}).back(), "env CUDA_VISIBLE_DEVICES=0 " + command);
  ASSERT_EQ(run.status, 0) << run.errors;
  const nlohmann::json result = json("r.json");
  EXPECT_NEAR(result["joules_by_part"]["gpu"], on_gpu ? 100 : 120, 0.01);
  EXPECT_DOUBLE_EQ(result["watts"],
                   result["joules"].get<double>() / result["seconds"].get<double>());
  // The machine that runs this test may have counters of its own.
  EXPECT_EQ(result["gflops_per_watt"].is_number(),
            on_gpu || result["joules_by_part"].contains("cpu"));
  EXPECT_THAT(read(files("HPCG.*").at(0)), HasSubstr("Strata HPCG::Energy::gpu (J)="));

  ASSERT_EQ(shell("OLD_GPU=1 " + command).status, 0);
  const nlohmann::json unread = json("r.json");
  EXPECT_FALSE(unread["joules_by_part"].contains("gpu"));
  EXPECT_EQ(unread["joules"].is_null(), unread["joules_by_part"].empty());
  EXPECT_LE(unread["started"], unread["timed_start"]);
  EXPECT_LE(unread["timed_start"], unread["timed_end"]);
}

TEST_F(Acceptance, TheSweepsLaunchLineRunsItsFastestPoint) {
  const Finished sweep = shell("xhpcg sweep '" SOURCE_DIR
                               "/setups/ranks-and-threads.yaml' --size 16 --rt 0 --repeats 1");
  ASSERT_EQ(sweep.status, 0) << sweep.out << sweep.errors;
  const nlohmann::json points = json("results.json")["points"];
  const nlohmann::json best = std::ranges::max(
      points, {}, [](const nlohmann::json& point) { return point["gflops"].get<double>(); });
  const std::string heading = "Launch it with:\n";
  ASSERT_THAT(sweep.out, HasSubstr(heading));
  const std::string rest = sweep.out.substr(sweep.out.find(heading) + heading.size());
  ASSERT_EQ(shell(rest.substr(0, rest.find('\n')) + " --size 16 --rt 0 --json r.json").status, 0);
  for (const char* key : {"ranks", "threads", "residual"}) {
    EXPECT_EQ(json("r.json")[key], best["result"][key]) << key;
  }
}

TEST_F(Acceptance, AFlagGivesAnAxisAList) {
  write("s.yaml", "rt: 0\nnx: 32\nsweep:\n  format: [jad, ell]\n");
  const Finished run = shell("xhpcg sweep s.yaml --size 16,24 --format csr,sell:height=8,bits=32");
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_THAT(run.out, Not(HasSubstr("Launch it")));
  EXPECT_THAT(read("results.csv"), StartsWith("format,size,"));
  const nlohmann::json points = json("results.json")["points"];
  ASSERT_THAT(points, SizeIs(4));
  EXPECT_EQ(points[0]["result"]["format"], "csr");
  EXPECT_EQ(points[3]["result"]["equations"], 24 * 24 * 24);
  EXPECT_THAT(points[3]["result"]["format"], HasSubstr("height=8"));

  for (const auto& [flag, cause] : {std::pair("--ranks 1,two", "--ranks is 'two'"),
                                    std::pair("--ranks auto,2", "auto beside numbers"),
                                    std::pair("--size 16,16", "lists '16' twice"),
                                    std::pair("--size 16,", "--size needs a value")}) {
    const Finished refused = shell(fmt::format("xhpcg sweep s.yaml {}", flag));
    EXPECT_EQ(refused.status, 2) << flag;
    EXPECT_THAT(refused.errors, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace strata
