#pragma once

#include <optional>
#include <vector>

#include "core/registry.hpp"
#include "sparse/csr.hpp"

namespace strata {

/// What an ordering may look at.
struct Graph {
  const Pattern& matrix;
  /// The rows that multigrid restricts and corrects; empty on the coarsest level.
  const Array<Index>& coarse_rows;
  /// A hint that the rows are the points of this box, x fastest.
  std::optional<Triple> grid;
};

/// The order of the forward sweep, as groups of rows that follow one another.
struct Ordering {
  /// Every row once.
  Array<Index> rows;
  /// Where each group starts in `rows`, and the end of the last.
  std::vector<Index> group_starts;
  /// Whether no two rows of a group are neighbours, so that they can be relaxed at once. This is
  /// checked. Otherwise one thread takes them in turn.
  bool independent = true;

  /// Optional, for independent groups: consecutive groups form a chain, which one CPU thread takes
  /// from start to end, and consecutive chains with no neighbours in each other form a stage. These
  /// count groups and chains, and each ends with the total.
  std::vector<Index> chain_starts{};  // NOLINT(readability-redundant-member-init): optional
  std::vector<Index> stage_starts{};  // NOLINT(readability-redundant-member-init): optional
};

/// Puts row i in group `group_of_row[i]`, which is below `groups`. Rows keep their order in a
/// group.
Ordering order_by_group(const Array<Index>& group_of_row, Index groups);

/// Within each run of `window` rows of an independent group, puts the longest first. A sweep's
/// result stays the same.
void sort_by_length(Ordering& ordering, const Pattern& matrix, Index window);

/// How uneven a matrix's rows are.
struct RowShape {
  static constexpr Index window = 1024;
  Count entries = 0;
  Index rows = 0;
  /// Slots for each entry, if blocks of rows are padded to their longest: as they come, and sorted by
  /// length within that window.
  double padding = 1;
  double sorted_padding = 1;
};

RowShape shape_of(const Pattern& matrix);

struct OrderingModule {
  static constexpr std::string_view kind = "ordering";
  ModuleInfo info;
  Ordering (*order)(const Graph&, const Parameters&);
};

using Orderings = Registry<OrderingModule>;

}  // namespace strata
