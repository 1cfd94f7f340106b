#include "strata/sparse/row_lengths.hpp"

#include <algorithm>

#include "strata/core/backend.hpp"
#include "strata/core/primitives.hpp"

namespace strata {
namespace {

std::vector<Index> window_starts(std::span<const Index> group_starts, Index window) {
  std::vector<Index> starts;
  for (std::size_t group = 0; group + 1 < group_starts.size(); ++group) {
    for (Count first = group_starts[group]; first < group_starts[group + 1]; first += window) {
      starts.push_back(static_cast<Index>(first));
    }
  }
  starts.push_back(group_starts.back());
  return starts;
}

}  // namespace

Count longest_row(const Pattern& matrix) {
  const Count* const offsets = matrix.offsets.data();
  Count longest = 0;
  Kokkos::parallel_reduce(
      "find the longest row", range(0, matrix.rows()),
      KOKKOS_LAMBDA(Count row, Count & part) {
        part = Kokkos::max(part, offsets[row + 1] - offsets[row]);
      },
      Kokkos::Max<Count>(longest));
  return std::max<Count>(longest, 0);
}

// This is a radix sort, so that one very long row costs a few more passes and not many counters.
void sort_by_length(Ordering& ordering, const Pattern& matrix, Index window) {
  if (window == 1 || !ordering.independent || matrix.rows() == 0) return;
  const std::vector<Index> starts = window_starts(ordering.group_starts, window);
  const Count longest = longest_row(matrix);
  // Every window has a counter for each digit, so small windows take few digits.
  constexpr Count most_digits = 64;
  const auto base = static_cast<Index>(std::min({Count{window}, longest + 1, most_digits}));
  const Count* const offsets = matrix.offsets.data();
  Array<Index> digits("digits of lengths", matrix.rows());
  Index* const digit = digits.data();
  for (Count unit = 1; unit <= longest; unit *= base) {
    const Index* const rows = ordering.rows.data();
    for_each_index(
        "take digits of lengths", digits.size(), KOKKOS_LAMBDA(Count i) {
          const auto lack = static_cast<Index>(longest - (offsets[rows[i] + 1] - offsets[rows[i]]));
          digit[i] = lack / static_cast<Index>(unit) % base;
        });
    ordering.rows = look_up(ordering.rows, order_windows_by_key(starts, digits, base).rows);
  }
}

}  // namespace strata
