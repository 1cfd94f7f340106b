// Deliberately wrong modules, which the end-to-end tests expect the checks to catch.
#include "core/primitives.hpp"
#include "sparse/format.hpp"

namespace strata {
namespace {

/// Packs a real format after `change(column > row, value)` has rewritten the off-diagonal entries.
template <class Change>
std::unique_ptr<PackedParts> pack_changed(const SplitMatrix& matrix, const Change& change) {
  const Csr& source = *matrix.source;
  const std::vector<Count> offsets = source.offsets.to_host();
  const std::vector<Index> columns = source.columns.to_host();
  std::vector<double> values = source.values.to_host();
  for (Index row = 0; row < source.rows(); ++row) {
    for (Count k = offsets[row]; k < offsets[row + 1]; ++k) {
      values[k] = change(columns[k] > row, values[k]);
    }
  }
  detail::copy_to_device(const_cast<double*>(source.values.data()), values.data(),
                         source.values.bytes());
  return Formats::find("csr").pack(matrix);
}

std::unique_ptr<PackedParts> pack_minus_ones(const SplitMatrix& matrix) {
  return pack_changed(matrix, [](bool /*right*/, double /*value*/) { return -1.0; });
}

std::unique_ptr<PackedParts> pack_lopsided(const SplitMatrix& matrix) {
  return pack_changed(matrix, [](bool right, double value) { return right ? 0.9 * value : value; });
}

Ordering all_at_once(const Graph& graph) {
  const Index rows = graph.matrix.rows();
  return {.rows = counting(rows), .group_starts = {0, rows}};
}

const Formats::Entry knows_values({
    .info = {.name = "knows-values",
             .rules = Rules::research,
             .description = "Takes every entry for -1, which is right for HPCG alone"},
    .bytes_per_entry = 13,
    .pack = pack_minus_ones,
});

const Formats::Entry lopsided({
    .info = {.name = "lopsided",
             .rules = Rules::strict,
             .description = "Shrinks the entries right of the diagonal"},
    .bytes_per_entry = 13,
    .pack = pack_lopsided,
});

const Orderings::Entry racing({
    .info = {.name = "racing", .rules = Rules::strict, .description = "Calls all rows independent"},
    .order = all_at_once,
});

}  // namespace
}  // namespace strata
