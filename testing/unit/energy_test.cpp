#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <fstream>
#include <random>

#include "benchmark/energy/energy_meter.hpp"
#include "strata/core/device.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

namespace fs = std::filesystem;
using enum EnergyDomain;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

/// A counter that gives these readings, one after another.
EnergyCounter counter_with(std::vector<std::optional<double>> readings, EnergyDomain domain = cpu,
                           double range = 0) {
  const auto next = std::make_shared<std::size_t>(0);
  return {.domain = domain,
          .read = [readings = std::move(readings), next] { return readings.at((*next)++); },
          .range = range};
}

std::optional<double> tally_of(const std::vector<std::optional<double>>& readings, double range) {
  EnergyTally tally(counter_with(readings, cpu, range));
  for (std::size_t k = 1; k < readings.size(); ++k) tally.update();
  return tally.joules();
}

Energy energy_of(std::vector<EnergyCounter> counters) {
  EnergyMeter meter(std::move(counters));
  meter.start();
  return meter.stop(world());
}

TEST(EnergyTally, AddsUpAnyStepsShorterThanAWrap) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
  for (int trial = 0; trial < 200; ++trial) {
    const auto range = static_cast<double>(2 + random() % 1000);
    std::uniform_int_distribution<int> step(1, static_cast<int>(range) - 1);
    const double start = step(random);
    double used = 0;
    std::vector<std::optional<double>> readings{start};
    for (int k = 0; k <= trial; ++k) {
      used += step(random);
      readings.emplace_back(std::fmod(start + used, range));
    }
    EXPECT_EQ(tally_of(readings, range), used);
  }
}

TEST(EnergyTally, GivesNothingRatherThanAGuess) {
  constexpr std::nullopt_t unreadable = std::nullopt;
  EXPECT_EQ(tally_of({5, unreadable, 9}, 0), 4);
  EXPECT_EQ(tally_of({unreadable, 5, 9}, 0), std::nullopt);
  EXPECT_EQ(tally_of({5, 9, unreadable}, 0), std::nullopt);
  EXPECT_EQ(tally_of({5, 5}, 100), std::nullopt) << "it stood still";
  EXPECT_EQ(tally_of({50, 2, 90}, 0), std::nullopt) << "it was reset";
}

TEST(EnergyMeter, SeesEveryWrapBetweenStartAndStop) {
  std::atomic<int> readings = 0;
  const auto read = [&] {
    const int before = readings++;
    readings.notify_all();
    return std::optional<double>(before * 70 % 100);
  };
  EnergyMeter meter({{.domain = cpu, .read = read, .range = 100}}, std::chrono::milliseconds(1));
  meter.start();
  for (int seen = 0; (seen = readings) < 10;) readings.wait(seen);
  const Energy energy = meter.stop(world());
  EXPECT_EQ(energy.joules(), 70 * (readings - 1));
}

TEST(RanksEnergy, IsSummedOverTheRanksAndSaysWhetherItHasTheWork) {
  const EnergyDomain working = device::is_gpu() ? gpu : cpu;
  const double ranks = world().size();
  const Energy both = energy_of({counter_with({1, 4}, working), counter_with({0, 2}, memory)});
  EXPECT_EQ(both.joules(), 5 * ranks);
  EXPECT_TRUE(both.includes_the_work);

  // Only the last rank's counter fails, but a sum without it would be too low.
  const bool is_last = world().rank() == world().size() - 1;
  const Energy partial =
      energy_of({counter_with({1, is_last ? 1 : 4}, working), counter_with({0, 2}, memory)});
  EXPECT_THAT(partial.domains, ElementsAre(FieldsAre(memory, 2 * ranks)));
  EXPECT_FALSE(partial.includes_the_work);
  EXPECT_EQ(energy_of({}).joules(), std::nullopt);
}

/// The files in which a node's kernel shows its counters.
class SystemCounters : public testing::Test {
 public:
  ~SystemCounters() override { fs::remove_all(root_); }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text << '\n';
  }

  void write_zone(const std::string& zone, const std::string& name, Count joules) const {
    const std::string folder = "sys/class/powercap/" + zone;
    write(folder + "/name", name);
    write(folder + "/energy_uj", std::to_string(joules % 1000 * 1'000'000));
    write(folder + "/max_energy_range_uj", "1000000000");
  }

  /// `show` writes the counters as they are after 0 s, and then after 1 s.
  [[nodiscard]] Energy measure(const std::function<void(Count)>& show) const {
    show(0);
    EnergyMeter meter(system_counters(root_), std::chrono::hours(1));
    meter.start();
    show(1);
    return meter.stop(world());
  }

  [[nodiscard]] const fs::path& root() const { return root_; }

 private:
  fs::path root_ = fs::temp_directory_path() / fmt::format("strata-counters-{}", getpid());
};

TEST_F(SystemCounters, CountEachPackageOnceAcrossAWrap) {
  const Energy energy = measure([&](Count time) {
    write("sys/class/powercap/intel-rapl/enabled", "1");
    write_zone("intel-rapl:0", "package-0", 950 + 200 * time);
    write_zone("intel-rapl-mmio:0", "package-0", 950 + 200 * time);
    write_zone("intel-rapl:0:0", "core", 150 * time);
    write_zone("intel-rapl:0:1", "dram", 30 * time);
    write_zone("intel-rapl:1", "package-1", 100 * time);
    write_zone("intel-rapl:2", "psys", 500 * time);
  });
  EXPECT_THAT(energy.domains,
              ElementsAre(FieldsAre(cpu, DoubleEq(300)), FieldsAre(memory, DoubleEq(30))));
  EXPECT_THAT(energy.joules(), testing::Optional(DoubleEq(330)));
}

TEST_F(SystemCounters, OfACrayReplaceRaplAndTheNodeIncludesItsParts) {
  const Energy energy = measure([&](Count time) {
    write_zone("intel-rapl:0", "package-0", 222 * time);
    for (const auto& [name, watts] : std::map<std::string, Count>{{"energy", 2000},
                                                                  {"cpu_energy", 250},
                                                                  {"accel0_energy", 700},
                                                                  {"accel1_energy", 600}}) {
      write("sys/cray/pm_counters/" + name,
            fmt::format("{} J 1773480413089000 us", 123'456'789 + watts * time));
    }
  });
  EXPECT_THAT(energy.domains,
              ElementsAre(FieldsAre(node, 2000), FieldsAre(cpu, 250), FieldsAre(gpu, 1300)));
  EXPECT_EQ(energy.joules(), 2000);
}

TEST_F(SystemCounters, GiveNothingUnlessEveryPackageCanBeRead) {
  EXPECT_THAT(measure([](Count /*time*/) {}).domains, IsEmpty());
  const Energy energy = measure([&](Count time) {
    write_zone("intel-rapl:0", "package-0", 200 * time);
    write("sys/class/powercap/intel-rapl:1/name", "package-1");
  });
  EXPECT_THAT(energy.domains, IsEmpty());
}

TEST_F(SystemCounters, OfAmdNeedTheDriverAndCountAPartitionedGpuOnce) {
  void* const library = dlopen(MANAGEMENT_LIBRARIES, RTLD_NOW);
  ASSERT_NE(library, nullptr);
  EXPECT_THAT(amd_counters(root()), IsEmpty());
  write("sys/module/amdgpu/version", "6.8");
  EXPECT_THAT(energy_of(amd_counters(root())).domains, ElementsAre(FieldsAre(gpu, DoubleEq(3))));
  dlclose(library);
}

}  // namespace
}  // namespace strata
