#include "strata/sparse/ordering.hpp"

#include <algorithm>
#include <stdexcept>

#include "strata/core/backend.hpp"
#include "strata/core/primitives.hpp"

namespace strata {

namespace {

/// The consecutive items that one work item of a counting sort takes. It has a counter of its own
/// for each key: that of key k is number `first_counter + k * stride`.
struct Chunk {
  Count first_counter;
  Index stride;
  Index first;
  Index end;
};

/// Cuts the windows into chunks. The counters go window by window and then key by key, so their
/// running sums are the places of the sorted items.
std::vector<Chunk> chunks_of(std::span<const Index> window_starts, Index keys) {
  const Count size = std::max<Count>(on_gpu ? 512 : 4096, Count{4} * keys);
  std::vector<Chunk> chunks;
  for (std::size_t window = 0; window + 1 < window_starts.size(); ++window) {
    const Count start = window_starts[window];
    const Count end = window_starts[window + 1];
    const auto count = static_cast<Index>(std::max<Count>(1, divide_up(end - start, size)));
    const Count first_counter = std::ssize(chunks) * keys;
    for (Count chunk = 0; chunk < count; ++chunk) {
      chunks.push_back({.first_counter = first_counter + chunk,
                        .stride = count,
                        .first = static_cast<Index>(start + chunk * size),
                        .end = static_cast<Index>(std::min(end, start + (chunk + 1) * size))});
    }
  }
  return chunks;
}

}  // namespace

Ordering order_by_group(const Array<Index>& group_of_row, Index groups) {
  return order_windows_by_key(std::array{0, static_cast<Index>(group_of_row.size())}, group_of_row,
                              groups);
}

Ordering order_windows_by_key(std::span<const Index> window_starts, const Array<Index>& key_of_row,
                              Index keys) {
  const Array<Chunk> chunks("chunks", chunks_of(window_starts, keys));
  const Chunk* const chunk_at = chunks.data();
  const Index* const key = key_of_row.data();
  Array<Count> counters("rows by key and chunk", keys * chunks.size() + 1);
  Count* const counter = counters.data();
  const bool parallel = chunks.size() > 1 && key_of_row.size() >= least_parallel_steps;
  for_each_index(
      "count keys", chunks.size(), parallel, KOKKOS_LAMBDA(Count number) {
        const Chunk chunk = chunk_at[number];
        Count* const own = counter + chunk.first_counter;
        for (Count k = 0; k < keys; ++k) own[k * chunk.stride] = 0;
        for (Index row = chunk.first; row < chunk.end; ++row) {
          if (key[row] >= 0 && key[row] < keys) ++own[Count{key[row]} * chunk.stride];
        }
      });
  if (exclusive_scan(counters) != key_of_row.size()) {
    throw std::logic_error("the ordering puts a row in a group that it does not have");
  }

  Array<Index> starts("group starts", keys + 1);
  Index* const start = starts.data();
  for_each_index(
      "find group starts", starts.size(),
      KOKKOS_LAMBDA(Count k) { start[k] = static_cast<Index>(counter[k * chunk_at->stride]); });

  Array<Index> sorted_rows("ordered rows", key_of_row.size());
  Index* const sorted = sorted_rows.data();
  for_each_index(
      "sort by key", chunks.size(), parallel, KOKKOS_LAMBDA(Count number) {
        const Chunk chunk = chunk_at[number];
        Count* const own = counter + chunk.first_counter;
        for (Index row = chunk.first; row < chunk.end; ++row) {
          sorted[own[Count{key[row]} * chunk.stride]++] = row;
        }
      });
  return {.rows = std::move(sorted_rows), .group_starts = starts.to_host()};
}

}  // namespace strata
