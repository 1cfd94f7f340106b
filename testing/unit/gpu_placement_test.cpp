#include <unistd.h>

#include <fstream>

#include "strata/parallel/gpu_choice.hpp"
#include "strata/parallel/gpu_mpi.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

/// A node of two sockets, with the processors 0 to 7 and 8 to 15. Each has two of the four GPUs.
class RanksGpuChoice : public testing::Test {
 public:
  RanksGpuChoice() {
    for (int number = 0; number < 4; ++number) {
      const auto folder = root / fmt::format("sys/bus/pci/devices/0000:c{}:00.0", number);
      std::filesystem::create_directories(folder);
      std::ofstream(folder / "local_cpulist") << (number < 2 ? "0-7\n" : "8-15\n");
      // CUDA writes the address in capitals.
      gpus.push_back({.name = "",
                      .uuid = fmt::format("GPU {}", number),
                      .pci_address = fmt::format("0000:C{}:00.0", number)});
    }
  }
  ~RanksGpuChoice() override { std::filesystem::remove_all(root); }

  [[nodiscard]] int choice(std::span<const Gpu> visible, int processor) const {
    return choose_gpu(world(), visible, {processor}, root);
  }

  std::filesystem::path root =
      std::filesystem::temp_directory_path() / fmt::format("strata-sockets-{}", getpid());
  std::vector<Gpu> gpus;
  int rank = world().rank();
};

TEST_F(RanksGpuChoice, RanksThatAreDealtToTheSocketsInTurnGetNearGpus) {
  EXPECT_EQ(choice(gpus, 8 * (rank % 2)), 2 * (rank % 2) + rank / 2 % 2);
  EXPECT_EQ(choice(gpus, 8 - 8 * (rank % 2)), 2 - 2 * (rank % 2) + rank / 2 % 2);
}

TEST_F(RanksGpuChoice, AFarGpuIsBetterThanASharedOne) {
  EXPECT_EQ(choice(gpus, 8), (rank + 2) % 4);
}

TEST_F(RanksGpuChoice, ARankThatIsNearNoneLeavesTheOthersTheirs) {
  const int chosen = choice(std::span(gpus).subspan(1, 2), rank == 0 ? 99 : 0);
  if (world().size() == 2) {
    EXPECT_EQ(chosen, 1 - rank);
  }
  EXPECT_NEAR(world().sum(chosen), world().size() / 2.0, 0.5);
}

TEST_F(RanksGpuChoice, WithoutAddressesTheRanksThatSeeGpusTakeThemInTurn) {
  for (Gpu& gpu : gpus) gpu.pci_address.clear();
  EXPECT_EQ(choice(std::span(gpus).first(3), 8), rank % 3);
  EXPECT_EQ(choice(std::span(gpus).first(rank % 2 == 1 ? 2 : 0), 8),
            rank % 2 == 1 ? rank / 2 % 2 : 0);
}

TEST_F(RanksGpuChoice, ARankThatSeesOneGpuKeepsItToItself) {
  const bool confined = rank == world().size() - 1;
  const int chosen = choice(std::span(gpus).first(confined ? 1 : 4), 0);
  EXPECT_EQ(chosen, confined ? 0 : (rank + 1) % 4);
}

TEST(GpuMessages, AreDirectOnlyIfNothingSpeaksAgainstIt) {
  using testing::HasSubstr;
  const auto obstacle = [](GpuApi api, std::vector<std::string> libraries) {
    return obstacle_to_direct_messages(
        api, {.library_supports = true, .loaded_libraries = std::move(libraries)});
  };
  const std::string open_mpi = "libopen-pal.so.40";
  EXPECT_EQ(obstacle(GpuApi::cuda, {open_mpi}), "");
  EXPECT_EQ(obstacle(GpuApi::sycl, {"libmpich.so.12", "libucp.so.0"}), "");
  EXPECT_EQ(obstacle(GpuApi::cuda, {open_mpi, "libucp.so.0", "libuct_cuda.so.0"}), "");
  EXPECT_EQ(obstacle(GpuApi::hip, {open_mpi, "libucp.so.0", "libuct_rocm.so.0"}), "");
  EXPECT_THAT(obstacle(GpuApi::cuda, {open_mpi, "libucp.so.0"}), HasSubstr("UCX"));
  EXPECT_THAT(obstacle(GpuApi::hip, {open_mpi, "libucp.so.0", "libuct_cuda.so.0"}),
              HasSubstr("UCX"));
  EXPECT_THAT(obstacle_to_direct_messages(GpuApi::cuda, {}), HasSubstr("no support"));
  EXPECT_THAT(
      obstacle_to_direct_messages(
          GpuApi::hip, {.library_supports = true, .loaded_libraries = {}, .gpus_hidden = true}),
      HasSubstr("cannot see each other"));
}

TEST(RanksGpuMessages, TheInnermostChoiceHolds) {
  const MessagePath staged(world(), GpuMpi::staged);
  {
    const MessagePath direct(world(), GpuMpi::direct);
    EXPECT_EQ(MessagePath::is_direct(), device::is_gpu());
    EXPECT_EQ(direct.name(), device::is_gpu() ? "direct" : "");
  }
  EXPECT_FALSE(MessagePath::is_direct());
}

}  // namespace
}  // namespace strata
