#include "strata/systems/generator.hpp"

namespace strata {

template <class Scalar>
HostCsr<Scalar> generate(const Communicator& world, const Partition& partition,
                         const Recipe& recipe) {
  const auto rows = static_cast<double>(recipe.rows);
  require_room_for_system(world, fmt::format("a system of {} rows", recipe.rows), rows,
                          bytes_of_entries<Scalar>(rows * recipe.entries_per_row));
  return assemble<Scalar>(world, partition, [&](Count row, std::vector<Term<Scalar>>& terms) {
    if constexpr (is_complex<Scalar>) {
      recipe.source(row, terms);
    } else {
      thread_local std::vector<Term<Complex>> wide;
      wide.clear();
      recipe.source(row, wide);
      for (const Term<Complex>& term : wide) terms.push_back({term.column, term.value.real});
    }
  });
}

template <class Scalar>
Recipe tiled(const HostCsr<Scalar>& tile, Count rows) {
  const Count size = tile.count();
  const Count half = size / 2;
  Count entries = 0;
  for (Count i = 0; i < size; ++i) {
    tile.for_each_entry(
        i, [&](Count j, const Scalar&) { entries += (i < half) != (j < half) ? 2 : 1; });
  }
  const auto source = [&tile, rows, size, half](Count row, std::vector<Term<Complex>>& terms) {
    const auto copy = [&](Count corner, bool joins) {
      const Count i = row - corner;
      tile.for_each_entry(i, [&](Count j, const Scalar& value) {
        if (corner + j >= rows || (joins && (i < half) == (j < half))) return;
        terms.push_back({corner + j, converted<Complex>(value)});
      });
    };
    const Count start = row / size * size;
    const Count joint = (row + half) / size * size;
    if (joint > 0 && joint == start) copy(joint - half, true);
    copy(start, false);
    if (joint > start && joint < rows) copy(joint - half, true);
  };
  return {.rows = rows,
          .entries_per_row = static_cast<double>(entries) / static_cast<double>(size),
          .complex = is_complex<Scalar>,
          .source = source};
}

#define INSTANTIATE(Scalar)                                                                \
  template HostCsr<Scalar> generate(const Communicator&, const Partition&, const Recipe&); \
  template Recipe tiled(const HostCsr<Scalar>&, Count);
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
