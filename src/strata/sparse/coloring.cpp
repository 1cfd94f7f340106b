#include "strata/sparse/coloring.hpp"

#include <algorithm>
#include <numeric>

#include "strata/core/primitives.hpp"
#include "strata/sparse/frontier.hpp"

namespace strata {
namespace {

/// The eight colours of a grid. A greedy pass finds the same on the 27-point stencil, but it is
/// serial.
struct Parity {
  static constexpr Index colors = 8;
  KOKKOS_INLINE_FUNCTION Index operator()(Index x, Index y, Index z) const {
    return x % 2 + 2 * (y % 2) + 4 * (z % 2);
  }
};

/// Returns the turn of each colour in the forward sweep. The colours that `order` does not name go
/// first, from the highest down.
std::vector<Index> turn_of_color(Index colors, std::string_view order) {
  const auto named_at = [&](Index color) {
    const std::size_t at =
        color < 10 ? order.find(static_cast<char>('0' + color)) : std::string::npos;
    return at == std::string::npos ? -1 - color : static_cast<Index>(at);
  };
  std::vector<Index> sequence(colors);
  std::iota(sequence.begin(), sequence.end(), 0);
  std::ranges::sort(sequence, {}, named_at);
  std::vector<Index> turn(colors);
  for (Index i = 0; i < colors; ++i) turn[sequence[i]] = i;
  return turn;
}

}  // namespace

Neighbors neighbors_of(const Pattern& matrix, Index rows_per_vertex) {
  const Array<Count> offsets = matrix.offsets.mirror("offsets", Memory::host);
  const Array<Index> columns = matrix.columns.mirror("columns", Memory::host);
  const Index rows = matrix.rows();
  // The test avoids a division for every entry, which would take longer than all the other work.
  const auto vertex = [=](Index row) { return rows_per_vertex == 1 ? row : row / rows_per_vertex; };
  return {static_cast<Index>(divide_up<Count>(rows, rows_per_vertex)), [&](const auto& visit) {
            for (Index row = 0; row < rows; ++row) {
              for (Count entry = offsets.data()[row]; entry < offsets.data()[row + 1]; ++entry) {
                const Index column = columns.data()[entry];
                if (column < rows) visit(vertex(row), vertex(column));
              }
            }
          }};
}

std::vector<Index> color_greedily(const Neighbors& neighbors, const std::vector<Index>& first) {
  constexpr Index uncolored = -1;
  std::vector<Index> color(neighbors.vertices(), uncolored);
  std::vector<Index> last_seen_by;
  const auto paint = [&](Index vertex) {
    if (color[vertex] != uncolored) return;
    for (const Index other : neighbors.of(vertex)) {
      if (color[other] != uncolored) last_seen_by[color[other]] = vertex;
    }
    const auto free =
        std::ranges::find_if(last_seen_by, [vertex](Index seen) { return seen != vertex; });
    color[vertex] = static_cast<Index>(free - last_seen_by.begin());
    if (free == last_seen_by.end()) last_seen_by.push_back(no_row);
  };
  for (const Index vertex : first) paint(vertex);
  for (Index vertex = 0; vertex < neighbors.vertices(); ++vertex) paint(vertex);
  return color;
}

Coloring color_rows(const Graph& graph, std::string_view order) {
  const auto in_turns = [&](const Array<Index>& color, Index colors) {
    const Array<Index> turn("turn of colour", turn_of_color(colors, order));
    return Coloring{.of_row = look_up(turn, color), .count = colors};
  };
  if (graph.grid) return in_turns(over_grid(*graph.grid, Parity()), Parity::colors);
  if (const auto found = suits_frontiers(graph.matrix) ? color_by_frontiers(graph) : std::nullopt) {
    return in_turns(found->of_row, found->count);
  }
  const std::vector<Index> color =
      color_greedily(neighbors_of(graph.matrix), graph.coarse_rows.to_host());
  return in_turns({"colour of row", color}, count_of_groups(color));
}

}  // namespace strata
