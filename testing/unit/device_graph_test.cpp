// These algorithms serve a GPU, but any device can run them.
#include "strata/sparse/frontier.hpp"
#include "strata/sparse/segments.hpp"
#include "strata/sparse/transpose.hpp"
#include "testing/unit/host_matrix.hpp"

namespace strata {
namespace {

/// Calls `visit(a, b)` for both directions of each entry off the diagonal.
template <class Visit>
void for_each_edge(const RealRows& rows, const Visit& visit) {
  for (Index row = 0; row < std::ssize(rows); ++row) {
    for (const auto& [column, value] : rows[row]) {
      if (column == row) continue;
      visit(row, column);
      visit(column, row);
    }
  }
}

/// A random band in colours, cut into small segments.
struct SegmentedBand {
  RealRows rows;
  Pattern pattern;
  Layout layout;
  SegmentGraph graph;

  SegmentedBand(Index band, int seed)
      : rows(random_rows({.size = 40000, .band = band, .longest = 8}, seed)),
        pattern(pattern_of(rows)) {
    const auto multicolor = Orderings::choose("multicolor");
    layout = lay_out(multicolor->order({.matrix = pattern, .coarse_rows = {}, .grid = {}},
                                       multicolor.parameters()),
                     pattern.rows());
    graph = cut_into_segments(layout.group_starts, 1);
  }

