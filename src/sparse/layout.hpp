#pragma once

#include <optional>
#include <vector>

#include "sparse/ordering.hpp"
#include "sparse/schedule.hpp"

namespace strata {

/// Where an ordering puts each row of a matrix and of its vectors. Every group is padded to whole
/// blocks with empty rows, whose vector entries are zero, so kernels need no masks.
struct Layout {
  /// Including padding.
  Index rows = 0;
  /// Where each group starts, in blocks, and the end of the last.
  std::vector<Index> group_starts;
  bool independent = true;
  /// As in the ordering.
  std::vector<Index> chain_starts;
  std::vector<Index> stage_starts;
  /// By original row.
  Array<Index> position;
  /// By position; `no_row` for padding.
  Array<Index> original;
  /// For kernels that read neighbours.
  Schedule near_rows;
  /// For kernels that do not.
  Schedule all_rows;

  [[nodiscard]] Index blocks() const { return rows / block_rows; }
  [[nodiscard]] Count vector_bytes() const { return rows * Count{sizeof(double)}; }
};

/// Throws unless the ordering holds each of `rows` rows once.
Layout lay_out(const Ordering& ordering, Index rows);

/// Runs as a wavefront where that pays, if given the furthest that an entry lies from the diagonal
/// in the original order.
Schedule plan_sweep(const Layout& layout, Direction direction, std::optional<Index> reach);

/// The blocks that hold at least one of these positions.
Schedule blocks_holding(const Layout& layout, const Array<Index>& positions);

}  // namespace strata
