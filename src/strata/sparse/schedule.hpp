#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "strata/core/array.hpp"
#include "strata/core/pipeline_state.hpp"

namespace strata {

/// The order in which a kernel takes the rows of a stage: all at once, or one by one on one thread.
enum class RowOrder : std::uint8_t { parallel, ascending, descending };
enum class Direction : std::uint8_t { forward, backward };

/// A run of consecutive blocks of one group, in the list of a GPU's wavefront (see segments.hpp).
struct alignas(16) Segment {
  /// A segment is cut into this many chunks, the last of which may be empty.
  static constexpr Index chunks = 16;
  Index first_block;
  Index end_block;
  /// The segment may start once this many segments at the head of the list are finished.
  Index need;
  bool likely_to_wait;
};

struct SegmentList {
  SegmentList() = default;
  SegmentList(const std::vector<Segment>& list, Index blocks_of_chunk)
      : segments("wavefront segments", list),
        chunk_blocks(blocks_of_chunk),
        progress(segments.size()) {}

  Array<Segment> segments;
  Index chunk_blocks = 0;
  /// Each segment has a counter of its finished chunks.
  mutable PipelineState progress;
};

/// A plan that says which blocks of rows a kernel visits, when, and on which thread. It is a list
/// of blocks, cut into stages and tasks.
///
/// A stage is the work between two barriers: it starts only when the stage before it has ended. A
/// task is the share of a stage that one CPU thread takes, block by block in the order of the list.
/// A GPU ignores the tasks, and takes all blocks of a stage at once.
struct Schedule {
  struct Stage {
    /// Task t takes the entries of the list from `task_starts[t]` up to `task_starts[t + 1]`.
    std::vector<Index> task_starts;
  };
  std::vector<Stage> stages;
  /// `blocks` is the list. It is left empty if entry i is simply block i.
  Array<Index> blocks;
  RowOrder row_order = RowOrder::parallel;
  /// If there are segments, they give the order in which a GPU sweeps the one stage.
  SegmentList segments{};  // NOLINT(readability-redundant-member-init): optional

  [[nodiscard]] Count rows() const;
};

/// A range of portions, from `first` up to `end`. A portion is one sixty-fourth of every task of a
/// schedule. A kernel without dependencies can run a few portions at a time, so that its caller can
/// poll MPI in between.
struct Portion {
  static constexpr int whole = 64;
  int first = 0;
  int end = whole;

  /// Returns the entry of the list at which portion number `at` of a task starts.
  STRATA_ANYWHERE static Index start(Index task_begin, Index task_end, int at) {
    return task_begin + static_cast<Index>(Count{task_end - task_begin} * at / whole);
  }
};

/// Returns, for each block, the number of the portion in which the schedule visits it. The schedule
/// must have one stage, and visit all blocks.
Array<std::uint8_t> portions_of_blocks(const Schedule& schedule);

/// Returns a stage that divides the entries of the list from `begin` up to `end` evenly among the
/// tasks.
Schedule::Stage even_tasks(Index begin, Index end, int tasks);
/// Returns a stage that divides these entries among all threads, or gives them to one thread if
/// they are too few to be worth a barrier.
Schedule::Stage sweep_stage(Index begin, Index end);

/// Returns a schedule of one stage that visits the blocks from 0 up to `blocks`. It suits kernels
/// without dependencies.
Schedule in_order(Index blocks, int tasks);
/// Returns a schedule of one stage that divides the given list of blocks among all threads.
Schedule in_order(const std::vector<Index>& blocks);

/// Lists all blocks in `rounds` rounds, each of which takes the next share of every range. The
/// ranges are meant to be interleaved in the original order of rows, as colours are. A product that
/// follows the list then finds the entries of x still in cache, and each thread gets roughly the
/// same rows as in a sweep.
std::vector<Index> interleaved(std::span<const Index> range_starts, Count rounds);

/// Returns a sweep with one stage for each group, so that each group ends before the next starts.
Schedule group_by_group(std::span<const Index> group_starts, Direction direction, bool independent);

/// Returns a sweep with one stage for each stage of the ordering. Each task takes whole chains.
Schedule chain_by_chain(std::span<const Index> group_starts, std::span<const Index> chain_starts,
                        std::span<const Index> stage_starts, Direction direction, int tasks);

}  // namespace strata
