#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/array.hpp"

namespace strata {

/// How a kernel's work items take the rows of their blocks.
enum class RowOrder : std::uint8_t { at_once, ascending, descending };
enum class Direction : std::uint8_t { forward, backward };

/// Which blocks of rows a kernel visits, and when. Stages follow one another. A CPU thread takes
/// its task's blocks in turn; a GPU takes a whole stage at once.
struct Schedule {
  struct Stage {
    /// Where each task starts in the list of blocks, and the end of the last.
    std::vector<Index> task_starts;
  };
  std::vector<Stage> stages;
  /// The list of blocks; empty when entry i would be block i.
  Array<Index> blocks;
  RowOrder row_order = RowOrder::at_once;

  [[nodiscard]] Count rows() const;
};

/// Blocks 0 to `blocks` - 1, for kernels without dependencies.
Schedule in_order(Index blocks, int tasks);
/// The given blocks, likewise, on all threads.
Schedule in_order(const std::vector<Index>& blocks);

/// All blocks, taking a share of each range in turn, `rounds` times. For ranges that are
/// interleaved in the original order of rows, this finds a vector's entries still in cache, and
/// gives a thread the same rows as in a sweep.
std::vector<Index> interleaved(std::span<const Index> range_starts, Count rounds);

/// A sweep that finishes each group before the next.
Schedule group_by_group(std::span<const Index> group_starts, Direction direction, bool independent);

/// A sweep in which each task takes whole chains of groups, stage by stage.
Schedule chain_by_chain(std::span<const Index> group_starts, std::span<const Index> chain_starts,
                        std::span<const Index> stage_starts, Direction direction, int tasks);

/// A sweep over independent groups with the same result as `group_by_group`, in which each group
/// trails the one before it by one slab, so that the vector is read from memory once and not once
/// per group. `slab_of_block` ascends within a group, and neighbours are at most one slab apart.
Schedule wavefront(std::span<const Index> group_starts, Direction direction,
                   std::span<const Index> slab_of_block, int tasks);

}  // namespace strata
