#include <algorithm>
#include <numeric>
#include <random>

#include "benchmark/stencil.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

struct Visit {
  int stage = -1;
  int task = 0;
  Index entry = 0;

  [[nodiscard]] bool ends_before(const Visit& other) const {
    return stage < other.stage ||
           (stage == other.stage && task == other.task && entry < other.entry);
  }
};

std::vector<Visit> visits_of(const Schedule& schedule, std::size_t blocks) {
  const std::vector<Index> list = schedule.blocks.to_host();
  std::vector<Visit> visits(blocks);
  for (int stage = 0; stage < std::ssize(schedule.stages); ++stage) {
    const std::vector<Index>& starts = schedule.stages[stage].task_starts;
    for (int task = 0; task + 1 < std::ssize(starts); ++task) {
      for (Index entry = starts[task]; entry < starts[task + 1]; ++entry) {
        EXPECT_EQ(visits.at(list[entry]).stage, -1) << "visited twice";
        visits.at(list[entry]) = {.stage = stage, .task = task, .entry = entry};
      }
    }
  }
  EXPECT_EQ(schedule.rows(), blocks * block_rows);
  return visits;
}

struct Blocks {
  std::vector<Index> group_starts{0};
  std::vector<Index> group;
  std::vector<Index> slab;
};

Blocks random_blocks(std::mt19937& random) {
  Blocks blocks;
  const auto groups = static_cast<Index>(1 + random() % 8);
  const auto slabs = static_cast<Index>(1 + random() % 40);
  for (Index group = 0; group < groups; ++group) {
    for (Index slab = 0; slab < slabs; ++slab) {
      const std::size_t count = blocks.slab.empty() ? 1 : random() % 3;
      blocks.group.insert(blocks.group.end(), count, group);
      blocks.slab.insert(blocks.slab.end(), count, slab);
    }
    blocks.group_starts.push_back(static_cast<Index>(blocks.slab.size()));
  }
  return blocks;
}

int broken_dependencies(const Blocks& blocks, Direction direction, int tasks) {
  const std::vector<Visit> visits =
      visits_of(wavefront(blocks.group_starts, direction, blocks.slab, tasks), blocks.slab.size());
  int broken = 0;
  for (std::size_t a = 0; a < visits.size(); ++a) {
    for (std::size_t b = 0; b < visits.size(); ++b) {
      if (blocks.group[a] >= blocks.group[b] || std::abs(blocks.slab[a] - blocks.slab[b]) > 1) {
        continue;
      }
      const bool kept = direction == Direction::forward ? visits[a].ends_before(visits[b])
                                                        : visits[b].ends_before(visits[a]);
      broken += kept ? 0 : 1;
    }
  }
  return broken;
}

TEST(Schedule, WavefrontKeepsEveryDependency) {
  for (int seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Blocks blocks = random_blocks(random);
    const auto tasks = static_cast<int>(1 + random() % 7);
    EXPECT_EQ(broken_dependencies(blocks, Direction::forward, tasks), 0) << "seed " << seed;
    EXPECT_EQ(broken_dependencies(blocks, Direction::backward, tasks), 0) << "seed " << seed;
  }
}

TEST(Schedule, InterleavingVisitsEveryBlockOnce) {
  std::vector<Index> list = interleaved(std::vector<Index>{0, 1, 1, 700, 703, 5000}, 7);
  std::ranges::sort(list);
  std::vector<Index> all(5000);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(list, all);
}

TEST(Ordering, SortsByGroupAndKeepsOrderWithin) {
  for (const Index groups : {1, 8, 3000}) {
    std::mt19937 random(groups);
    std::vector<Index> group(20000);
    for (Index& g : group) g = static_cast<Index>(random() % groups);
    std::vector<Index> expected(group.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(expected, {}, [&](Index row) { return std::pair(group[row], row); });
    const Ordering ordering = order_by_group({"groups", group}, groups);
    EXPECT_EQ(ordering.rows.to_host(), expected);
    EXPECT_EQ(ordering.group_starts.at(1), std::ranges::count(group, 0));
  }
}

TEST(Ordering, MulticolorFindsTheSameColorsWithoutTheHint) {
  const Geometry geometry{.box = {6, 5, 7}};
  const Csr matrix = generate_stencil(geometry, 0);
  const auto order = [&](std::optional<Triple> grid) {
    const auto multicolor = Orderings::choose("multicolor");
    return multicolor->order({.matrix = matrix, .coarse_rows = {}, .grid = grid},
                             multicolor.parameters());
  };
  EXPECT_EQ(order(std::nullopt).rows.to_host(), order(geometry.box).rows.to_host());
}

TEST(Layout, RefusesNeighborsInTwoChainsOfAStage) {
  const Csr line = generate_stencil({.box = {2, 1, 1}}, 0);
  const auto split_with = [&](std::vector<Index> stage_starts) {
    split(line,
          lay_out(Ordering{.rows = {"rows", std::vector<Index>{0, 1}},
                           .group_starts = {0, 1, 2},
                           .chain_starts = {0, 1, 2},
                           .stage_starts = std::move(stage_starts)},
                  2),
          {});
  };
  EXPECT_NO_THROW(split_with({0, 1, 2}));
  EXPECT_THROW(split_with({0, 2}), std::logic_error);
}

TEST(Layout, RefusesAnOrderingThatIsNoPermutation) {
  for (const std::vector<Index>& rows :
       {std::vector<Index>{0, 1, 1}, {0, 1, 3}, {0, -5, 2}, {0, 1}}) {
    EXPECT_THAT([&] { lay_out(Ordering{.rows = {"rows", rows}, .group_starts = {0, 3}}, 3); },
                testing::Throws<std::logic_error>());
  }
}

}  // namespace
}  // namespace strata
