#include "sparse/split.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "core/primitives.hpp"
#include "sparse/part_reader.hpp"
#include "sparse/traverse.hpp"

namespace strata {
namespace {

Array<std::uint32_t> column_keys(const Csr& matrix, const Layout& layout,
                                 const Array<Index>& coarse_positions) {
  const Index rows = matrix.rows();
  const Index padded_rows = layout.rows;
  Array<std::uint32_t> keys("column keys", Count{rows} + matrix.halo.ghosts());
  std::uint32_t* const key = keys.data();
  const Index* const position = layout.position.data();
  const Index* const original = layout.original.data();
  const Index* const coarse = coarse_positions.data();
  Kokkos::parallel_for(
      "key columns", Range(0, keys.size()), KOKKOS_LAMBDA(Count column) {
        const Count at = column < rows ? position[column] : padded_rows + column - rows;
        key[column] = static_cast<std::uint32_t>(2 * at);
      });
  Kokkos::parallel_for(
      "key coarse columns", Range(0, coarse_positions.size()),
      KOKKOS_LAMBDA(Count i) { key[original[coarse[i]]] |= 1U; });
  return keys;
}

/// Reads each row once, for its parts' lengths, its diagonal, its reach and its independence.
struct Survey {
  const Count* offsets;
  const Index* columns;
  const double* values;
  const std::uint32_t* keys;
  /// The first position of each group, and the end of the last.
  const Index* group_starts;
  Index groups;
  Index rows;
  Index padded_rows;
  Kokkos::Array<Index*, part_count> lengths;
  double* diagonal;

  KOKKOS_INLINE_FUNCTION void operator()(Count row, Index& reach, Index& dependent_row) const {
    using Filter = PartReader::KeyFilter;
    const auto position = static_cast<Index>(keys[row] / 2);
    const Filter lower(Part::lower, position, padded_rows);
    const Filter upper(Part::upper, position, padded_rows);
    const Filter corrected(Part::corrected, position, padded_rows);
    const Filter ghost(Part::ghost, position, padded_rows);
    const Index group = group_of(position);
    const auto group_start = static_cast<std::uint32_t>(group_starts[group]);
    const auto group_size = static_cast<std::uint32_t>(group_starts[group + 1]) - group_start;

    Kokkos::Array<Index, part_count> count{};
    Index in_group = 0;
    Index furthest = 0;
    Index diagonal_at = 0;
    const Index* const column = columns + offsets[row];
    const auto length = static_cast<Index>(offsets[row + 1] - offsets[row]);
    const auto own = static_cast<Index>(row);
    for (Index k = 0; k < length; ++k) {
      const std::uint32_t key = keys[column[k]];
      count[0] += lower.passes(key) ? 1 : 0;
      count[1] += upper.passes(key) ? 1 : 0;
      count[2] += corrected.passes(key) ? 1 : 0;
      count[3] += ghost.passes(key) ? 1 : 0;
      in_group += key / 2 - group_start < group_size ? 1 : 0;
      furthest = Kokkos::max(furthest, column[k] < rows ? Kokkos::abs(column[k] - own) : 0);
      diagonal_at = column[k] == own ? k : diagonal_at;
    }
    const Index on_diagonal = length - count[0] - count[1] - count[2] - count[3];
    for (std::size_t part = 0; part < part_count; ++part) lengths[part][position] = count[part];
    diagonal[position] = on_diagonal == 0 ? 0 : values[offsets[row] + diagonal_at];
    reach = Kokkos::max(reach, furthest);
    if (in_group > on_diagonal) dependent_row = Kokkos::max(dependent_row, own);
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index group_of(Index position) const {
    Index first = 0;
    for (Index count = groups; count > 1; count -= count / 2) {
      if (group_starts[first + count / 2] <= position) first += count / 2;
    }
    return first;
  }
};

}  // namespace

SplitMatrix split(const Csr& matrix, const Layout& layout, const Array<Index>& coarse_positions) {
  SplitMatrix result;
  result.source = &matrix;
  result.layout = &layout;
  result.column_keys = column_keys(matrix, layout, coarse_positions);
  result.diagonal = {"diagonal", layout.rows};
  Kokkos::Array<Index*, part_count> lengths{};
  for (std::size_t part = 0; part < part_count; ++part) {
    result.lengths.at(part) = {"row lengths", layout.rows};
    lengths[part] = result.lengths.at(part).data();
  }
  double* const diagonal = result.diagonal.data();
  for_each_row(
      "start with empty rows", layout.all_rows, KOKKOS_LAMBDA(Index row) {
        for (std::size_t part = 0; part < part_count; ++part) lengths[part][row] = 0;
        diagonal[row] = 0;
      });

  std::vector<Index> first_positions = layout.group_starts;
  for (Index& start : first_positions) start *= block_rows;
  const Array<Index> group_starts("group starts", first_positions);
  Index dependent_row = no_row;
  Kokkos::parallel_reduce("survey rows", Range(0, matrix.rows()),
                          Survey{.offsets = matrix.offsets.data(),
                                 .columns = matrix.columns.data(),
                                 .values = matrix.values.data(),
                                 .keys = result.column_keys.data(),
                                 .group_starts = group_starts.data(),
                                 .groups = static_cast<Index>(group_starts.size() - 1),
                                 .rows = matrix.rows(),
                                 .padded_rows = layout.rows,
                                 .lengths = lengths,
                                 .diagonal = diagonal},
                          Kokkos::Max<Index>(result.reach), Kokkos::Max<Index>(dependent_row));
  if (layout.independent && dependent_row >= 0) {
    throw std::logic_error(fmt::format(
        "the ordering puts row {} and a neighbour of it in one independent group", dependent_row));
  }

  Array<Index>& ghost_lengths = result.lengths.at(static_cast<std::size_t>(Part::ghost));
  result.boundary = nonzero_indices(ghost_lengths, block_rows, result.boundary_count);
  result.boundary_rows = in_order(static_cast<Index>(result.boundary.size() / block_rows));
  ghost_lengths = look_up(ghost_lengths, result.boundary);
  return result;
}

}  // namespace strata
