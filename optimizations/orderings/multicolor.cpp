#include <algorithm>
#include <numeric>

#include "core/backend.hpp"
#include "sparse/ordering.hpp"

namespace strata {
namespace {

constexpr Index box_colors = 8;

/// When each colour takes its turn in the forward sweep. Colour 0 holds the coarse rows and goes
/// last: any earlier, it would overwrite their correction before a neighbour had read it.
std::vector<Index> turn_of_color(Index colors) {
  std::vector<Index> order(colors);
  std::iota(order.rbegin(), order.rend(), 0);
  // For a box's colours, this order saves CG an iteration or two over the descending one.
  if (colors == box_colors) order = {3, 5, 6, 7, 4, 2, 1, 0};
  std::vector<Index> turn(colors);
  for (Index i = 0; i < colors; ++i) turn[order[i]] = i;
  return turn;
}

/// What greedy colouring finds on a box, without its serial pass.
Ordering color_box(const Triple& sides) {
  const Array<Index> turns("turn of colour", turn_of_color(box_colors));
  Array<Index> groups("colour of row", volume(sides));
  const Index* const turn = turns.data();
  Index* const group = groups.data();
  const Index nx = sides[0];
  const Index ny = sides[1];
  Kokkos::parallel_for(
      "colour box", Range(0, groups.size()), KOKKOS_LAMBDA(Count i) {
        const auto row = static_cast<Index>(i);
        const Index line = row / nx;
        group[row] = turn[row % nx % 2 + 2 * (line % ny % 2) + 4 * (line / ny % 2)];
      });
  return order_by_group(groups, box_colors);
}

/// Each row's neighbours on this rank, whichever of the two holds the entry.
struct Neighbors {
  std::vector<Count> starts;
  std::vector<Index> rows;

  explicit Neighbors(const Csr& matrix) : starts(matrix.rows() + 2) {
    const std::vector<Count> offsets = matrix.offsets.to_host();
    const std::vector<Index> columns = matrix.columns.to_host();
    const auto each_pair = [&](const auto& visit) {
      for (Index i = 0; i < matrix.rows(); ++i) {
        for (Count entry = offsets[i]; entry < offsets[i + 1]; ++entry) {
          const Index j = columns[entry];
          if (j == i || j >= matrix.rows()) continue;
          visit(i, j);
          visit(j, i);
        }
      }
    };
    each_pair([&](Index row, Index /*other*/) { ++starts[row + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    rows.resize(starts.back());
    each_pair([&](Index row, Index other) { rows[starts[row + 1]++] = other; });
  }
};

/// Gives each row the lowest colour that no neighbour has, beginning with the coarse rows.
Ordering color_greedily(const Graph& graph) {
  constexpr Index uncolored = -1;
  const Neighbors neighbors(graph.matrix);
  std::vector<Index> color(graph.matrix.rows(), uncolored);
  std::vector<Index> last_seen_by;
  const auto paint = [&](Index row) {
    if (color[row] != uncolored) return;
    for (Count i = neighbors.starts[row]; i < neighbors.starts[row + 1]; ++i) {
      const Index taken = color[neighbors.rows[i]];
      if (taken != uncolored) last_seen_by[taken] = row;
    }
    const auto free = std::ranges::find_if(last_seen_by, [row](Index seen) { return seen != row; });
    color[row] = static_cast<Index>(free - last_seen_by.begin());
    if (free == last_seen_by.end()) last_seen_by.push_back(no_row);
  };
  for (const Index row : graph.coarse_rows.to_host()) paint(row);
  for (Index row = 0; row < graph.matrix.rows(); ++row) paint(row);

  const auto colors = static_cast<Index>(last_seen_by.size());
  const std::vector<Index> turn = turn_of_color(colors);
  for (Index& group : color) group = turn[group];
  return order_by_group({"colour of row", color}, colors);
}

Ordering multicolor(const Graph& graph) {
  return graph.grid ? color_box(*graph.grid) : color_greedily(graph);
}

const Orderings::Entry entry({
    .info = {.name = "multicolor",
             .rules = Rules::strict,
             .description = "Independent colours, the coarse rows last; SIMD and threads in each",
             .preference = 1},
    .order = multicolor,
});

}  // namespace
}  // namespace strata
