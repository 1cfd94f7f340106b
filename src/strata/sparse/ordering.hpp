#pragma once

#include <optional>
#include <span>
#include <vector>

#include "strata/core/registry.hpp"
#include "strata/sparse/csr.hpp"

namespace strata {

/// The input of an ordering module. Two rows are neighbours if either has an entry in the other's
/// column.
struct Graph {
  const Pattern& matrix;
  /// The coarse rows are those that multigrid restricts and corrects. The list is empty if there is
  /// no coarser level.
  const Array<Index>& coarse_rows;
  /// If a grid is given, the rows are the points of that box, with x running fastest. An ordering
  /// may use this hint or ignore it.
  std::optional<Triple> grid;
};

/// The order in which the forward Gauss-Seidel sweep relaxes the rows. The order is cut into
/// groups. A group is a run of rows that the sweep can usually relax at once, such as one colour or
/// one level.
struct Ordering {
  /// `rows` lists every row exactly once, in the order of the sweep.
  Array<Index> rows;
  /// Group g takes the elements of `rows` from `group_starts[g]` up to `group_starts[g + 1]`.
  std::vector<Index> group_starts;
  /// Groups are independent if no two rows of a group are neighbours, so that they can be relaxed
  /// at once. `split` checks this claim. If they are not, one thread relaxes the rows one by one.
  bool independent = true;

  /// An ordering with independent groups may also arrange them in chains and stages, which spares a
  /// CPU barriers. A chain is a run of consecutive groups that one thread sweeps from start to end.
  /// A stage is a run of consecutive chains with no neighbours in one another, so threads can sweep
  /// them at the same time. `chain_starts` counts groups, `stage_starts` counts chains, and each
  /// ends with the total.
  std::vector<Index> chain_starts{};  // NOLINT(readability-redundant-member-init): optional
  std::vector<Index> stage_starts{};  // NOLINT(readability-redundant-member-init): optional
};

/// A colour or a level for each row.
struct Coloring {
  /// `of_row[row]` is the turn of that row's colour in the forward sweep, from 0 up to `count`.
  Array<Index> of_row;
  Index count = 0;
};

/// Returns the ordering that has row i in group `group_of_row[i]`, which must be below `groups`.
/// The rows of a group keep their original order.
Ordering order_by_group(const Array<Index>& group_of_row, Index groups);

/// Does the same within each window of consecutive rows, so that no row leaves its window. There
/// must be at least one. The result's `group_starts` are those of the first window.
Ordering order_windows_by_key(std::span<const Index> window_starts, const Array<Index>& key_of_row,
                              Index keys);

struct OrderingModule {
  static constexpr std::string_view kind = "ordering";
  ModuleInfo info;
  Ordering (*order)(const Graph&, const Parameters&);
};

using Orderings = Registry<OrderingModule>;

}  // namespace strata
