#include "sparse/schedule.hpp"

#include <algorithm>

#include "core/device.hpp"

namespace strata {
namespace {

Schedule::Stage even_tasks(Index begin, Index end, int tasks) {
  Schedule::Stage stage;
  for (int task = 0; task <= tasks; ++task) {
    stage.task_starts.push_back(begin + static_cast<Index>(Count{end - begin} * task / tasks));
  }
  return stage;
}

Index size_of(const std::vector<Index>& list) { return static_cast<Index>(list.size()); }

void append_blocks(std::vector<Index>& list, Index begin, Index end) {
  for (Index block = begin; block < end; ++block) list.push_back(block);
}

struct Group {
  Index begin;
  Index end;
};

/// The ranges that are not empty, in the order of a sweep.
std::vector<Group> groups_of(std::span<const Index> starts, Direction direction) {
  std::vector<Group> groups;
  for (std::size_t g = 0; g + 1 < starts.size(); ++g) {
    if (starts[g] < starts[g + 1]) groups.push_back({.begin = starts[g], .end = starts[g + 1]});
  }
  if (direction == Direction::backward) std::ranges::reverse(groups);
  return groups;
}

/// The blocks in slabs `first` to `last` - 1 that depend on no others: towards slabs outside that
/// run, the g-th group stops g slabs short.
void append_wavefront(std::vector<Index>& list, std::span<const Group> groups,
                      std::span<const Index> slab_of_block, Index first, Index last, Index slabs) {
  const auto group_count = static_cast<Index>(groups.size());
  const auto blocks = slab_of_block.begin();
  for (Index front = first; front < last + group_count; ++front) {
    for (Index g = 0; g < group_count; ++g) {
      const Index slab = front - g;
      if (slab < (first == 0 ? 0 : first + g) || slab >= (last == slabs ? last : last - g)) {
        continue;
      }
      const auto [begin, end] =
          std::equal_range(blocks + groups[g].begin, blocks + groups[g].end, slab);
      append_blocks(list, static_cast<Index>(begin - blocks), static_cast<Index>(end - blocks));
    }
  }
}

}  // namespace

Count Schedule::rows() const {
  Count total = 0;
  for (const Stage& stage : stages) total += stage.task_starts.back() - stage.task_starts.front();
  return total * block_rows;
}

Schedule in_order(Index blocks, int tasks) {
  return {.stages = {even_tasks(0, blocks, tasks)}, .blocks = {}};
}

Schedule in_order(const std::vector<Index>& blocks) {
  Schedule schedule = in_order(size_of(blocks), device::task_count());
  schedule.blocks = {"scheduled blocks", blocks};
  return schedule;
}

std::vector<Index> interleaved(std::span<const Index> range_starts, Count rounds) {
  const std::vector<Group> groups = groups_of(range_starts, Direction::forward);
  std::vector<Index> list;
  list.reserve(range_starts.back());
  for (Count round = 0; round < rounds; ++round) {
    for (const Group& group : groups) {
      const auto cut = [&](Count at) {
        return group.begin + static_cast<Index>((group.end - group.begin) * at / rounds);
      };
      append_blocks(list, cut(round), cut(round + 1));
    }
  }
  return list;
}

Schedule group_by_group(std::span<const Index> group_starts, Direction direction,
                        bool independent) {
  Schedule schedule;
  for (const Group& group : groups_of(group_starts, direction)) {
    schedule.stages.push_back(
        even_tasks(group.begin, group.end, independent ? device::task_count() : 1));
  }
  if (!independent) {
    schedule.row_order =
        direction == Direction::forward ? RowOrder::ascending : RowOrder::descending;
  }
  return schedule;
}

Schedule chain_by_chain(std::span<const Index> group_starts, std::span<const Index> chain_starts,
                        std::span<const Index> stage_starts, Direction direction, int tasks) {
  std::vector<Index> list;
  Schedule schedule;
  for (const Group& stage : groups_of(stage_starts, direction)) {
    const std::vector<Index> owned = even_tasks(stage.begin, stage.end, tasks).task_starts;
    schedule.stages.push_back({.task_starts = {size_of(list)}});
    for (int task = 0; task < tasks; ++task) {
      const Index first = chain_starts[owned[task]];
      const Index last = chain_starts[owned[task + 1]];
      for (const Group& group :
           groups_of(group_starts.subspan(first, last - first + 1), direction)) {
        append_blocks(list, group.begin, group.end);
      }
      schedule.stages.back().task_starts.push_back(size_of(list));
    }
  }
  schedule.blocks = {"chained blocks", list};
  return schedule;
}

// Each task owns a run of slabs, and needs nothing from the others. The wedges left between them
// follow, group by group.
Schedule wavefront(std::span<const Index> group_starts, Direction direction,
                   std::span<const Index> slab_of_block, int tasks) {
  const std::vector<Group> groups = groups_of(group_starts, direction);
  const Index slabs = *std::ranges::max_element(slab_of_block) + 1;
  // The outer tasks leave only one wedge, so they take fewer slabs.
  const Index wedge = static_cast<Index>(groups.size()) / 2;
  std::vector<Index> owned = even_tasks(-wedge, slabs + wedge, tasks).task_starts;
  for (Index& slab : owned) slab = std::clamp(slab, 0, slabs);

  std::vector<Index> list;
  Schedule schedule;
  schedule.stages.push_back({.task_starts = {0}});
  for (int task = 0; task < tasks; ++task) {
    append_wavefront(list, groups, slab_of_block, owned[task], owned[task + 1], slabs);
    schedule.stages.front().task_starts.push_back(size_of(list));
  }
  std::vector<bool> done(slab_of_block.size());
  for (const Index block : list) done[block] = true;
  for (const Group& group : groups) {
    const Index begin = size_of(list);
    for (Index block = group.begin; block < group.end; ++block) {
      if (!done[block]) list.push_back(block);
    }
    if (begin < size_of(list)) schedule.stages.push_back(even_tasks(begin, size_of(list), tasks));
  }
  schedule.blocks = {"wavefront blocks", list};
  return schedule;
}

}  // namespace strata
