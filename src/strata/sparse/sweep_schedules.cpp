#include "strata/sparse/sweep_schedules.hpp"

#include <stdexcept>

#include "strata/sparse/segments.hpp"
#include "strata/sparse/traverse.hpp"
#include "strata/sparse/wavefront.hpp"

namespace strata {
namespace {

/// One thread takes all rows of a block, so it needs no atomics. It therefore suits only a CPU.
struct FindNeighboringBlocks {
  const Count* offsets;
  const Index* columns;
  const Index* position;
  const Index* original;
  const std::uint8_t* group_of_block;
  Index rows;
  Count groups;
  Index* first_rows;
  Interval* neighbors;

  KOKKOS_INLINE_FUNCTION void operator()(Index at) const {
    Interval* const found = neighbors + at / block_rows * groups;
    const Index row = original[at];
    if (at % block_rows == 0) {
      first_rows[at / block_rows] = row;
      for (Count group = 0; group < groups; ++group) {
        found[group] = {.first = INT32_MAX, .last = -1};
      }
    }
    if (row == no_row) return;
    const Count end = offsets[row + 1];
    for (Count entry = offsets[row]; entry < end; ++entry) {
      if (columns[entry] >= rows) continue;
      const Index block = position[columns[entry]] / block_rows;
      Interval& blocks = found[group_of_block[block]];
      blocks = {.first = Kokkos::min(blocks.first, block), .last = Kokkos::max(blocks.last, block)};
    }
  }
};

BlockGraph block_graph(const Pattern& matrix, const Layout& layout) {
  const Count groups = layout.groups();
  std::vector<std::uint8_t> group_of_block(layout.blocks());
  for (Count group = 0; group < groups; ++group) {
    std::fill(group_of_block.begin() + layout.group_starts[group],
              group_of_block.begin() + layout.group_starts[group + 1], group);
  }
  const Array<std::uint8_t> group_of("groups of blocks", group_of_block);
  Array<Index> first_rows("first rows of blocks", layout.blocks());
  Array<Interval> neighbors("neighbouring blocks", layout.blocks() * groups);
  for_each_row("find neighbouring blocks", layout.matrix_schedule,
               FindNeighboringBlocks{.offsets = matrix.offsets.data(),
                                     .columns = matrix.columns.data(),
                                     .position = layout.position.data(),
                                     .original = layout.original.data(),
                                     .group_of_block = group_of.data(),
                                     .rows = matrix.rows(),
                                     .groups = groups,
                                     .first_rows = first_rows.data(),
                                     .neighbors = neighbors.data()});
  return {.group_starts = layout.group_starts,
          .first_rows = first_rows.to_host(),
          .neighbors = std::move(neighbors)};
}

template <class Plan>
SweepSchedules in_both_directions(const Plan& plan) {
  return {.forward = plan(Direction::forward), .backward = plan(Direction::backward)};
}

SweepSchedules plan_cpu_wavefronts(const Pattern& matrix, const Layout& layout) {
  // Thinner fronts would interrupt the reading of each group so often that its prefetches would be
  // wasted.
  constexpr Index front_rows = 32768;
  const BlockGraph graph = block_graph(matrix, layout);
  return in_both_directions([&](Direction direction) {
    std::optional<Schedule> fronts = wavefront(graph, direction, device::task_count(), front_rows);
    return fronts ? std::move(*fronts) : group_by_group(layout.group_starts, direction, true);
  });
}

SweepSchedules plan_gpu_wavefronts(const Pattern& matrix, const Layout& layout) {
  const Index teams = resident_teams(row_teams);
  const Index blocks_of_team = divide_up(Team::size, block_rows);
  // A round is one row for each thread that the device runs at once. Up to a few million rows, x
  // stays in cache even if the groups go one after the other, and no lag could be kept anyway.
  const Index rounds = layout.blocks() / (teams * blocks_of_team);
  const bool large = rounds >= 24;
  // Longer chunks spend less of their time on taking turns, but need a longer lag.
  const Index chunk_blocks = (large ? 2 : 1) * blocks_of_team;
  SegmentGraph graph = cut_into_segments(layout.group_starts, chunk_blocks);
  if (rounds >= 2 && layout.groups() <= most_wavefront_groups) {
    find_neighbors(graph, matrix, layout);
  }
  const Index in_flight = divide_up(teams, Segment::chunks);
  const Index lag = large ? 3 * in_flight / 2 : INT32_MAX;
  return in_both_directions([&](Direction direction) {
    Schedule schedule = in_order(layout.blocks(), 1);
    schedule.segments = SegmentList(order_segments(graph, direction, lag, in_flight), chunk_blocks);
    return schedule;
  });
}

}  // namespace

SweepSchedules plan_sweeps(const Pattern& matrix, const Layout& layout,
                           const Techniques& techniques) {
  if (!layout.swept) throw std::logic_error("a sweep needs the layout of an ordering");
  if (!on_gpu && !layout.stage_starts.empty()) {
    return in_both_directions([&](Direction direction) {
      return chain_by_chain(layout.group_starts, layout.chain_starts, layout.stage_starts,
                            direction, device::task_count());
    });
  }
  if (vendor::teams_have_warps && techniques.gpu_wavefront && layout.independent) {
    return plan_gpu_wavefronts(matrix, layout);
  }
  if (!on_gpu && techniques.wavefront && layout.independent &&
      layout.groups() <= most_wavefront_groups) {
    return plan_cpu_wavefronts(matrix, layout);
  }
  return in_both_directions([&](Direction direction) {
    return group_by_group(layout.group_starts, direction, layout.independent);
  });
}

}  // namespace strata
