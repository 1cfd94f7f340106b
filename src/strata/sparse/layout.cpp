#include "strata/sparse/layout.hpp"

#include <algorithm>
#include <stdexcept>

#include "strata/core/device.hpp"
#include "strata/core/primitives.hpp"
#include "strata/sparse/traverse.hpp"

namespace strata {
namespace {

void place_rows(const Ordering& ordering, Layout& layout) {
  const auto rows = static_cast<Index>(ordering.rows.size());
  const Index* const ordered = ordering.rows.data();
  Index* const position = layout.position.data();
  Index* const original = layout.original.data();
  for (std::size_t group = 0; group + 1 < ordering.group_starts.size(); ++group) {
    const Index source = ordering.group_starts[group];
    const Index size = ordering.group_starts[group + 1] - source;
    const Index target = layout.group_starts[group] * block_rows;
    Kokkos::parallel_for(
        "place rows", range(0, layout.group_starts[group + 1] * block_rows - target),
        KOKKOS_LAMBDA(Count i) {
          const Index row = i < size ? ordered[source + i] : no_row;
          original[target + i] = row;
          if (row >= 0 && row < rows) position[row] = target + static_cast<Index>(i);
        });
  }
}

bool all_placed(const Layout& layout) {
  const Index* const position = layout.position.data();
  Count missing = 0;
  Kokkos::parallel_reduce(
      "check positions", range(0, layout.position.size()),
      KOKKOS_LAMBDA(Count row, Count & part) { part += position[row] == no_row ? 1 : 0; }, missing);
  return missing == 0;
}

/// Returns whether `starts` cuts the numbers from 0 up to `total` into consecutive ranges.
bool divides(const std::vector<Index>& starts, Count total) {
  return !starts.empty() && starts.front() == 0 && starts.back() == total &&
         std::ranges::is_sorted(starts);
}

/// Returns all blocks in an order that roughly follows the original order of rows, so that
/// neighbouring rows are visited close together. Each group, or each stage of chains, is spread
/// over the whole original order, so the list takes a little of each in turn.
std::vector<Index> neighborly_order(const Layout& layout) {
  if (layout.stage_starts.empty()) {
    // A GPU wants neighbours in flight together; a CPU's prefetchers want long runs.
    const Count tile = on_gpu ? 8 : 128;
    const Count groups = std::max(1, layout.groups());
    return interleaved(layout.group_starts, divide_up<Count>(layout.blocks(), tile * groups));
  }
  std::vector<Index> starts;
  starts.reserve(layout.stage_starts.size());
  for (const Index chain : layout.stage_starts) {
    starts.push_back(layout.group_starts[layout.chain_starts[chain]]);
  }
  return interleaved(starts, device::task_count());
}

/// Checks the ordering, and returns its layout without the schedules.
Layout place(const Ordering& ordering, Index rows) {
  const std::vector<Index>& starts = ordering.group_starts;
  const bool chained = !ordering.chain_starts.empty() || !ordering.stage_starts.empty();
  if (ordering.rows.size() != rows || !divides(starts, rows)) {
    throw std::logic_error("the ordering's groups do not cover the matrix's rows");
  }
  if (chained &&
      (!ordering.independent || !divides(ordering.chain_starts, std::ssize(starts) - 1) ||
       !divides(ordering.stage_starts, std::ssize(ordering.chain_starts) - 1))) {
    throw std::logic_error("the ordering's stages and chains do not cover independent groups");
  }
  Layout layout;
  layout.independent = ordering.independent;
  layout.chain_starts = ordering.chain_starts;
  layout.stage_starts = ordering.stage_starts;
  layout.group_starts = {0};
  for (std::size_t group = 0; group + 1 < starts.size(); ++group) {
    layout.group_starts.push_back(layout.group_starts.back() +
                                  divide_up(starts[group + 1] - starts[group], block_rows));
  }
  layout.rows = layout.group_starts.back() * block_rows;
  layout.position = filled("position of row", rows, no_row);
  layout.original = {"row at position", layout.rows};
  place_rows(ordering, layout);
  if (!all_placed(layout)) throw std::logic_error("the ordering leaves out a row");
  return layout;
}

}  // namespace

Index Layout::colors() const {
  Index count = 0;
  for (std::size_t group = 0; group + 1 < group_starts.size(); ++group) {
    count += group_starts[group] < group_starts[group + 1] ? 1 : 0;
  }
  return count;
}

Layout lay_out(const Ordering& ordering, Index rows) {
  Layout layout = place(ordering, rows);

  const std::vector<Index> near = neighborly_order(layout);
  layout.matrix_schedule = in_order(near);
  // On a CPU every kernel keeps to the same threads, for the sake of their caches and NUMA nodes.
  layout.vector_schedule = on_gpu ? in_order(layout.blocks(), 1) : in_order(near);
  return layout;
}

Layout lay_out_for_products(const Ordering& ordering, const Pattern& matrix) {
  constexpr Count work_per_row = 4;
  constexpr Count least_threaded_work = 40000;
  const Index rows = matrix.rows();
  const Count work = matrix.columns.size() + work_per_row * rows;
  Layout layout = place(ordering, rows);
  layout.swept = false;
  layout.threaded = work >= least_threaded_work;
  const int tasks = layout.tasks();
  layout.vector_schedule = in_order(layout.blocks(), tasks);
  layout.matrix_schedule = in_order(layout.blocks(), tasks);
  if (tasks == 1) return layout;

  const Count* const offsets = matrix.offsets.data();
  const Index* const original = layout.original.data();
  std::vector<Index>& starts = layout.matrix_schedule.stages.front().task_starts;
  Count done = 0;
  for (Index position = 0, task = 1; position < rows && task < tasks; ++position) {
    done += offsets[original[position] + 1] - offsets[original[position]] + work_per_row;
    for (; task < tasks && done >= work * task / tasks; ++task) {
      starts[task] = position / block_rows;
    }
  }
  return layout;
}

// The schedule has two stages. Each task takes the first half of its rows in one, and the second
// half in the other. An idle half thus always lies between two threads, and if it is longer than
// twice the reach, they never write to the same column.
Schedule plan_scatter(const Layout& layout, Index reach) {
  const std::vector<Index>& starts = layout.matrix_schedule.stages.front().task_starts;
  if (starts.size() == 2) return in_order(layout.blocks(), 1);
  // The margin of two blocks allows for padding, which may touch columns up to a block away from
  // those of real entries.
  const Count apart = 2 * (divide_up(reach, block_rows) + Count{2});
  Schedule schedule;
  std::vector<Index> list;
  for (const bool second : {false, true}) {
    schedule.stages.push_back({.task_starts = {static_cast<Index>(list.size())}});
    for (std::size_t task = 0; task + 1 < starts.size(); ++task) {
      const Index half = (starts[task + 1] - starts[task]) / 2;
      if (half < apart) return {};
      const Index end = second ? starts[task + 1] : starts[task] + half;
      for (Index block = starts[task] + (second ? half : 0); block < end; ++block) {
        list.push_back(block);
      }
      schedule.stages.back().task_starts.push_back(static_cast<Index>(list.size()));
    }
  }
  schedule.blocks = {"scattering blocks", list};
  return schedule;
}

Array<Index> flag_blocks(const Layout& layout, const Index* positions, Count count) {
  Array<Index> flags = filled("block flags", layout.blocks(), 0);
  Index* const flag = flags.data();
  for_each_index(
      "flag blocks", count,
      KOKKOS_LAMBDA(Count i) { Kokkos::atomic_store(flag + positions[i] / block_rows, 1); });
  return flags;
}

Schedule flagged_blocks(const Layout& layout, const Array<Index>& flags) {
  Index count = 0;
  Array<Index> blocks = nonzero_indices(flags, 1, count);
  Schedule schedule = in_order(count, layout.tasks());
  schedule.blocks = std::move(blocks);
  return schedule;
}

}  // namespace strata
