// A whole format module: plain ELL, in which every row has as many slots as the longest.
#include "sparse/row_kernels.hpp"

namespace strata {
namespace {

/// What kernels copy and call.
struct PaddedRows {
  const Index* columns;
  const double* values;
  Count rows;
  Index slots;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W> product(Lanes<W> /*lanes*/, Index row,
                                              const double* x) const {
    Pack<W> sum;
    for (Count at = row; at < slots * rows; at += rows) {
      const auto factors = Pack<W>::generate([&](int lane) { return x[columns[at + lane]]; });
      sum = sum + Pack<W>::stream(values + at) * factors;
    }
    return sum;
  }
};

Index longest_row(const PartReader& part) {
  Index longest = 0;
  Kokkos::parallel_reduce(
      "longest row", Range(0, part.rows()),
      KOKKOS_LAMBDA(Count row, Index & most) {
        most = Kokkos::max(most, part.length(static_cast<Index>(row)));
      },
      Kokkos::Max<Index>(longest));
  return std::max(longest, 0);
}

void fill(const PartReader& part, Array<Index>& column_array, Vector& value_array) {
  Index* const columns = column_array.data();
  double* const values = value_array.data();
  const Count rows = part.rows();
  const Count size = value_array.size();
  for_each_row(
      "fill ell", part.schedule(), KOKKOS_LAMBDA(Index row) {
        Count at = row;
        const auto put = [&](Index column, double value) {
          columns[at] = column;
          values[at] = value;
          at += rows;
        };
        part.for_each_entry(row, put);
        while (at < size) put(0, 0.0);
      });
}

/// Owns one part of a matrix.
class Padded {
 public:
  explicit Padded(const PartReader& part)
      : rows_(part.rows()),
        slots_(longest_row(part)),
        columns_("ell columns", rows_ * slots_),
        values_("ell values", rows_ * slots_) {
    fill(part, columns_, values_);
  }

  [[nodiscard]] PaddedRows rows() const {
    return {.columns = columns_.data(), .values = values_.data(), .rows = rows_, .slots = slots_};
  }
  [[nodiscard]] Count bytes() const { return columns_.bytes() + values_.bytes(); }

 private:
  Count rows_;
  Index slots_;
  Array<Index> columns_;
  Vector values_;
};

const Formats::Entry entry({
    .info = {.name = "example", .rules = Rules::strict, .description = "Plain ELL"},
    .bytes_per_entry = 27,
    .pack = pack_as<Padded>,
});

}  // namespace
}  // namespace strata
