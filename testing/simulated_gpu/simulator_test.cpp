// The simulated device must catch each mistake that it is there for.
#include <gtest/gtest.h>

#include "testing/simulated_gpu/strata/core/vendor/cuda.hpp"

namespace {

template <class Space>
int* allocate() {
  return static_cast<int*>(Kokkos::kokkos_malloc<Space>("test", 64 * sizeof(int)));
}

void fill(int* to, int count) {
  Kokkos::parallel_for("fill", Kokkos::Indices({}, 0, count), [=](std::int64_t i) { to[i] = 7; });
}

void wait() { Kokkos::Cuda::fence("test"); }

TEST(SimulatedGpu, KernelsRunOnlyOnceTheHostWaits) {
  int* const pinned = allocate<Kokkos::SharedHostPinnedSpace>();
  fill(pinned, 64);
  EXPECT_EQ(pinned[63], -1);
  wait();
  EXPECT_EQ(pinned[63], 7);
}

TEST(SimulatedGpu, EachSideIsKeptFromTheOthersMemory) {
  EXPECT_DEATH(*static_cast<volatile int*>(allocate<Kokkos::Cuda::memory_space>()) = 1, "");
  EXPECT_DEATH((fill(allocate<Kokkos::HostSpace>(), 1), wait()), "");
}

TEST(SimulatedGpu, AWriteBeyondTheEndIsFound) {
  int* const memory = allocate<Kokkos::Cuda::memory_space>();
  EXPECT_DEATH((fill(memory, 65), Kokkos::kokkos_free<Kokkos::Cuda::memory_space>(memory)),
               "outside");
}

TEST(SimulatedGpu, AShuffleNeedsTheWholeWarp) {
  const auto shuffle = [](std::int64_t /*lane*/) { strata::vendor::from_later_lane(1, 1); };
  EXPECT_DEATH(simulated::warp().run(31, shuffle), "only some lanes");
}

TEST(SimulatedGpu, ThreadsSeeEachOtherOnlyAfterABarrier) {
  const auto stale_reads = [](bool meet) {
    int stale = 0;
    simulated::run_team(0, 2, [&](const simulated::Member& member) {
      member.shared[member.rank] = 1;
      if (meet) member.team_barrier();
      stale += member.shared[1 - member.rank] == 0 ? 1 : 0;
    });
    return stale;
  };
  EXPECT_EQ(stale_reads(true), 0);
  EXPECT_EQ(stale_reads(false), 1);
  const auto diverge = [](const simulated::Member& member) {
    if (member.rank == 0) member.team_barrier();
  };
  EXPECT_DEATH(simulated::run_team(0, 2, diverge), "only some threads");
}

}  // namespace
