// Splitting sorts the entries of a reordered matrix into parts, which a format stores separately,
// so that each kernel reads only the entries that it needs. The diagonal becomes a vector. For the
// row at position p, any other entry belongs to
//
// - the lower part, L, if its column's position is below p;
// - the upper part, U, if that position is above p and is not that of a coarse row;
// - the corrected part, C, if that position is above p and is that of a coarse row;
// - the ghost part if its column belongs to another rank.
//
// C is apart from U because the coarse-grid correction changes x only in the coarse rows, so U x
// stays valid across it (see smoother.hpp). A matrix whose layout is not swept needs no triangles.
// Its lower part holds all of the rank's own columns, including the diagonal, and it has no U or C.
//
// The split copies no entries. It gives each CSR column a key,
//
//   key = 2 * position + (1 if the column is that of a coarse row),
//
// where ghost g counts as position `layout.rows + g`. One look-up thus gives both an entry's new
// column and its part. A format reads the original CSR through a PartReader, which filters each row
// by these keys.
#pragma once

#include <array>
#include <cstdint>

#include "strata/sparse/csr.hpp"
#include "strata/sparse/layout.hpp"

namespace strata {

/// The parts of a matrix, which the head of this file defines.
enum class Part : std::uint8_t {
  lower,      ///< A forward sweep has already passed these columns.
  upper,      ///< These columns lie ahead of a forward sweep, and are not those of coarse rows.
  corrected,  ///< These columns lie ahead of a forward sweep, and are those of coarse rows.
  ghost,      ///< These columns belong to other ranks. The part has only the boundary rows.
};
inline constexpr std::size_t part_count = 4;

/// A pattern that has been split into parts under a layout. It points to both, so it must not
/// outlive them.
struct SplitMatrix {
  const Pattern* source = nullptr;
  const Layout* layout = nullptr;
  /// `column_keys[column]` is the key of that column of the CSR pattern.
  Array<std::uint32_t> column_keys;
  /// `lengths[part][row]` is the number of entries that the row has in that part. Rows are numbered
  /// by position, except in the ghost part, where they follow `boundary`.
  std::array<Array<Index>, part_count> lengths;
  /// `diagonal_entries[position]` is the index of the diagonal entry within that row of the CSR
  /// pattern, or `no_row` if the row has none.
  Array<Index> diagonal_entries;

  /// The boundary rows are those with ghost columns. `boundary` lists their positions, padded with
  /// `no_row` to whole blocks, and `boundary_rows` visits the blocks of that list.
  Array<Index> boundary;
  Index boundary_count = 0;
  Schedule boundary_rows;

  /// The reach is a bound on how many positions a column of this rank lies from its row. It is
  /// computed only if the layout is not swept.
  Index reach = 0;
  /// `in_place` says that the layout is not swept and has moved no row, so the CSR columns are
  /// positions already.
  bool in_place = false;

  [[nodiscard]] bool has(Part part) const {
    return part == Part::ghost ? boundary_count > 0 : layout->swept || part == Part::lower;
  }
};

/// Splits the pattern under the layout. `coarse_positions` lists the positions of the coarse rows.
/// Throws a std::logic_error if rows that the layout calls independent are neighbours.
SplitMatrix split(const Pattern& matrix, const Layout& layout,
                  const Array<Index>& coarse_positions);

/// Returns the diagonal in the order of positions, with zeros for padding and for rows that have no
/// diagonal entry. `values` holds the entries in the order of the CSR pattern.
template <class Scalar>
Array<Scalar> diagonal_of(const SplitMatrix& matrix, const Array<DoubleOf<Scalar>>& values);

}  // namespace strata
