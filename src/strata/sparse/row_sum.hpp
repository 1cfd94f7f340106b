// These functions multiply a single row by x, for use in a format's `product`. Formats of the ELL
// family store adjacent rows slot by slot: slot k holds the k-th stored entry of each of those
// rows, or padding if a row has none there.
#pragma once

#include "strata/core/simd.hpp"

namespace strata {

/// A GPU thread issues its loads in order, so it loads this many slots before it uses the first. A
/// CPU's serial sweeps take the same path with fewer.
inline constexpr int slots_in_flight = vendor::loads_in_flight;

/// A CPU prefetches this many slots ahead while it gathers. Cores with AVX-512 stream so fast that
/// they need 6 KB of values in flight. An older core's first cache would evict some of those before
/// their use.
inline constexpr int slots_ahead = simd_bytes == 64 ? 24 : 8;

namespace detail {

/// Adds the next batch of up to `Most` slots to `total`, and advances `slot`. The batch has one of
/// a few fixed sizes, because a condition on each load would cost a GPU more than it saves.
template <int Most, class Scalar, class Value, class Column>
KOKKOS_FORCEINLINE_FUNCTION void add_slots(Simd<1, Scalar>& total, Index& slot, Index slots,
                                           const Scalar* x, const Value& value,
                                           const Column& column) {
  if constexpr (Most > 1) {
    if (slots - slot < Most) {
      add_slots<(Most > 2 ? Most - 2 : 1)>(total, slot, slots, x, value, column);
      return;
    }
  }
  Kokkos::Array<Index, Most> columns{};
  Kokkos::Array<Simd<1, Scalar>, Most> values{};
  for (int k = 0; k < Most; ++k) columns[k] = column(Count{slot} + k);
  for (int k = 0; k < Most; ++k) values[k] = value(Count{slot} + k);
  if constexpr (Most > 1) keep_load_order();
  for (int k = 0; k < Most; ++k) total = total + values[k] * Simd<1, Scalar>::load(x + columns[k]);
  slot += Most;
}

}  // namespace detail

/// Returns the sum of `value(k) * x[column(k)]` over a row's slots, which it loads `Batch` at a
/// time.
template <int Batch = slots_in_flight, class Scalar, class Value, class Column>
KOKKOS_FORCEINLINE_FUNCTION Simd<1, Scalar> sum_row(Index slots, const Scalar* x,
                                                    const Value& value, const Column& column) {
  Simd<1, Scalar> total;
  STRATA_KEEP_LOOP
  for (Index slot = 0; slot < slots;) {
    detail::add_slots<Batch>(total, slot, slots, x, value, column);
  }
  return total;
}

/// Returns the sum of `term(k)` over the entries of a CSR row, from `k` up to `end`. `values` and
/// `columns` are only used for prefetching.
template <class Scalar, class Term>
KOKKOS_FORCEINLINE_FUNCTION Simd<1, Scalar> sum_compressed(Lanes<1> lanes, const Scalar* values,
                                                           const Index* columns, Count k, Count end,
                                                           const Term& term) {
  constexpr int ahead = 256;
  // Two sums halve the chain of dependent additions.
  Simd<1, Scalar> even;
  Simd<1, Scalar> odd;
  const auto look_ahead = [&] {
    lanes.look_ahead<1, ahead * sizeof(Scalar)>(values + k);
    lanes.look_ahead<1, ahead * sizeof(Index)>(columns + k);
  };
  for (; k + 4 <= end; k += 4) {
    look_ahead();
    even = even + term(k);
    odd = odd + term(k + 1);
    even = even + term(k + 2);
    odd = odd + term(k + 3);
  }
  if (k + 2 <= end) {
    even = even + term(k);
    odd = odd + term(k + 1);
    k += 2;
  }
  return (k < end ? even + term(k) : even) + odd;
}

}  // namespace strata
