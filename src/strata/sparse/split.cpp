#include "strata/sparse/split.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "strata/core/primitives.hpp"
#include "strata/sparse/part_reader.hpp"
#include "strata/sparse/traverse.hpp"

namespace strata {
namespace {

Array<std::uint32_t> column_keys(const Pattern& matrix, const Layout& layout,
                                 const Array<Index>& coarse_positions) {
  const Index rows = matrix.rows();
  const Index padded_rows = layout.rows;
  Array<std::uint32_t> keys("column keys", Count{rows} + matrix.halo.ghosts());
  std::uint32_t* const key = keys.data();
  const Index* const position = layout.position.data();
  const Index* const original = layout.original.data();
  const Index* const coarse = coarse_positions.data();
  Kokkos::parallel_for(
      "key columns", range(0, keys.size()), KOKKOS_LAMBDA(Count column) {
        const Count at = column < rows ? position[column] : padded_rows + column - rows;
        key[column] = static_cast<std::uint32_t>(2 * at);
      });
  Kokkos::parallel_for(
      "key coarse columns", range(0, coarse_positions.size()),
      KOKKOS_LAMBDA(Count i) { key[original[coarse[i]]] |= 1U; });
  return keys;
}

/// A range of consecutive positions.
struct Positions {
  Index first;
  Index size;

  /// Returns 1 if the column with this key lies in the range, and otherwise 0.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index holds(std::uint32_t key) const {
    return key / 2 - static_cast<std::uint32_t>(first) < static_cast<std::uint32_t>(size) ? 1 : 0;
  }
};

/// The positions of a group, of its chain and of its stage. A row may have neighbours in other
/// groups of its chain, and outside its stage. Any other neighbour could be relaxed at the same
/// time as the row. Without chains, `chain` and `stage` are empty.
struct IndependenceRanges {
  Positions group;
  Positions chain;
  Positions stage;
};

std::vector<IndependenceRanges> independence_ranges(const Layout& layout) {
  const auto run = [&](Index first, Index last) {
    const Index start = layout.group_starts[first] * block_rows;
    return Positions{.first = start, .size = layout.group_starts[last] * block_rows - start};
  };
  const std::vector<Index>& chains = layout.chain_starts;
  const std::vector<Index>& stages = layout.stage_starts;
  std::vector<IndependenceRanges> all;
  for (Index group = 0; group + 1 < std::ssize(layout.group_starts); ++group) {
    all.push_back({.group = run(group, group + 1), .chain = {}, .stage = {}});
  }
  for (std::size_t stage = 0; stage + 1 < stages.size(); ++stage) {
    for (Index chain = stages[stage]; chain < stages[stage + 1]; ++chain) {
      for (Index group = chains[chain]; group < chains[chain + 1]; ++group) {
        all[group].chain = run(chains[chain], chains[chain + 1]);
        all[group].stage = run(chains[stages[stage]], chains[stages[stage + 1]]);
      }
    }
  }
  return all;
}

/// A kernel that reads each row once. It counts the row's entries in each part, finds its diagonal
/// entry, and reports the row if a neighbour could be relaxed at the same time.
struct RowScan {
  const Count* offsets;
  const Index* columns;
  const std::uint32_t* keys;
  const IndependenceRanges* surroundings;
  Index groups;
  Index padded_rows;
  Kokkos::Array<Index*, part_count> lengths;
  Index* diagonal;

