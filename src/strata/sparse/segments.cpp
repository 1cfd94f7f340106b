#include "strata/sparse/segments.hpp"

#include <algorithm>
#include <numeric>

#include "strata/sparse/traverse.hpp"

namespace strata {
namespace {

struct SegmentOfBlock {
  Index segment;
  Index group;
};

/// Most rows of a segment find the same neighbours, and reading is far cheaper than an atomic
/// update.
KOKKOS_FORCEINLINE_FUNCTION void raise(Index* value, Index least) {
  if (Kokkos::atomic_load(value) < least) Kokkos::atomic_max(value, least);
}

/// Keeps track of the segments that are in the list, and of what the others wait for.
class SegmentPlacer {
 public:
  SegmentPlacer(const SegmentGraph& graph, Direction direction)
      : graph_(&graph),
        turns_(graph.group_starts.size() - 1),
        next_(graph.group_starts),
        place_(graph.block_starts.size() - 1, unplaced) {
    std::iota(turns_.begin(), turns_.end(), 0);
    if (direction == Direction::backward) std::ranges::reverse(turns_);
  }

  /// Returns the number of the segment that goes next, and how many segments of the list it needs.
  /// That is the latest group's next segment whose neighbours are `lag` places behind. If there is
  /// none, it is the segment that is nearest to that.
  [[nodiscard]] std::pair<Index, Index> place_next(Index lag) {
    while (is_exhausted(turns_[first_turn_])) {
      ++first_turn_;
      exhausted_up_to_ = placed_;
    }
    Index best_group = 0;
    Index best_need = INT32_MAX;
    const std::size_t end = graph_->last_neighbor.empty() ? first_turn_ + 1 : turns_.size();
    for (std::size_t turn = first_turn_; turn < end; ++turn) {
      if (is_exhausted(turns_[turn])) continue;
      const Index need = need_of_next(turn);
      if (need >= best_need && need > placed_ - lag) continue;
      best_group = turns_[turn];
      best_need = need;
    }
    place_[next_[best_group]] = placed_++;
    return {next_[best_group]++, best_need};
  }

 private:
  static constexpr Index unplaced = INT32_MAX - 1;

  [[nodiscard]] bool is_exhausted(Index group) const {
    return next_[group] == graph_->group_starts[group + 1];
  }

  /// Returns INT32_MAX if a neighbour in an earlier group is not in the list yet.
  [[nodiscard]] Index need_of_next(std::size_t turn) const {
    if (graph_->last_neighbor.empty()) return exhausted_up_to_;
    const Index* const last = &graph_->last_neighbor[next_[turns_[turn]] * turns_.size()];
    Index need = 0;
    for (const Index group : std::span(turns_).first(turn)) {
      if (last[group] >= 0) need = std::max(need, place_[last[group]] + 1);
    }
    return need;
  }

  const SegmentGraph* graph_;
  /// `turns_` lists the groups in the order of the sweep.
  std::vector<Index> turns_;
  /// `next_[group]` is the group's first segment that is not in the list.
  std::vector<Index> next_;
  std::vector<Index> place_;
  Index placed_ = 0;
  /// All groups before this turn are wholly in the first `exhausted_up_to_` places of the list.
  std::size_t first_turn_ = 0;
  Index exhausted_up_to_ = 0;
};

}  // namespace

SegmentGraph cut_into_segments(std::span<const Index> group_starts, Index chunk_blocks) {
  SegmentGraph graph{.block_starts = {}, .group_starts = {0}, .last_neighbor = {}};
  for (std::size_t group = 0; group + 1 < group_starts.size(); ++group) {
    for (Index block = group_starts[group]; block < group_starts[group + 1];
         block += Segment::chunks * chunk_blocks) {
      graph.block_starts.push_back(block);
    }
    graph.group_starts.push_back(static_cast<Index>(graph.block_starts.size()));
  }
  graph.block_starts.push_back(group_starts.back());
  return graph;
}

void find_neighbors(SegmentGraph& graph, const Pattern& matrix, const Layout& layout) {
  const Index groups = layout.groups();
  const Index segments = graph.group_starts.back();
  const Array<Index> block_starts("segment starts", graph.block_starts);
  const Array<Index> group_starts("group starts", graph.group_starts);
  Array<SegmentOfBlock> segments_of_blocks("segments of blocks", layout.blocks());
  const Index* const block_start = block_starts.data();
  const Index* const group_start = group_starts.data();
  SegmentOfBlock* const segment_of = segments_of_blocks.data();
  for_each_index(
      "find segments of blocks", layout.blocks(), KOKKOS_LAMBDA(Count block) {
        const Index segment =
            last_not_above(segments, block, [&](Index t) { return block_start[t]; });
        segment_of[block] = {
            .segment = segment,
            .group = last_not_above(groups, segment, [&](Index g) { return group_start[g]; })};
      });

  Array<Index> found("last neighbouring segments",
                     std::vector<Index>(Count{segments} * groups, -1));
  Index* const last = found.data();
  const Count* const offsets = matrix.offsets.data();
  const Index* const columns = matrix.columns.data();
  const Index* const position = layout.position.data();
  const Index* const original = layout.original.data();
  const Index rows = matrix.rows();
  for_each_row(
      "find neighbouring segments", layout.matrix_schedule, KOKKOS_LAMBDA(Index at) {
        const Index row = original[at];
        if (row == no_row) return;
        const SegmentOfBlock own = segment_of[at / block_rows];
        Index latest = own.segment;
        const Count end = offsets[row + 1];
        for (Count entry = offsets[row]; entry < end; ++entry) {
          if (columns[entry] >= rows) continue;
          const SegmentOfBlock other = segment_of[position[columns[entry]] / block_rows];
          if (other.segment == latest) continue;
          latest = other.segment;
          raise(last + Count{own.segment} * groups + other.group, other.segment);
          // The pattern need not be symmetric, so the other segment may not know of this one.
          raise(last + Count{other.segment} * groups + own.group, own.segment);
        }
      });
  graph.last_neighbor = found.to_host();
}

std::vector<Segment> order_segments(const SegmentGraph& graph, Direction direction, Index lag,
                                    Index in_flight) {
  SegmentPlacer placer(graph, direction);
  std::vector<Segment> list;
  for (Index place = 0; place < graph.group_starts.back(); ++place) {
    const auto [segment, need] = placer.place_next(lag);
    list.push_back({.first_block = graph.block_starts[segment],
                    .end_block = graph.block_starts[segment + 1],
                    .need = need,
                    .likely_to_wait = need > 0 && place - need < in_flight});
  }
  return list;
}

}  // namespace strata
