#pragma once

#include <span>

#include "strata/core/types.hpp"

namespace strata {

/// A summary of how uneven a matrix's rows are, from which formats decide whether they suit it.
struct RowShape {
  static constexpr Index window = 1024;
  Count entries = 0;
  Index rows = 0;
  /// These ratios are the stored values for each real entry, if each block is padded to its longest
  /// row. `padding` takes the rows as they come, and `sorted_padding` sorts them by length within
  /// each `window` first.
  double padding = 1;
  double sorted_padding = 1;
  /// `diagonal_padding` is that ratio if each block stored each of its diagonals whole. It is near
  /// 1 if adjacent rows have consecutive columns, and is estimated from a sample of blocks.
  double diagonal_padding = 1;
  /// `paired` says that the solver would like A x and Aᵀ u from one pass over the matrix.
  bool paired = false;
};

/// Takes a rank's rows as CSR in the host's memory.
RowShape shape_of(std::span<const Count> offsets, std::span<const Index> columns);

}  // namespace strata