  void expect_sound(const std::vector<Segment>& list, Direction direction) const {
    std::vector<Index> place_of_block(layout.blocks(), no_row);
    for (Index place = 0; place < std::ssize(list); ++place) {
      EXPECT_LE(list[place].need, place) << "the segment would wait for ever";
      for (Index block = list[place].first_block; block < list[place].end_block; ++block) {
        EXPECT_EQ(std::exchange(place_of_block.at(block), place), no_row);
      }
    }
    ASSERT_EQ(std::ranges::count(place_of_block, no_row), 0);
    const std::vector<Index> position = layout.position.to_host();
    const auto place_of = [&](Index row) { return place_of_block[position[row] / block_rows]; };
    int races = 0;
    for_each_edge(rows, [&](Index first, Index second) {
      if ((position[first] < position[second]) != (direction == Direction::forward)) return;
      races += place_of(first) < list[place_of(second)].need ? 0 : 1;
    });
    EXPECT_EQ(races, 0);
  }
};

TEST(Segments, EverySegmentWaitsForItsNeighborsInEarlierGroups) {
  for (const Index band : {3, 700, 40000}) {
    SegmentedBand segmented(band, band);
    for (const bool knows_neighbors : {false, true}) {
      if (knows_neighbors) find_neighbors(segmented.graph, segmented.pattern, segmented.layout);
      for (const Direction direction : {Direction::forward, Direction::backward}) {
        for (const Index lag : {0, 4, INT32_MAX}) {
          segmented.expect_sound(order_segments(segmented.graph, direction, lag, 2), direction);
        }
      }
    }
  }
}

TEST(Segments, LaterGroupsFollowAtTheLag) {
  // In each of two groups of ten segments, a segment's last neighbour has its own number.
  SegmentGraph graph =
      cut_into_segments(std::array{0, 10 * Segment::chunks, 20 * Segment::chunks}, 1);
  for (Index segment = 0; segment < 20; ++segment) {
    graph.last_neighbor.push_back(segment < 10 ? -1 : segment - 10);
    graph.last_neighbor.push_back(segment < 10 ? segment + 10 : -1);
  }
  std::vector<Index> numbers;
  for (const Segment& segment : order_segments(graph, Direction::forward, 3, 3)) {
    numbers.push_back(segment.first_block / Segment::chunks);
  }
  EXPECT_THAT(numbers, testing::ElementsAre(0, 1, 2, 3, 10, 11, 12, 13, 4, 5, 6, 7, 14, 15, 16, 17,
                                            8, 9, 18, 19));
}

constexpr FrontierLimits unlimited{.free_rounds = INT32_MAX};

/// Returns the numbers that a serial pass gives. `rule` takes those of a row's earlier neighbours.
template <class Rule>
std::vector<Index> number_serially(const RealRows& rows, std::vector<Index> order,
                                   const Rule& rule) {
  std::vector<std::vector<Index>> neighbors(rows.size());
  for_each_edge(rows, [&](Index a, Index b) { neighbors[a].push_back(b); });
  for (Index row = 0; row < std::ssize(rows); ++row) order.push_back(row);
  std::vector<Index> numbers(rows.size(), no_row);
  for (const Index row : order) {
    if (numbers[row] != no_row) continue;
    std::vector<Index> earlier;
    for (const Index other : neighbors[row]) earlier.push_back(numbers[other]);
    numbers[row] = rule(earlier);
  }
  return numbers;
}

void expect_numbers(const std::optional<Coloring>& found, const std::vector<Index>& expected) {
  if (!found) FAIL() << "the rounds were given up";
  EXPECT_EQ(found->of_row.to_host(), expected);
  EXPECT_EQ(found->count, std::ranges::max(expected) + 1);
}

void expect_serial_numbers(const RealRows& rows) {
  const Pattern pattern = pattern_of(rows);
  const std::vector<Index> coarse{40, 7, 8};
  expect_numbers(color_by_frontiers(
                     {.matrix = pattern, .coarse_rows = {"coarse", coarse}, .grid = {}}, unlimited),
                 number_serially(rows, coarse, [](const std::vector<Index>& earlier) {
                   Index color = 0;
                   while (std::ranges::count(earlier, color) > 0) ++color;
                   return color;
                 }));
  expect_numbers(level_by_frontiers(pattern, unlimited),
                 number_serially(rows, {}, [](const std::vector<Index>& earlier) {
                   return earlier.empty() ? 0 : std::ranges::max(earlier) + 1;
                 }));
}

TEST(Frontiers, GiveTheColorsAndLevelsOfASerialPass) {
  for (const Index band : {30, 6000}) {
    expect_serial_numbers(
        random_rows({.size = std::max(band, 500), .band = band, .longest = 200}, band));
  }
  // A full triangle needs more colours than one word has bits.
  RealRows triangle(150);
  for (Index row = 0; row < std::ssize(triangle); ++row) {
    for (Index column = 0; column <= row; ++column) triangle[row].emplace_back(column, 1);
  }
  expect_serial_numbers(triangle);
}

TEST(Frontiers, AreGivenUpOnAChainAndOnAHub) {
  RealRows chain(2000);
  RealRows star(2000);
  for (Index row = 1; row < std::ssize(chain); ++row) {
    chain[row].emplace_back(row - 1, 1);
    star[row].emplace_back(0, 1);
  }
  EXPECT_FALSE(level_by_frontiers(pattern_of(chain)));
  EXPECT_FALSE(level_by_frontiers(pattern_of(star)));
}

TEST(Transpose, IsThePlainOneWithSortedRows) {
  RealRows rows = random_rows({.size = 9000, .band = 9000, .longest = 5000}, 1);
  for (auto& row : rows) std::ranges::sort(row);
  // The second round turns the long row back from a long column.
  for (int round = 0; round < 2; ++round) {
    RealRows expected(rows.size());
    for (Index row = 0; row < std::ssize(rows); ++row) {
      for (const auto& [column, value] : rows[row]) expected[column].emplace_back(row, value);
    }
    const Pattern pattern = pattern_of(rows);
    Pattern transpose = transposed_pattern(pattern);
    EXPECT_EQ(fill_transpose(transpose, pattern, values_of(rows)).to_host(),
              values_of(expected).to_host());
    EXPECT_EQ(transpose.offsets.to_host(), pattern_of(expected).offsets.to_host());
    EXPECT_EQ(transpose.columns.to_host(), pattern_of(expected).columns.to_host());
    rows = expected;
  }
}

}  // namespace
}  // namespace strata
