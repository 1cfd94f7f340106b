#include "strata/sparse/schedule.hpp"

#include <algorithm>

#include "strata/core/device.hpp"

namespace strata {
namespace {

Index size_of(const std::vector<Index>& list) { return static_cast<Index>(list.size()); }

void append_blocks(std::vector<Index>& list, Index begin, Index end) {
  for (Index block = begin; block < end; ++block) list.push_back(block);
}

struct BlockRun {
  Index begin;
  Index end;
};

/// Returns the ranges between consecutive starts that are not empty, in the order of the sweep.
std::vector<BlockRun> nonempty_ranges(std::span<const Index> starts, Direction direction) {
  std::vector<BlockRun> ranges;
  for (std::size_t g = 0; g + 1 < starts.size(); ++g) {
    if (starts[g] < starts[g + 1]) ranges.push_back({.begin = starts[g], .end = starts[g + 1]});
  }
  if (direction == Direction::backward) std::ranges::reverse(ranges);
  return ranges;
}

}  // namespace

Count Schedule::rows() const {
  Count total = 0;
  for (const Stage& stage : stages) total += stage.task_starts.back() - stage.task_starts.front();
  return total * block_rows;
}

Array<std::uint8_t> portions_of_blocks(const Schedule& schedule) {
  const std::vector<Index> list = schedule.blocks.to_host();
  const std::vector<Index>& starts = schedule.stages.front().task_starts;
  std::vector<std::uint8_t> portions(starts.back());
  for (std::size_t task = 0; task + 1 < starts.size(); ++task) {
    std::uint8_t portion = 0;
    for (Index entry = starts[task]; entry < starts[task + 1]; ++entry) {
      while (entry >= Portion::start(starts[task], starts[task + 1], portion + 1)) ++portion;
      portions[list.empty() ? entry : list[entry]] = portion;
    }
  }
  return {"portions of blocks", portions};
}

Schedule::Stage even_tasks(Index begin, Index end, int tasks) {
  Schedule::Stage stage;
  for (int task = 0; task <= tasks; ++task) {
    stage.task_starts.push_back(begin + static_cast<Index>(Count{end - begin} * task / tasks));
  }
  return stage;
}

Schedule::Stage sweep_stage(Index begin, Index end) {
  constexpr Index least_shared_blocks = 16;
  return even_tasks(begin, end, end - begin < least_shared_blocks ? 1 : device::task_count());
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
  const std::vector<BlockRun> ranges = nonempty_ranges(range_starts, Direction::forward);
  std::vector<Index> list;
  list.reserve(range_starts.back());
  for (Count round = 0; round < rounds; ++round) {
    for (const BlockRun& range : ranges) {
      const auto cut = [&](Count at) {
        return range.begin + static_cast<Index>((range.end - range.begin) * at / rounds);
      };
      append_blocks(list, cut(round), cut(round + 1));
    }
  }
  return list;
}

Schedule group_by_group(std::span<const Index> group_starts, Direction direction,
                        bool independent) {
  Schedule schedule;
  for (const BlockRun& group : nonempty_ranges(group_starts, direction)) {
    schedule.stages.push_back(independent ? sweep_stage(group.begin, group.end)
                                          : even_tasks(group.begin, group.end, 1));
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
  for (const BlockRun& stage : nonempty_ranges(stage_starts, direction)) {
    const std::vector<Index> owned = even_tasks(stage.begin, stage.end, tasks).task_starts;
    schedule.stages.push_back({.task_starts = {size_of(list)}});
    for (int task = 0; task < tasks; ++task) {
      const Index first = chain_starts[owned[task]];
      const Index last = chain_starts[owned[task + 1]];
      for (const BlockRun& group :
           nonempty_ranges(group_starts.subspan(first, last - first + 1), direction)) {
        append_blocks(list, group.begin, group.end);
      }
      schedule.stages.back().task_starts.push_back(size_of(list));
    }
  }
  schedule.blocks = {"chained blocks", list};
  return schedule;
}

}  // namespace strata
