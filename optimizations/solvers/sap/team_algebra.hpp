// The operations of algebra.hpp for a GPU, where each thread of a team takes one entry of a tile.
// Each operation ends with a barrier.
#pragma once

#include "optimizations/solvers/sap/pivots.hpp"
#include "strata/core/team.hpp"

namespace strata::sap {

template <class Number>
struct TeamAlgebra {
  using Scalar = Number;
  using Real = RealOf<Scalar>;
  static constexpr int side = 16;
  static constexpr int lanes = 1;
  static constexpr Count height = side;
  static constexpr Count area = height * side;
  static_assert(!on_gpu || area == Team::size);

  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION static void subtract(Team team, Scalar* to, const Scalar* a,
                                                   const Scalar* b, Index count) {
    const int entry = team.rank();
    if constexpr (Columns == 1) {
      // A vector has too few entries for the team, so each thread takes one entry of every block.
      Scalar sum{};
      for (Count block = 0; block < count; ++block) {
        sum += a[block * area + entry] * b[block * height + entry / side];
      }
      Scalar* const terms = team.scratch<Scalar>();
      terms[entry] = sum;
      team.barrier();
      if (entry < side) {
        for (int c = 1; c < side; ++c) sum += terms[c * height + entry];
        to[entry] -= sum;
      }
    } else if (entry < Columns * side) {
      Scalar sum{};
      for (Count block = 0; block < count; ++block) {
        sum += product_at(entry, a + block * area, b + block * Columns * height);
      }
      to[entry] -= sum;
    }
    team.barrier();
  }

  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION static void subtract_from_each(Team team, Scalar* to, const Scalar* a,
                                                             const Scalar* b, Index count) {
    constexpr int entries = Columns * side;
    for (Count at = team.rank(); at < Count{count} * entries; at += Team::size) {
      to[at] -= product_at(static_cast<int>(at % entries), a + at / entries * area, b);
    }
    team.barrier();
  }

  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION static void negated_product(Team team, Scalar* to, const Scalar* a,
                                                          const Scalar* b) {
    const bool has_entry = team.rank() < Columns * side;
    const Scalar product = has_entry ? product_at(team.rank(), a, b) : Scalar{};
    team.barrier();
    if (has_entry) to[team.rank()] = -product;
    team.barrier();
  }

  /// Brings `count` consecutive blocks into the cache.
  KOKKOS_FORCEINLINE_FUNCTION static void prefetch(Team team, const Scalar* blocks, Index count) {
    constexpr Count sector = 32 / sizeof(Scalar);
    for (Count at = team.rank() * sector; at < count * area; at += Team::size * sector) {
      prefetch_on_gpu(blocks + at);
    }
  }

  /// Returns to thread r the largest magnitude in row r of the block.
  KOKKOS_FORCEINLINE_FUNCTION static Real row_sizes(Team team, const Scalar* block) {
    Real size = 0;
    for (int c = 0; c < side && team.rank() < side; ++c) {
      size = Kokkos::max(size, magnitude(block[c * height + team.rank()]));
    }
    team.barrier();
    return size;
  }

  /// Replaces a block by its negated inverse. Thread k chooses pivot k, and returns 1 if it had to
  /// boost it.
  KOKKOS_FORCEINLINE_FUNCTION static Index invert(Team team, Scalar* block, Real size) {
    const int entry = team.rank();
    const int r = entry % side;
    const int c = entry / side;
    Index boosts = 0;
    int chosen = 0;
    for (int k = 0; k < side; ++k) {
      Scalar* const column = block + k * height;
      if (entry == k) {
        chosen = choose_pivot<side>(block, k);
        boost(column[k], size, boosts);
      }
      team.barrier();
      const Scalar scaled = (r == k ? scalar_of<Scalar>(1) : column[r]) / column[k];
      const Scalar kept = r == k ? Scalar{} : block[entry];
      const Scalar next = c == k ? scaled : kept - block[c * height + k] * scaled;
      team.barrier();
      block[entry] = k + 1 < side ? next : -next;
      team.barrier();
    }
    // The last row has no other column to choose.
    for (int k = side - 2; k >= 0; --k) {
      if (entry == k) swap_rows<side>(block, k, chosen);
      team.barrier();
    }
    return boosts;
  }

 private:
  /// Returns one entry of the product a b.
  KOKKOS_FORCEINLINE_FUNCTION static Scalar product_at(int entry, const Scalar* a,
                                                       const Scalar* b) {
    const Scalar* const row = a + entry % side;
    const Scalar* const column = b + (entry - entry % side);
    Scalar sum{};
    for (int k = 0; k < side; ++k) sum += row[k * height] * column[k];
    return sum;
  }
};

}  // namespace strata::sap
