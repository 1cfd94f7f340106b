#include <algorithm>
#include <numeric>
#include <random>

#include "benchmark/stencil.hpp"
#include "strata/sparse/wavefront.hpp"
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

/// Blocks that refer to a few others nearby, which need not refer to them in turn.
struct RandomBlocks {
  BlockGraph graph{.group_starts = {0}, .first_rows = {}, .neighbors = {}};
  std::vector<Index> group;
  std::vector<std::pair<Index, Index>> edges;

  explicit RandomBlocks(std::mt19937& random) {
    const auto groups = static_cast<Index>(1 + random() % 8);
    const auto places = static_cast<Index>(1 + random() % 200);
    for (Index g = 0; g < groups; ++g) {
      for (Index place = 0; place < places; ++place) {
        if (!group.empty() && random() % 4 == 0) continue;
        group.push_back(g);
        graph.first_rows.push_back(100 * place + g);
      }
      graph.group_starts.push_back(static_cast<Index>(group.size()));
    }
    graph.neighbors = {"neighbours", std::ssize(group) * groups, Memory::host};
    std::ranges::fill(graph.neighbors.on_host(), Interval{.first = INT32_MAX, .last = -1});
    for (Index a = 0; a < std::ssize(group); ++a) {
      for (Index b = 0; b < std::ssize(group); ++b) {
        const bool near = std::abs(graph.first_rows[a] - graph.first_rows[b]) < 150;
        if (group[a] == group[b] || !near || random() % 3 != 0) continue;
        edges.emplace_back(std::min(a, b), std::max(a, b));
        Interval& found = graph.neighbors.on_host()[a * groups + group[b]];
        found = {.first = std::min(found.first, b), .last = std::max(found.last, b)};
      }
    }
  }
};

TEST(Schedule, WavefrontKeepsEveryDependency) {
  int with_wedges = 0;
  for (int seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const RandomBlocks blocks(random);
    const auto tasks = static_cast<int>(1 + random() % 7);
    for (const Direction direction : {Direction::forward, Direction::backward}) {
      const std::optional<Schedule> schedule =
          wavefront(blocks.graph, direction, tasks, static_cast<Index>(1 + random() % 900));
      if (!schedule) continue;
      with_wedges += tasks > 1 && schedule->stages.size() > 1 ? 1 : 0;
      const std::vector<Visit> visits = visits_of(*schedule, blocks.group.size());
      const auto is_kept = [&](const std::pair<Index, Index>& edge) {
        return direction == Direction::forward
                   ? visits[edge.first].ends_before(visits[edge.second])
                   : visits[edge.second].ends_before(visits[edge.first]);
      };
      EXPECT_TRUE(std::ranges::all_of(blocks.edges, is_kept)) << "seed " << seed;
    }
  }
  EXPECT_GT(with_wedges, 80);
}

TEST(Schedule, PortionsOfBlocksAreThoseThatKernelsRun) {
  const Schedule schedule = in_order(1000, 3);
  const std::vector<std::uint8_t> portions = portions_of_blocks(schedule).to_host();
  const std::vector<Index>& starts = schedule.stages.front().task_starts;
  for (int task = 0; task < 3; ++task) {
    for (int portion = 0; portion < Portion::whole; ++portion) {
      const Index first = Portion::start(starts[task], starts[task + 1], portion);
      const Index end = Portion::start(starts[task], starts[task + 1], portion + 1);
      EXPECT_THAT(std::vector(portions.begin() + first, portions.begin() + end),
                  testing::Each(portion));
    }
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
  const Csr matrix = generate_stencil(world(), geometry);
  const auto order = [&](std::optional<Triple> grid) {
    const auto multicolor = Orderings::choose("multicolor");
    return multicolor->order({.matrix = matrix, .coarse_rows = {}, .grid = grid},
                             multicolor.parameters());
  };
  EXPECT_EQ(order(std::nullopt).rows.to_host(), order(geometry.box).rows.to_host());
}

TEST(Layout, RefusesNeighborsInTwoChainsOfAStage) {
  const Csr line = generate_stencil(world(), {.box = {2, 1, 1}});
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

TEST(Layout, RefusesAGroupThatIsOutOfRange) {
  const auto order = [](Index last) {
    return order_by_group({"groups", std::vector{1, 0, last}}, 2);
  };
  EXPECT_THAT(order(1).rows.to_host(), testing::ElementsAre(1, 0, 2));
  EXPECT_THROW(order(2), std::logic_error);
  EXPECT_THROW(order(-1), std::logic_error);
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
