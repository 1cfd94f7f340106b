// This ordering is level scheduling. Each row goes into the first group, or level, that comes after
// those of all its earlier neighbours. Every pair of neighbours keeps its order, so the sweep gives
// the reference's result.
#include "strata/core/primitives.hpp"
#include "strata/sparse/coloring.hpp"
#include "strata/sparse/frontier.hpp"

namespace strata {
namespace {

/// The level of a grid point under the 27-point stencil.
struct Plane {
  KOKKOS_INLINE_FUNCTION Index operator()(Index x, Index y, Index z) const {
    return x + 2 * y + 4 * z;
  }
};

Coloring find_levels(const Graph& graph) {
  if (graph.grid) {
    const auto [nx, ny, nz] = *graph.grid;
    return {.of_row = over_grid(*graph.grid, Plane()),
            .count = Plane()(nx - 1, ny - 1, nz - 1) + 1};
  }
  if (auto found =
          suits_frontiers(graph.matrix) ? level_by_frontiers(graph.matrix) : std::nullopt) {
    return std::move(*found);
  }
  const Array<Count> offsets = graph.matrix.offsets.mirror("offsets", Memory::host);
  const Array<Index> columns = graph.matrix.columns.mirror("columns", Memory::host);
  const Index rows = graph.matrix.rows();
  std::vector<Index> level(rows);
  for (Index row = 0; row < rows; ++row) {
    const std::span<const Index> others(columns.data() + offsets.data()[row],
                                        columns.data() + offsets.data()[row + 1]);
    Index own = level[row];
    for (const Index other : others) {
      if (other < row) own = std::max(own, level[other] + 1);
    }
    level[row] = own;
    // The pattern need not be symmetric, so a later row may not know of this one.
    for (const Index other : others) {
      if (other > row && other < rows) level[other] = std::max(level[other], own + 1);
    }
  }
  return {.of_row = {"level of row", level}, .count = count_of_groups(level)};
}

Ordering hyperplane(const Graph& graph, const Parameters& /*parameters*/) {
  Coloring levels = find_levels(graph);
  // Each level is padded to whole blocks. If the levels have fewer rows than this on average, a
  // serial sweep is faster, and it gives the same result.
  constexpr Index least_mean_rows = block_rows / 4;
  const Index rows = graph.matrix.rows();
  if (!graph.grid && rows / levels.count < least_mean_rows) {
    return {.rows = counting(rows), .group_starts = {0, rows}, .independent = false};
  }
  if (!graph.grid) return order_by_group(levels.of_row, levels.count);

  // Within a level, the points of one colour are put together. Their rows have similar lengths in
  // every part, so blocks need little padding, and the coarse rows share few blocks with others.
  const Coloring colors = color_rows(graph, best_eight_colors);
  Index* const key = levels.of_row.data();
  const Index* const color = colors.of_row.data();
  const Index per_level = colors.count;
  Kokkos::parallel_for(
      "key by level and colour", range(0, levels.of_row.size()),
      KOKKOS_LAMBDA(Count row) { key[row] = key[row] * per_level + color[row]; });
  Ordering ordering = order_by_group(levels.of_row, levels.count * per_level);
  for (Index level = 0; level <= levels.count; ++level) {
    ordering.group_starts[level] = ordering.group_starts[Count{level} * per_level];
  }
  ordering.group_starts.resize(levels.count + 1);
  return ordering;
}

const Orderings::Entry entry({
    .info = {.name = "hyperplane",
             .rules = Rules::strict,
             .description =
                 "Level scheduling, which keeps the reference's dependencies and iterations"},
    .order = hyperplane,
});

}  // namespace
}  // namespace strata
