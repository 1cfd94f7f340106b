#include "core/primitives.hpp"
#include "sparse/row_kernels.hpp"

namespace strata {
namespace {

struct CsrRows {
  const Count* starts;
  const Index* columns;
  const double* values;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W> product(Lanes<W> /*lanes*/, Index first,
                                              const double* x) const {
    return Pack<W>::generate([&](int lane) {
      const Count begin = starts[first + lane];
      const Count end = starts[first + lane + 1];
      prefetch_stream<128>(values + begin);
      prefetch_stream<64>(columns + begin);
      // Two sums halve the chain of dependent additions.
      double even = 0;
      double odd = 0;
      Count k = begin;
      for (; k + 1 < end; k += 2) {
        even += values[k] * x[columns[k]];
        odd += values[k + 1] * x[columns[k + 1]];
      }
      return (k < end ? even + values[k] * x[columns[k]] : even) + odd;
    });
  }
};

class CompressedRows {
 public:
  explicit CompressedRows(const PartReader& part) : starts_("csr starts", part.rows() + 1) {
    fill(part);
  }

  [[nodiscard]] CsrRows rows() const {
    return {.starts = starts_.data(), .columns = columns_.data(), .values = values_.data()};
  }
  [[nodiscard]] Count bytes() const { return starts_.bytes() + columns_.bytes() + values_.bytes(); }

  // Public and outside the constructor, as nvcc requires of a function with kernels.
  void fill(const PartReader& part) {
    Count* const start = starts_.data();
    for_each_row(
        "csr lengths", part.schedule(),
        KOKKOS_LAMBDA(Index row) { start[row] = part.length(row); });
    const Count entries = exclusive_scan(starts_);
    columns_ = {"csr columns", entries};
    values_ = {"csr values", entries};
    Index* const columns = columns_.data();
    double* const values = values_.data();
    for_each_row(
        "csr entries", part.schedule(), KOKKOS_LAMBDA(Index row) {
          Count k = start[row];
          part.for_each_entry(row, [&](Index column, double value) {
            columns[k] = column;
            values[k++] = value;
          });
        });
  }

 private:
  Array<Count> starts_;
  Array<Index> columns_;
  Vector values_;
};

const Formats::Entry entry({
    .info = {.name = "csr",
             .rules = Rules::strict,
             .description = "Compressed rows with 32-bit columns"},
    .bytes_per_entry = 12.9,
    .pack = pack_as<CompressedRows>,
});

}  // namespace
}  // namespace strata
