// Deliberately wrong modules, which the end-to-end tests expect the checks to catch.
#include "core/primitives.hpp"
#include "solvers/method.hpp"

namespace strata {
namespace {

/// Packs a real format after `change(column > row, value)` has rewritten the off-diagonal entries.
template <class Change>
std::unique_ptr<PackedParts<double>> pack_changed(const Packing<double>& packing,
                                                  const Change& change) {
  const Pattern& pattern = *packing.matrix.source;
  const std::vector<Count> offsets = pattern.offsets.to_host();
  const std::vector<Index> columns = pattern.columns.to_host();
  std::vector<double> values = packing.values.to_host();
  for (Index row = 0; row < pattern.rows(); ++row) {
    for (Count k = offsets[row]; k < offsets[row + 1]; ++k) {
      values[k] = change(columns[k] > row, values[k]);
    }
  }
  return Formats::choose("csr")->pack.real({.matrix = packing.matrix,
                                            .values = {"changed", values},
                                            .parameters = packing.parameters,
                                            .hints = true});
}

std::unique_ptr<PackedParts<double>> pack_minus_ones(const Packing<double>& packing) {
  return pack_changed(packing, [](bool /*right*/, double /*value*/) { return -1.0; });
}

std::unique_ptr<PackedParts<double>> pack_lopsided(const Packing<double>& packing) {
  return pack_changed(packing,
                      [](bool right, double value) { return right ? 0.9 * value : value; });
}

std::unique_ptr<PackedParts<Complex>> pack_faithfully(const Packing<Complex>& packing) {
  return Formats::choose("csr")->pack.complex(packing);
}

Ordering all_at_once(const Graph& graph, const Parameters& /*parameters*/) {
  const Index rows = graph.matrix.rows();
  return {.rows = counting(rows), .group_starts = {0, rows}};
}

/// Fails on every rank but the root, which is left waiting for them.
template <class Scalar>
class Deserter final : public Method<Scalar> {
 public:
  Deserter(Task<Scalar>& task, const Parameters& /*parameters*/) {
    if (!task.world().is_root()) throw std::runtime_error("deserted");
    task.world().barrier();
  }
  std::optional<Status> improve(const Pass<Scalar>& pass) override {
    pass.keep();
    return Status::breakdown;
  }
};

const Solvers::Entry deserter({
    .info = {.name = "deserter", .rules = Rules::strict, .description = "Fails on some ranks"},
    .make = solve_by<Deserter>,
});

const Formats::Entry knows_values({
    .info = {.name = "knows-values",
             .rules = Rules::research,
             .description = "Takes every entry for -1, which is right for HPCG alone"},
    .bytes_per_entry = 13,
    .pack = {.real = pack_minus_ones, .complex = nullptr},
});

const Formats::Entry lopsided({
    .info = {.name = "lopsided",
             .rules = Rules::strict,
             .description = "Shrinks the entries right of the diagonal"},
    .bytes_per_entry = 13,
    .pack = {.real = pack_lopsided, .complex = pack_faithfully},
});

const Orderings::Entry racing({
    .info = {.name = "racing", .rules = Rules::strict, .description = "Calls all rows independent"},
    .order = all_at_once,
});

}  // namespace
}  // namespace strata
