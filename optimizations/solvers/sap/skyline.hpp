// Block LU within an envelope. L is stored by block rows and U by block columns, each from its
// first block that is not zero, so every update is a product of two contiguous runs. L has a unit
// diagonal, and U's diagonal blocks are kept as negated inverses.
#pragma once

#include "optimizations/solvers/sap/algebra.hpp"
#include "optimizations/solvers/sap/blocks.hpp"

namespace strata::sap {

template <class Algebra>
struct Skyline {
  using Scalar = Algebra::Scalar;
  Team team;
  const StepBounds* edges;
  Scalar* lower_blocks;
  Scalar* upper_blocks;
  Index steps;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Scalar* lower(Index row, Index column) const {
    return lower_blocks + (edges[row].lower + column) * Algebra::area;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Scalar* upper(Index row, Index column) const {
    return upper_blocks + (edges[column].upper + row) * Algebra::area;
  }

  /// Does step i: factors block row i and block column i, once all earlier ones are factored.
  /// Returns how many pivots it boosted.
  [[nodiscard]] STRATA_CALLED_FUNCTION Index factor(Index i) const {
    const StepBounds edge = edges[i];
    const auto sizes = Algebra::row_sizes(team, upper(i, i));
    for (Index j = edge.first_lower; j < i; ++j) {
      const Index k = Kokkos::max(edge.first_lower, edges[j].first_upper);
      if (k < j) {
        Algebra::template subtract<Algebra::side>(team, lower(i, j), lower(i, k), upper(k, j),
                                                  j - k);
      }
      Algebra::template negated_product<Algebra::side>(team, lower(i, j), lower(i, j), upper(j, j));
    }
    for (Index j = edge.first_upper; j <= i; ++j) {
      const Index k = Kokkos::max(edges[j].first_lower, edge.first_upper);
      if (k < j) {
        Algebra::template subtract<Algebra::side>(team, upper(j, i), lower(j, k), upper(k, i),
                                                  j - k);
      }
    }
    return Algebra::invert(team, upper(i, i), sizes);
  }

  // These two solve with L and with U in place. `x` holds `Columns` vectors from step `from` on.
  // The forward solve takes the earlier steps to be zero, and the backward solve does not compute
  // them.

  template <int Columns>
  STRATA_CALLED_FUNCTION void forward(Scalar* x, Index from) const {
    const auto at = [=](Index i) { return x + (i - from) * (Columns * Algebra::height); };
    for (Index i = from; i < steps; ++i) {
      const Index k = Kokkos::max(from, edges[i].first_lower);
      if (k == i) continue;
      if constexpr (on_gpu) {
        if (const Index later = i + steps_ahead; later < steps) {
          const Index first = Kokkos::max(from, edges[later].first_lower);
          Algebra::prefetch(team, lower(later, first), later - first);
        }
      } else if constexpr (Columns == 1) {
        for (Index j = k; j < Kokkos::min(i, k + 4 * 16 / Algebra::side); ++j) {
          prefetch<bytes>(lower(i, j), factors_ahead);
        }
      }
      Algebra::template subtract<Columns>(team, at(i), lower(i, k), at(k), i - k);
    }
  }

  template <int Columns>
  STRATA_CALLED_FUNCTION void backward(Scalar* x, Index from) const {
    const auto at = [=](Index i) { return x + (i - from) * (Columns * Algebra::height); };
    for (Index j = steps - 1; j >= from; --j) {
      if constexpr (on_gpu) {
        if (const Index later = j - steps_ahead; later >= from) {
          const Index first = Kokkos::max(from, edges[later].first_upper);
          Algebra::prefetch(team, upper(first, later), later - first + 1);
        }
      }
      prefetch<bytes>(upper(j, j), -factors_ahead);
      Algebra::template negated_product<Columns>(team, at(j), upper(j, j), at(j));
      const Index first = Kokkos::max(from, edges[j].first_upper);
      Algebra::template subtract_from_each<Columns>(team, at(first), upper(first, j), at(j),
                                                    j - first);
    }
  }

 private:
  /// A GPU's solve prefetches the blocks of the step that comes so much later.
  static constexpr Index steps_ahead = 2;
  static constexpr int bytes = Algebra::area * sizeof(Scalar);
};

}  // namespace strata::sap
