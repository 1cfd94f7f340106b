#include "strata/sparse/transpose.hpp"

#include "strata/core/backend.hpp"
#include "strata/core/primitives.hpp"

namespace strata {
namespace {

/// Shell sort needs no memory, and takes little more than a pass over a short, nearly sorted list.
KOKKOS_INLINE_FUNCTION void sort(Index* list, Index length) {
  Index gap = 1;
  while (gap < length / 16) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3) {
    for (Index next = gap; next < length; ++next) {
      const Index moved = list[next];
      Index place = next;
      for (; place >= gap && list[place - gap] > moved; place -= gap) {
        list[place] = list[place - gap];
      }
      if (place != next) list[place] = moved;
    }
  }
}

}  // namespace

Pattern transposed_pattern(const Pattern& matrix) {
  const Index rows = matrix.rows();
  const Count* const offsets = matrix.offsets.data();
  const Index* const columns = matrix.columns.data();
  Pattern transpose{.offsets = {"transposed offsets", rows + Count{1}}, .columns = {}, .halo = {}};
  Array<Index> counts = filled("entries of columns", rows, 0);
  Index* const count = counts.data();
  Count* const start = transpose.offsets.data();
  for_each_index(
      "count entries of columns", matrix.columns.size(), KOKKOS_LAMBDA(Count k) {
        if (columns[k] < rows) Kokkos::atomic_add(count + columns[k], 1);
      });
  for_each_index(
      "take counts", rows, KOKKOS_LAMBDA(Count column) {
        start[column] = count[column];
        count[column] = 0;
      });
  transpose.columns = {"transposed columns", exclusive_scan(transpose.offsets)};
  Index* const to = transpose.columns.data();
  for_each_index(
      "transpose", rows, KOKKOS_LAMBDA(Count row) {
        for (Count k = offsets[row]; k < offsets[row + 1]; ++k) {
          const Index column = columns[k];
          if (column >= rows) continue;
          to[start[column] + Kokkos::atomic_fetch_add(count + column, 1)] = static_cast<Index>(row);
        }
      });
  return transpose;
}

template <class Scalar>
Array<Scalar> fill_transpose(Pattern& transpose, const Pattern& matrix,
                             const Array<Scalar>& values) {
  Array<Scalar> result("transposed values", transpose.columns.size());
  const Count* const start = transpose.offsets.data();
  Index* const rows = transpose.columns.data();
  Scalar* const to = result.data();
  const Count* const offsets = matrix.offsets.data();
  const Index* const columns = matrix.columns.data();
  const Scalar* const from = values.data();
  for_each_index(
      "transpose values", transpose.rows(), KOKKOS_LAMBDA(Count column) {
        sort(rows + start[column], static_cast<Index>(start[column + 1] - start[column]));
        for (Count k = start[column]; k < start[column + 1]; ++k) {
          const Count first = offsets[rows[k]];
          const auto count = static_cast<Index>(offsets[rows[k] + 1] - first);
          const auto column_at = [&](Index n) { return columns[first + n]; };
          to[k] = from[first + last_not_above(count, column, column_at)];
        }
      });
  return result;
}

#define INSTANTIATE(Scalar) \
  template Array<Scalar> fill_transpose(Pattern&, const Pattern&, const Array<Scalar>&);
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
