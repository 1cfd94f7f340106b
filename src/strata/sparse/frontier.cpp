#include "strata/sparse/frontier.hpp"

#include "strata/core/backend.hpp"
#include "strata/core/primitives.hpp"
#include "strata/sparse/row_lengths.hpp"
#include "strata/sparse/transpose.hpp"

namespace strata {
namespace {

/// A row's neighbours are its columns in the pattern and in the transpose, so most appear twice.
struct Adjacency {
  Kokkos::Array<const Count*, 2> offsets;
  Kokkos::Array<const Index*, 2> columns;
  Index rows;
  /// A row is earlier than another if its turn is lower.
  const Index* turn;

  /// Calls `visit(neighbour)` for the `earlier` neighbours, or else for the later ones.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(Index row, bool earlier, const Visit& visit) const {
    for (int side = 0; side < 2; ++side) {
      for (Count k = offsets[side][row]; k < offsets[side][row + 1]; ++k) {
        const Index other = columns[side][k];
        if (other < rows && other != row && (turn[other] < turn[row]) == earlier) visit(other);
      }
    }
  }
};

struct LowestFreeColor {
  KOKKOS_INLINE_FUNCTION Index operator()(const Adjacency& graph, const Index* color,
                                          Index row) const {
    constexpr Index bits = 64;
    for (Index first = 0;; first += bits) {
      std::uint64_t taken = 0;
      graph.each(row, true, [&](Index other) {
        const auto bit = static_cast<unsigned>(color[other] - first);
        if (bit < bits) taken |= std::uint64_t{1} << bit;
      });
      for (Index bit = 0; bit < bits; ++bit, taken >>= 1U) {
        if (taken % 2 == 0) return first + bit;
      }
    }
  }
};

struct NextLevel {
  KOKKOS_INLINE_FUNCTION Index operator()(const Adjacency& graph, const Index* level,
                                          Index row) const {
    Index own = 0;
    graph.each(row, true, [&](Index other) { own = Kokkos::max(own, level[other] + 1); });
    return own;
  }
};

/// The rows in the order in which they become ready. The frontier is a range of that list.
struct Queue {
  struct Ends {
    Index frontier_begin = 0;
    Index frontier_end = 0;
    Index end = 0;
  };
  Index* rows;
  Ends* ends;

  KOKKOS_FORCEINLINE_FUNCTION void push(Index row) const {
    rows[Kokkos::atomic_fetch_add(&ends->end, 1)] = row;
  }
  KOKKOS_INLINE_FUNCTION void operator()(Count /*item*/) const {
    ends->frontier_begin = ends->frontier_end;
    ends->frontier_end = ends->end;
  }
};

Index highest(const Array<Index>& numbers) {
  const Index* const number = numbers.data();
  Index result = 0;
  Kokkos::parallel_reduce(
      "find the highest number", range(0, numbers.size()),
      KOKKOS_LAMBDA(Count i, Index & part) { part = Kokkos::max(part, number[i]); },
      Kokkos::Max<Index>(result));
  return std::max(result, 0);
}

template <class Rule>
std::optional<Coloring> number_rows(const Pattern& matrix, const Array<Index>& turns,
                                    FrontierLimits limits, Rule rule) {
  constexpr Count most_neighbors = 512;
  if (longest_row(matrix) > most_neighbors) return std::nullopt;
  const Pattern transpose = transposed_pattern(matrix);
  if (longest_row(transpose) > most_neighbors) return std::nullopt;
  const Index rows = matrix.rows();
  const Adjacency graph{.offsets = {matrix.offsets.data(), transpose.offsets.data()},
                        .columns = {matrix.columns.data(), transpose.columns.data()},
                        .rows = rows,
                        .turn = turns.data()};
  Array<Index> numbers("numbers of rows", rows);
  Array<Index> awaited("neighbours awaited", rows);
  Array<Index> ready("ready rows", rows);
  Array<Queue::Ends> ends("ends of the queue", std::vector<Queue::Ends>(1));
  const Queue queue{.rows = ready.data(), .ends = ends.data()};
  Index* const number = numbers.data();
  Index* const awaits = awaited.data();
  for_each_index(
      "count earlier neighbours", rows, KOKKOS_LAMBDA(Count i) {
        const auto row = static_cast<Index>(i);
        Index count = 0;
        graph.each(row, true, [&](Index /*other*/) { ++count; });
        awaits[row] = count;
        if (count == 0) queue.push(row);
      });

  // The host does not wait for the size of each frontier, so a fixed number of threads shares it.
  const Index threads = std::min(rows, 1 << 16);
  constexpr Count rounds_between_waits = 32;
  for (Count round = 1;; ++round) {
    for_each_index("take the frontier", 1, queue);
    for_each_index(
        "number the frontier", threads, KOKKOS_LAMBDA(Count thread) {
          const Index end = queue.ends->frontier_end;
          for (Count i = queue.ends->frontier_begin + thread; i < end; i += threads) {
            const Index row = queue.rows[i];
            number[row] = rule(graph, number, row);
            graph.each(row, false, [&](Index other) {
              if (Kokkos::atomic_fetch_add(awaits + other, -1) == 1) queue.push(other);
            });
          }
        });
    if (round % rounds_between_waits != 0) continue;
    const Index done = ends.to_host().front().frontier_end;
    if (done == rows) break;
    if (round > limits.free_rounds + done / limits.least_mean_rows) return std::nullopt;
  }
  const Index count = highest(numbers) + 1;
  return Coloring{.of_row = std::move(numbers), .count = count};
}

Array<Index> turns_with_first(Index rows, const Array<Index>& first_rows) {
  Array<Index> turns = counting(rows);
  Index* const turn = turns.data();
  const Index* const first = first_rows.data();
  const Count count = first_rows.size();
  for_each_index(
      "put rows first", count,
      KOKKOS_LAMBDA(Count i) { turn[first[i]] = static_cast<Index>(i - count); });
  return turns;
}

}  // namespace

std::optional<Coloring> color_by_frontiers(const Graph& graph, FrontierLimits limits) {
  return number_rows(graph.matrix, turns_with_first(graph.matrix.rows(), graph.coarse_rows), limits,
                     LowestFreeColor());
}

std::optional<Coloring> level_by_frontiers(const Pattern& matrix, FrontierLimits limits) {
  return number_rows(matrix, counting(matrix.rows()), limits, NextLevel());
}

}  // namespace strata
