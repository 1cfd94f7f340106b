#include "strata/sparse/row_shape.hpp"

#include <algorithm>
#include <numeric>

#include "strata/core/host_loops.hpp"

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

/// Estimates `RowShape::diagonal_padding` from up to 64 evenly spaced blocks.
double sampled_diagonal_padding(std::span<const Count> offsets, std::span<const Index> columns) {
  const Count rows = std::ssize(offsets) - 1;
  const auto blocks = divide_up<Count>(rows, block_rows);
  const Count samples = std::clamp<Count>(blocks / 16, 1, 64);
  Count entries = 0;
  Count slots = 0;
  std::vector<Count> diagonals;
  for (Count sample = 0; sample < samples; ++sample) {
    const Count first = (2 * sample + 1) * blocks / (2 * samples) * block_rows;
    diagonals.clear();
    for (Count row = first; row < std::min<Count>(first + block_rows, rows); ++row) {
      for (Count k = offsets[row]; k < offsets[row + 1]; ++k) {
        if (columns[k] < rows) diagonals.push_back(columns[k] - row);
      }
    }
    entries += std::ssize(diagonals);
    std::ranges::sort(diagonals);
    slots += block_rows * (std::ranges::unique(diagonals).begin() - diagonals.begin());
  }
  return static_cast<double>(slots) / static_cast<double>(std::max<Count>(entries, 1));
}

}  // namespace

RowShape shape_of(std::span<const Count> offsets, std::span<const Index> columns) {
  RowShape shape{.entries = std::ssize(columns), .rows = static_cast<Index>(offsets.size() - 1)};
  if (shape.entries == 0) return shape;
  shape.diagonal_padding = sampled_diagonal_padding(offsets, columns);
  const int tasks = host_tasks(shape.rows);
  std::vector<std::pair<Count, Count>> slots(tasks);
  on_host_shares(
      tasks, divide_up<Count>(shape.rows, RowShape::window), [&](int task, Count first, Count end) {
        std::vector<Index> longer;
        auto [plain, sorted] = slots[task];
        for (Count w = first; w < end; ++w) {
          const Count* const start = offsets.data() + w * RowShape::window;
          const auto length = [start](Count i) { return start[i + 1] - start[i]; };
          const Count count = std::min<Count>(RowShape::window, shape.rows - w * RowShape::window);
          for (Count block = 0; block < count; block += block_rows) {
            Count longest = 0;
            for (Count i = block; i < std::min(count, block + block_rows); ++i) {
              longest = std::max(longest, length(i));
            }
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
