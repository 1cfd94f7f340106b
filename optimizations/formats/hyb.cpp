// The hybrid format stores the first entries of each row as ELL, and the rest as coordinates (COO)
// sorted by row.
#include <algorithm>
#include <numeric>

#include "optimizations/formats/plain_slots.hpp"
#include "strata/core/primitives.hpp"

namespace strata {
namespace {

template <class Scalar>
struct HybRows {
  SlotRows<Scalar, Rectangles> ell;
  /// `starts[block]` is the block's first coordinate entry, and `rows[k]` is the row of entry k
  /// within its block.
  const Count* starts;
  const std::int8_t* rows;
  const Index* columns;
  const Scalar* values;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Simd<W, Scalar> product(Lanes<W> lanes, Index row,
                                                      const Scalar* x) const {
    using One = Simd<1, Scalar>;
    Count k = starts[row / block_rows];
    const Count end = starts[row / block_rows + 1];
    const Simd<W, Scalar> regular = ell.product(lanes, row, x);
    if (k == end) return regular;
    const Index first = row % block_rows;
    // A work item with a single row finds that row's first entry by bisection.
    for (Count after = W == block_rows ? k : end; k < after;) {
      const Count middle = (k + after) / 2;
      if (rows[middle] < first) {
        k = middle + 1;
      } else {
        after = middle;
      }
    }
    return regular + Simd<W, Scalar>::template join<1>([&](int lane) {
             One sum;
             for (; k < end && rows[k] == first + lane; ++k) {
               sum = sum + One::load(values + k) * One::load(x + columns[k]);
             }
             return sum;
           });
  }
};

/// Returns how many rows of each group are longer than that group's width.
template <class Scalar>
std::vector<Index> count_longer_rows(const PartReader<Scalar>& part,
                                     const std::vector<Index>& widths) {
  const Array<Index> starts("group starts", part.group_starts());
  const GroupOfBlock group_of{.starts = starts.data(), .groups = static_cast<Index>(widths.size())};
  const Array<Index> tried("widths", widths);
  Array<Index> counts("longer rows", std::vector<Index>(widths.size()));
  const Index* const width = tried.data();
  Index* const count = counts.data();
  for_each_index(
      "count longer rows", part.rows() / block_rows, KOKKOS_LAMBDA(Count block) {
        const Index group = group_of(block);
        const auto first = static_cast<Index>(block * block_rows);
        Index longer = 0;
        for (Index row = first; row < first + block_rows; ++row) {
          longer += part.length(row) > width[group] ? 1 : 0;
        }
        if (longer > 0) Kokkos::atomic_add(count + group, longer);
      });
  return counts.to_host();
}

/// Returns each group's ELL width by the rule of Bell and Garland: the least width that fewer than
/// a third of the rows exceed. A bisection finds it for all groups at once.
template <class Scalar>
std::vector<Index> typical_lengths(const PartReader<Scalar>& part) {
  const std::vector<Index> starts = part.group_starts();
  std::vector<Index> enough = longest_rows_of_groups(part);
  std::vector<Index> least(enough.size());
  while (least != enough) {
    std::vector<Index> tried(least.size());
    std::ranges::transform(least, enough, tried.begin(),
                           [](Index low, Index high) { return std::midpoint(low, high); });
    const std::vector<Index> longer = count_longer_rows(part, tried);
    for (std::size_t group = 0; group < tried.size(); ++group) {
      const Count rows = Count{starts[group + 1] - starts[group]} * block_rows;
      if (longer[group] <= (rows - 1) / 3) {
        enough[group] = tried[group];
      } else {
        least[group] = tried[group] + 1;
      }
    }
  }
  return enough;
}

template <class Scalar>
std::vector<Index> ell_widths(const PartReader<Scalar>& part, std::optional<Index> most) {
  if (!most) return typical_lengths(part);
  std::vector<Index> widths = longest_rows_of_groups(part);
  for (Index& width : widths) width = std::min(width, *most);
  return widths;
}

template <class Scalar>
class Hybrid {
 public:
  Hybrid(const PartReader<Scalar>& part, const Parameters& parameters)
      : ell_("the format hyb", part, ell_widths(part, parameters.whole("width"))),
        starts_("coo starts", part.rows() / block_rows + 1) {
    fill_coordinates(part);
  }

  [[nodiscard]] HybRows<Scalar> rows() const {
    return {.ell = ell_.rows(),
            .starts = starts_.data(),
            .rows = rows_.data(),
            .columns = columns_.data(),
            .values = values_.data()};
  }
  [[nodiscard]] Count bytes() const {
    return ell_.bytes() + starts_.bytes() + rows_.bytes() + columns_.bytes() + values_.bytes();
  }

  // This step is public and outside the constructor, as nvcc requires of a function with kernels.
  void fill_coordinates(const PartReader<Scalar>& part) {
    const Rectangles ell = ell_.rows().places;
    Count* const start = starts_.data();
    const Range blocks = range(0, starts_.size() - 1);
    Kokkos::parallel_for(
        "coo lengths", blocks, KOKKOS_LAMBDA(Count block) {
          const auto first = static_cast<Index>(block * block_rows);
          start[block] = 0;
          for (Index row = first; row < first + block_rows; ++row) {
            start[block] += Kokkos::max(0, part.length(row) - ell.slots(row));
          }
        });
    const Count entries = exclusive_scan(starts_);
    require_free_memory("the format hyb",
                        static_cast<double>(entries) * (sizeof(Scalar) + sizeof(Index) + 1));
    rows_ = {"coo rows", entries};
    columns_ = {"coo columns", entries};
    values_ = {"coo values", entries};
    std::int8_t* const rows = rows_.data();
    Index* const columns = columns_.data();
    Scalar* const values = values_.data();
    Kokkos::parallel_for(
        "coo entries", blocks, KOKKOS_LAMBDA(Count block) {
          Count k = start[block];
          for (Index lane = 0; k < start[block + 1]; ++lane) {
            const auto row = static_cast<Index>(block * block_rows + lane);
            Index in_ell = ell.slots(row);
            part.for_each_entry(row, [&](Index column, const Scalar& value) {
              if (in_ell-- > 0) return;
              rows[k] = static_cast<std::int8_t>(lane);
              columns[k] = column;
              values[k++] = value;
            });
          }
        });
  }

 private:
  GroupedEll<Scalar> ell_;
  Array<Count> starts_;
  Array<std::int8_t> rows_;
  Array<Index> columns_;
  Array<Scalar> values_;
};

constexpr std::array parameters{
    Parameter{"width", "auto", "auto|0|N", "The most entries of a row that go into ELL"},
};

const Formats::Entry entry({
    .info = {.name = "hyb",
             .rules = Rules::strict,
             .description = "ELL for typical rows, and coordinates for what longer ones have left",
             .parameters = parameters},
    .bytes_per_entry = 12.1,
    .pack = pack_as<Hybrid>,
});

}  // namespace
}  // namespace strata
