// What several orderings share.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/backend.hpp"
#include "sparse/neighbors.hpp"
#include "sparse/ordering.hpp"

namespace strata {

/// The graph of a rank's own rows. A vertex is `rows_per_vertex` consecutive rows.
Neighbors neighbors_of(const Pattern& matrix, Index rows_per_vertex = 1);

/// Gives each vertex the lowest colour that no neighbour has, beginning with `first`.
std::vector<Index> color_greedily(const Neighbors& neighbors, const std::vector<Index>& first = {});

/// One more than the highest, and at least 1.
inline Index count_of_groups(const std::vector<Index>& group_of) {
  return group_of.empty() ? 1 : std::ranges::max(group_of) + 1;
}

/// Colour 0 holds the coarse rows. It should go last: any earlier, it would overwrite their
/// correction before a neighbour had read it.
inline constexpr Parameter color_order{
    "order", "35674210", "DIGITS",
    "The colours' turns in the forward sweep; those left out go first"};

struct Turns {
  /// When each row's colour comes in the forward sweep.
  Array<Index> of_row;
  Index count = 0;
};

/// Colours the rows. `parameters` holds a `color_order`.
Turns color_rows(const Graph& graph, const Parameters& parameters);

/// `value_at(x, y, z)` for each point of a box, x fastest.
template <class Function>
Array<Index> over_grid(const Triple& sides, const Function& value_at) {
  Array<Index> values("value of point", volume(sides));
  Index* const value = values.data();
  const Index nx = sides[0];
  const Index ny = sides[1];
  Kokkos::parallel_for(
      "over grid", range(0, values.size()), KOKKOS_LAMBDA(Count i) {
        const auto row = static_cast<Index>(i);
        value[row] = value_at(row % nx, row / nx % ny, row / nx / ny);
      });
  return values;
}

}  // namespace strata
