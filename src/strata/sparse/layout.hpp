#pragma once

#include <vector>

#include "strata/core/device.hpp"
#include "strata/sparse/ordering.hpp"
#include "strata/sparse/schedule.hpp"

namespace strata {

/// The place of each row in a reordered matrix and in its vectors. A row's number in the new order
/// is called its position. Every group is padded to whole blocks with empty rows, whose vector
/// entries are zero, so kernels need no masks.
struct Layout {
  /// `rows` counts all positions, including those of padding.
  Index rows = 0;
  /// Group g takes the blocks from `group_starts[g]` up to `group_starts[g + 1]`.
  std::vector<Index> group_starts;
  bool independent = true;
  /// A swept layout is for Gauss-Seidel sweeps, and its matrices are split into triangles. Any
  /// other layout is only for products.
  bool swept = true;
  /// `threaded` is false if there is too little work to wake a CPU's threads for.
  bool threaded = true;
  /// The chains and stages are copied from the Ordering, which explains them. Both lists may be
  /// empty.
  std::vector<Index> chain_starts;
  std::vector<Index> stage_starts;
  /// `position[row]` is the position of the row with that original number.
  Array<Index> position;
  /// `original[position]` is the original number of the row at that position, or `no_row` for
  /// padding.
  Array<Index> original;
  /// Kernels that read neighbouring rows, such as products, use this schedule. It visits every
  /// block, in an order that keeps neighbours close together.
  Schedule matrix_schedule;
  /// Kernels that read no neighbours, such as vector updates, visit every block by this schedule.
  Schedule vector_schedule;

  [[nodiscard]] Index blocks() const { return rows / block_rows; }
  [[nodiscard]] Index groups() const { return static_cast<Index>(group_starts.size() - 1); }
  /// Returns the number of groups that have rows, which under a colouring are the colours.
  [[nodiscard]] Index colors() const;
  /// Returns the share of the rows that are only there to fill blocks.
  [[nodiscard]] double padding() const {
    return rows > 0 ? 1 - static_cast<double>(position.size()) / rows : 0;
  }
  [[nodiscard]] int tasks() const { return threaded ? device::task_count() : 1; }
};

/// Returns the layout for sweeps in this ordering. Throws a std::logic_error unless the ordering
/// holds each of the `rows` rows exactly once.
Layout lay_out(const Ordering& ordering, Index rows);

/// Returns a layout that is only for products. The ordering must have one group, and should move
/// rows only a little. `matrix_schedule` gives the threads even shares of the work, counted mainly
/// in entries.
Layout lay_out_for_products(const Ordering& ordering, const Pattern& matrix);

/// Returns a schedule for a kernel that writes to columns up to `reach` positions from its rows,
/// such as a transposed product. No two threads then write to the same column at the same time. The
/// schedule has no stages if the threads have too few rows to keep that far apart.
Schedule plan_scatter(const Layout& layout, Index reach);

/// Returns a flag for each block, which is 1 if the block holds at least one of these positions.
Array<Index> flag_blocks(const Layout& layout, const Index* positions, Count count);
/// Returns a schedule of one stage that visits the flagged blocks.
Schedule flagged_blocks(const Layout& layout, const Array<Index>& flags);

}  // namespace strata