  KOKKOS_INLINE_FUNCTION void operator()(Count row, Index& dependent_row) const {
    const auto position = static_cast<Index>(keys[row] / 2);
    const KeyFilter lower(Part::lower, position, padded_rows);
    const KeyFilter upper(Part::upper, position, padded_rows);
    const KeyFilter corrected(Part::corrected, position, padded_rows);
    const KeyFilter ghost(Part::ghost, position, padded_rows);
    const IndependenceRanges around = surroundings[group_of(position)];

    Kokkos::Array<Index, part_count> count{};
    Index conflicts = 0;
    Index diagonal_at = no_row;
    const Index* const column = columns + offsets[row];
    const auto length = static_cast<Index>(offsets[row + 1] - offsets[row]);
    const auto own = static_cast<Index>(row);
    for (Index k = 0; k < length; ++k) {
      const std::uint32_t key = keys[column[k]];
      count[0] += lower.passes(key) ? 1 : 0;
      count[1] += upper.passes(key) ? 1 : 0;
      count[2] += corrected.passes(key) ? 1 : 0;
      count[3] += ghost.passes(key) ? 1 : 0;
      conflicts += around.group.holds(key) + around.stage.holds(key) - around.chain.holds(key);
      diagonal_at = column[k] == own ? k : diagonal_at;
    }

    for (std::size_t part = 0; part < part_count; ++part) lengths[part][position] = count[part];
    diagonal[position] = diagonal_at;
    // The diagonal entry lies in the row's own group, so it has been counted as one conflict.
    if (conflicts > (diagonal_at == no_row ? 0 : 1)) {
      dependent_row = Kokkos::max(dependent_row, own);
    }
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index group_of(Index position) const {
    return last_not_above(groups, position,
                          [&](Index group) { return surroundings[group].group.first; });
  }
};

void survey_for_sweeps(SplitMatrix& result) {
  const Pattern& matrix = *result.source;
  const Layout& layout = *result.layout;
  Kokkos::Array<Index*, part_count> lengths{};
  for (std::size_t part = 0; part < part_count; ++part) {
    result.lengths.at(part) = {"row lengths", layout.rows};
    lengths[part] = result.lengths.at(part).data();
  }
  Index* const diagonal = result.diagonal_entries.data();
  for_each_row(
      "start with empty rows", layout.vector_schedule, KOKKOS_LAMBDA(Index row) {
        for (std::size_t part = 0; part < part_count; ++part) lengths[part][row] = 0;
        diagonal[row] = no_row;
      });

  const Array<IndependenceRanges> surroundings("surroundings", independence_ranges(layout));
  Index dependent_row = no_row;
  Kokkos::parallel_reduce("survey rows", range(0, matrix.rows()),
                          RowScan{.offsets = matrix.offsets.data(),
                                  .columns = matrix.columns.data(),
                                  .keys = result.column_keys.data(),
                                  .surroundings = surroundings.data(),
                                  .groups = static_cast<Index>(surroundings.size()),
                                  .padded_rows = layout.rows,
                                  .lengths = lengths,
                                  .diagonal = diagonal},
                          Kokkos::Max<Index>(dependent_row));
  if (layout.independent && dependent_row >= 0) {
    throw std::logic_error(fmt::format(
        "the ordering would relax row {} and a neighbour of it at the same time", dependent_row));
  }
}

void survey_for_products(SplitMatrix& result) {
  const Layout& layout = *result.layout;
  const auto lengths_of = [&](Part part) {
    return (result.lengths.at(static_cast<std::size_t>(part)) = {"row lengths", layout.rows})
        .data();
  };
  Index* const own = lengths_of(Part::lower);
  Index* const ghosts = lengths_of(Part::ghost);
  Index* const diagonal = result.diagonal_entries.data();
  const Count* const offsets = result.source->offsets.data();
  const Index* const columns = result.source->columns.data();
  const Index* const original = layout.original.data();
  const Index rows = result.source->rows();
  Index furthest = 0;
  Index moved = 0;
  Kokkos::parallel_reduce(
      "survey whole rows", range(0, layout.rows),
      KOKKOS_LAMBDA(Count position, Index & reach, Index & shift) {
        const Index row = original[position];
        const Count first = row == no_row ? 0 : offsets[row];
        const Index length = row == no_row ? 0 : static_cast<Index>(offsets[row + 1] - first);
        Index count = 0;
        Index diagonal_at = no_row;
        Index distance = 0;
        for (Index k = 0; k < length; ++k) {
          const Index column = columns[first + k];
          count += column < rows ? 1 : 0;
          distance = Kokkos::max(distance, column < rows ? Kokkos::abs(column - row) : 0);
          diagonal_at = column == row ? k : diagonal_at;
        }
        own[position] = count;
        ghosts[position] = length - count;
        diagonal[position] = diagonal_at;
        reach = Kokkos::max(reach, distance);
        if (row != no_row) {
          shift = Kokkos::max(shift, Kokkos::abs(static_cast<Index>(position) - row));
        }
      },
      Kokkos::Max<Index>(furthest), Kokkos::Max<Index>(moved));
  result.in_place = moved <= 0;
  // The layout may have moved both a row and its column, each by up to `moved` positions.
  result.reach = static_cast<Index>(std::clamp<Count>(furthest + Count{2} * moved, 0, layout.rows));
}

}  // namespace

SplitMatrix split(const Pattern& matrix, const Layout& layout,
                  const Array<Index>& coarse_positions) {
  SplitMatrix result;
  result.source = &matrix;
  result.layout = &layout;
  result.column_keys = column_keys(matrix, layout, coarse_positions);
  result.diagonal_entries = {"diagonal entries", layout.rows};
  (layout.swept ? survey_for_sweeps : survey_for_products)(result);

  Array<Index>& ghost_lengths = result.lengths.at(static_cast<std::size_t>(Part::ghost));
  result.boundary = nonzero_indices(ghost_lengths, block_rows, result.boundary_count);
  result.boundary_rows =
      in_order(static_cast<Index>(result.boundary.size() / block_rows), layout.tasks());
  ghost_lengths = look_up(ghost_lengths, result.boundary);
  return result;
}

template <class Scalar>
Array<Scalar> diagonal_of(const SplitMatrix& matrix, const Array<DoubleOf<Scalar>>& values) {
  Array<Scalar> diagonal("diagonal", matrix.layout->rows);
  Scalar* const to = diagonal.data();
  const DoubleOf<Scalar>* const value = values.data();
  const Count* const offsets = matrix.source->offsets.data();
  const Index* const original = matrix.layout->original.data();
  const Index* const entry = matrix.diagonal_entries.data();
  for_each_row(
      "take diagonal", matrix.layout->matrix_schedule, KOKKOS_LAMBDA(Index row) {
        to[row] = entry[row] == no_row
                      ? Scalar{}
                      : converted<Scalar>(value[offsets[original[row]] + entry[row]]);
      });
  return diagonal;
}

#define INSTANTIATE(Scalar) \
  template Array<Scalar> diagonal_of(const SplitMatrix&, const Array<DoubleOf<Scalar>>&);
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
