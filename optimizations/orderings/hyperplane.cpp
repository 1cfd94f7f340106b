// Level scheduling: a row's group is the first after those of its earlier neighbours. Every pair of
// neighbours keeps its order, so the sweep gives the reference's result.
#include "optimizations/orderings/graph_tools.hpp"

namespace strata {
namespace {

struct Plane {
  KOKKOS_INLINE_FUNCTION Index operator()(Index x, Index y, Index z) const {
    return x + 2 * y + 4 * z;
  }
};

Ordering hyperplane(const Graph& graph, const Parameters& /*parameters*/) {
  if (graph.grid) {
    const auto [nx, ny, nz] = *graph.grid;
    return order_by_group(over_grid(*graph.grid, Plane()), Plane()(nx - 1, ny - 1, nz - 1) + 1);
  }
  const Neighbors neighbors = neighbors_of(graph.matrix);
  std::vector<Index> level(neighbors.vertices());
  for (Index row = 0; row < neighbors.vertices(); ++row) {
    for (const Index other : neighbors.of(row)) {
      if (other < row) level[row] = std::max(level[row], level[other] + 1);
    }
  }
  return order_by_group({"level of row", level}, count_of_groups(level));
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
