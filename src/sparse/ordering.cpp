#include "sparse/ordering.hpp"

#include <algorithm>
#include <numeric>

#include "core/backend.hpp"
#include "core/host_loops.hpp"
#include "core/primitives.hpp"

namespace strata {
namespace {

/// Sets `longer[n]` to the number of the `count` rows that have more than n entries.
template <class Length>
void count_longer(std::vector<Index>& longer, Count count, const Length& length) {
  longer.assign(1, 0);
  for (Count i = 0; i < count; ++i) {
    const auto n = static_cast<std::size_t>(length(i));
    if (n >= longer.size()) longer.resize(n + 1);
    ++longer[n];
  }
  std::exclusive_scan(longer.rbegin(), longer.rend(), longer.rbegin(), 0);
}

}  // namespace

// A counting sort in which each work item owns a chunk of rows and a counter for every group.
Ordering order_by_group(const Array<Index>& group_of_row, Index groups) {
  const Count rows = group_of_row.size();
  const Count chunk_rows = std::max<Count>(on_gpu ? 128 : 4096, Count{4} * groups);
  const Count chunks = std::max<Count>(1, divide_up(rows, chunk_rows));
  const Index* const group = group_of_row.data();

  Array<Count> counters("rows by group and chunk", groups * chunks + 1);
  Count* const counter = counters.data();
  Kokkos::parallel_for(
      "count groups", Range(0, chunks), KOKKOS_LAMBDA(Count chunk) {
        for (Index g = 0; g < groups; ++g) counter[g * chunks + chunk] = 0;
        const Count end = Kokkos::min(rows, (chunk + 1) * chunk_rows);
        for (Count row = chunk * chunk_rows; row < end; ++row) {
          ++counter[group[row] * chunks + chunk];
        }
      });
  exclusive_scan(counters);

  Array<Index> starts("group starts", groups + 1);
  Index* const start = starts.data();
  Kokkos::parallel_for(
      "find group starts", Range(0, groups + 1),
      KOKKOS_LAMBDA(Count g) { start[g] = static_cast<Index>(counter[g * chunks]); });

  Array<Index> sorted_rows("ordered rows", rows);
  Index* const sorted = sorted_rows.data();
  Kokkos::parallel_for(
      "sort by group", Range(0, chunks), KOKKOS_LAMBDA(Count chunk) {
        const Count end = Kokkos::min(rows, (chunk + 1) * chunk_rows);
        for (Count row = chunk * chunk_rows; row < end; ++row) {
          sorted[counter[group[row] * chunks + chunk]++] = static_cast<Index>(row);
        }
      });
  return {.rows = std::move(sorted_rows), .group_starts = starts.to_host()};
}

void sort_by_length(Ordering& ordering, const Pattern& matrix, Index window) {
  if (window == 1 || !ordering.independent) return;
  std::vector<Count> starts;
  for (std::size_t group = 0; group + 1 < ordering.group_starts.size(); ++group) {
    const Count end = ordering.group_starts[group + 1];
    for (Count first = ordering.group_starts[group]; first < end; first += window) starts.push_back(first);
  }
  starts.push_back(ordering.rows.size());

  const Array<Count> offsets = matrix.offsets.mirror("offsets", Memory::host);
  const Array<Index> rows = ordering.rows.mirror("rows", Memory::host);
  std::vector<Index> sorted(rows.size());
  on_host_shares(host_tasks(rows.size()), std::ssize(starts) - 1, [&](int, Count first, Count end) {
    std::vector<Index> longer;
    for (Count w = first; w < end; ++w) {
      const Index* const row = rows.data() + starts[w];
      const auto length = [&](Count i) { return offsets.data()[row[i] + 1] - offsets.data()[row[i]]; };
      const Count count = starts[w + 1] - starts[w];
      count_longer(longer, count, length);
      for (Count i = 0; i < count; ++i) sorted[starts[w] + longer[length(i)]++] = row[i];
    }
  });
  ordering.rows = {"sorted rows", sorted};
}

RowShape shape_of(const Pattern& matrix) {
  RowShape shape{.entries = matrix.columns.size(), .rows = matrix.rows()};
  if (shape.entries == 0) return shape;
  const Array<Count> offsets = matrix.offsets.mirror("offsets", Memory::host);
  const int tasks = host_tasks(shape.rows);
  std::vector<std::pair<Count, Count>> slots(tasks);
  on_host_shares(tasks, divide_up<Count>(shape.rows, RowShape::window), [&](int task, Count first, Count end) {
    std::vector<Index> longer;
    auto [plain, sorted] = slots[task];
    for (Count w = first; w < end; ++w) {
      const Count* const start = offsets.data() + w * RowShape::window;
      const auto length = [start](Count i) { return start[i + 1] - start[i]; };
      const Count count = std::min<Count>(RowShape::window, shape.rows - w * RowShape::window);
      for (Count block = 0; block < count; block += block_rows) {
        Count longest = 0;
        for (Count i = block; i < std::min(count, block + block_rows); ++i) longest = std::max(longest, length(i));
        plain += longest;
      }
      count_longer(longer, count, length);
      for (const Index with_slot : longer) sorted += divide_up(with_slot, block_rows);
    }
    slots[task] = {plain, sorted};
  });
  const double per_slot = double{block_rows} / static_cast<double>(shape.entries);
  shape.padding = shape.sorted_padding = 0;
  for (const auto& [plain, sorted] : slots) {
    shape.padding += per_slot * static_cast<double>(plain);
    shape.sorted_padding += per_slot * static_cast<double>(sorted);
  }
  return shape;
}

}  // namespace strata
