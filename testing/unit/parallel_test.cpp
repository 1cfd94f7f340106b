#include <unistd.h>

#include <fstream>

#include "benchmark/rank_times.hpp"
#include "strata/parallel/memory_check.hpp"
#include "strata/parallel/placement.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

std::string share(int part, int parts) {
  const std::vector<Processors> cores{{0, 4}, {1, 5}, {2, 6}, {3, 7}};
  return describe(united(share_of(cores, part, parts)));
}

TEST(Cores, AreSharedWholeWhileThereAreEnough) {
  EXPECT_EQ(share(0, 1), "0-7");
  EXPECT_EQ(share(1, 2), "2-3,6-7");
  EXPECT_EQ(share(3, 4), "3,7");
  EXPECT_EQ(share(1, 8), "4");
  EXPECT_EQ(share(15, 16), "7");
}

/// Checks what all ranks throw after the last one has thrown `error`.
template <class Expected, class Thrown>
void expect_to_arrive_as(const Thrown& error, const std::string& text) {
  try {
    world().fail_together([&] {
      if (world().rank() == world().size() - 1) throw Thrown(error);
      // A milder error on a lower rank must not hide it.
      if (world().is_root()) throw Unsolvable("singular");
    });
    ADD_FAILURE() << "nothing was thrown for " << text;
  } catch (const Error& arrived) {
    EXPECT_EQ(typeid(arrived), typeid(Expected)) << text;
    EXPECT_THAT(arrived.what(), testing::HasSubstr(text));
  }
}

TEST(RanksCommunicator, AnErrorReachesAllRanksWithItsKind) {
  expect_to_arrive_as<Unsolvable>(Unsolvable("singular"), "singular");
  expect_to_arrive_as<ResourceError>(LocalShortage("too large"), "too large");
  expect_to_arrive_as<ResourceError>(std::bad_alloc(), "out of host memory");
  expect_to_arrive_as<InputError>(InputError("a typo"), "a typo");
  expect_to_arrive_as<InternalError>(std::logic_error("a bug"),
                                     fmt::format("a bug (on rank {})", world().size() - 1));
}

TEST(RanksRoom, ANodesRanksShareItsMemory) {
  const double most = 0.7 * world().min(device::memory().free_bytes);
  const bool alone = world().size() == 1;
  EXPECT_EQ(has_room(world(), Memory::device, most), alone);
  EXPECT_TRUE(has_room(world(), Memory::device, most / world().size()));
  EXPECT_TRUE(find_shortage(world(), Memory::device, most / world().size(), 2 * world().size()));
  const MemoryShare share(world(), 1000);
  EXPECT_EQ(share.shortage(most).has_value(), !alone);
  EXPECT_NO_THROW(require_free_memory("this", most / world().size()));
}

TEST(RanksCommunicator, TheLowestFormAGroupOfTheirOwn) {
  const int count = (world().size() + 1) / 2;
  const std::optional<Communicator> some = world().lowest(count);
  EXPECT_EQ(some.has_value(), world().rank() < count);
  if (some) {
    EXPECT_EQ(some->sum(some->rank()), count * (count - 1) / 2);
  }
  world().sleep_until_all_arrive();
}

TEST(RanksTimes, TheRootLearnsWhoIsSlowest) {
  RankTimes own{.compute_seconds = world().rank() == world().size() / 2 ? 9.0 : 1.0};
  const std::vector<RankTimes> all = own.of_all(world());
  ASSERT_EQ(std::ssize(all), world().is_root() ? world().size() : 0);
  if (!world().is_root()) return;
  EXPECT_EQ(slowest(all).front().rank, world().size() / 2);
  EXPECT_EQ(slowest(all).front().host(), host_name());
  EXPECT_EQ(median_compute_seconds(all), world().size() == 1 ? 9 : 1);
}

/// A node of 64 GB with 60 free, as its kernel's files describe it.
Capacity memory_with(std::map<std::string, std::string> files) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / fmt::format("strata-node-{}", getpid());
  files["proc/meminfo"] = "MemTotal:   62500000 kB\nMemFree: 1 kB\nMemAvailable:   58593750 kB\n";
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const Capacity capacity = host_memory(root);
  fs::remove_all(root);
  return capacity;
}

TEST(HostMemory, IsBoundByTheTightestCgroupAbove) {
  using testing::FieldsAre;
  EXPECT_THAT(memory_with({}), FieldsAre(64e9, 60e9, 0));
  EXPECT_THAT(memory_with({{"proc/self/cgroup", "0::/slurm/job_7/task_0\n"},
                           {"sys/fs/cgroup/slurm/memory.max", "50000000000\n"},
                           {"sys/fs/cgroup/slurm/job_7/memory.max", "8000000000\n"},
                           {"sys/fs/cgroup/slurm/job_7/memory.current", "5000000000\n"},
                           {"sys/fs/cgroup/slurm/job_7/memory.stat",
                            "anon 5\ninactive_file 3000000000\nactive_file 1000000000\n"},
                           {"sys/fs/cgroup/slurm/job_7/task_0/memory.max", "max\n"}}),
              FieldsAre(64e9, 7e9, 8e9));
  // A container sees its own group at the top, under the host's name for it.
  EXPECT_THAT(memory_with({{"proc/self/cgroup", "5:cpu,cpuacct:/x\n4:memory:/docker/a:b\n"},
                           {"sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000000\n"},
                           {"sys/fs/cgroup/memory/memory.usage_in_bytes", "500000000\n"}}),
              FieldsAre(64e9, 1.5e9, 2e9));
  EXPECT_THAT(
      memory_with({{"proc/self/cgroup", "4:memory:/\n"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}}),
      FieldsAre(64e9, 60e9, 0));
}

}  // namespace
}  // namespace strata
