// This file plans a GPU's wavefront: a whole sweep in one launch. wavefront.hpp says why a
// wavefront saves traffic, and why its result has the same bits as a sweep group by group.
//
// Each group is cut into segments, and all segments are put in one list. Teams of threads take the
// list in order, a chunk of a segment at a time (see traverse.hpp). A segment may start once the
// list is finished up to its last neighbour in an earlier group. The planner puts each segment a
// lag behind that neighbour. The lag is long enough that a team seldom has to wait, and short
// enough that it still finds x in cache.
#pragma once

#include "strata/sparse/layout.hpp"

namespace strata {

/// The segments of all groups, numbered in the order of their blocks.
struct SegmentGraph {
  /// Segment t takes the blocks from `block_starts[t]` up to `block_starts[t + 1]`.
  std::vector<Index> block_starts;
  /// Group g takes the segments from `group_starts[g]` up to `group_starts[g + 1]`.
  std::vector<Index> group_starts;
  /// `last_neighbor[segment * groups + group]` is the last segment of that group that has a
  /// neighbour of one of this segment's rows, or -1. If the list is empty, any two segments count
  /// as neighbours.
  std::vector<Index> last_neighbor;
};

/// Cuts each group into segments of `Segment::chunks` chunks. `group_starts` counts blocks.
SegmentGraph cut_into_segments(std::span<const Index> group_starts, Index chunk_blocks);

/// Fills in `last_neighbor`, with one pass over the pattern.
void find_neighbors(SegmentGraph& graph, const Pattern& matrix, const Layout& layout);

/// Lists the segments for a sweep, each group's in ascending order. Wherever it can, it keeps each
/// segment at least `lag` places behind its neighbours in earlier groups. A segment that follows
/// one of them by fewer than `in_flight` places is marked as likely to wait.
std::vector<Segment> order_segments(const SegmentGraph& graph, Direction direction, Index lag,
                                    Index in_flight);

}  // namespace strata
