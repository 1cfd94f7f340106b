// The ordering modules share these tools for colouring graphs and grids.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "strata/core/backend.hpp"
#include "strata/sparse/neighbors.hpp"
#include "strata/sparse/ordering.hpp"

namespace strata {

/// Returns the graph of a rank's own rows. Each vertex stands for `rows_per_vertex` consecutive
/// rows.
Neighbors neighbors_of(const Pattern& matrix, Index rows_per_vertex = 1);

/// Gives each vertex the lowest colour that none of its neighbours has. The vertices in `first` are
/// coloured before the others.
std::vector<Index> color_greedily(const Neighbors& neighbors, const std::vector<Index>& first = {});

/// Returns one more than the highest group number, or 1 if the list is empty.
inline Index count_of_groups(const std::vector<Index>& group_of) {
  return group_of.empty() ? 1 : std::ranges::max(group_of) + 1;
}

/// Declares the parameter that sets the order of the colours. Colour 0 holds the coarse rows, and
/// should go last. If it went earlier, the sweep would overwrite their coarse-grid correction
/// before all their neighbours had read it.
constexpr Parameter color_order(std::string_view fallback, std::string_view values) {
  return {"order", fallback, values,
          "The turns of eight colours in the forward sweep; those left out go first"};
}

/// Of all 8! orders, this one reduces the smoothest error most in a V-cycle.
inline constexpr std::string_view best_eight_colors = "76152340";

/// Colours the rows so that no two neighbours have the same colour. A grid's points get the eight
/// colours (x&1) + 2(y&1) + 4(z&1), and any other graph is coloured greedily. `order` lists the
/// colours as digits, in the order of the forward sweep.
Coloring color_rows(const Graph& graph, std::string_view order);

/// Returns `value_at(x, y, z)` for each point of a box, with x running fastest.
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
