// What ELL, JAD and HYB share: slots that hold a value and a 32-bit column for each row of a block.
// They differ in where a block's slots lie.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "sparse/row_kernels.hpp"

namespace strata {

/// `Places` has `slots(row)`, and `of(row)`, which returns a function from a slot to its index.
/// `slots_ahead` is how far to prefetch.
template <class Scalar, class Places>
struct SlotRows {
  static_assert(Places::slots_ahead > 0);

  Places places;
  const Index* columns;
  const Scalar* values;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W, Scalar> product(Lanes<W> lanes, Index row,
                                                      const Scalar* x) const {
    const auto at = places.of(row);
    const Index slots = places.slots(row);
    if constexpr (W == 1) {
      return sum_row(
          slots, x, [&](Count k) { return lanes.stream(values + at(k)); },
          [&](Count k) { return lanes.once(columns + at(k)); });
    } else {
      Pack<W, Scalar> total;
      for (Count k = 0; k < slots; ++k) {
        const Scalar* const value = values + at(k);
        const Index* const column = columns + at(k);

        lanes.template look_ahead<W * sizeof(Scalar), Places::slots_ahead * sizeof(Scalar) * W>(
            value);
        lanes.template look_ahead<W * sizeof(Index), Places::slots_ahead * sizeof(Index) * W>(
            column);
        total = total + Pack<W, Scalar>::load(value) *
                            Pack<W, Scalar>::gather(x, [column](int lane) { return column[lane]; });
      }
      return total;
    }
  }
};

template <class Scalar>
struct SlotArrays {
  Array<Index> columns;
  Array<Scalar> values;

  template <class Places>
  [[nodiscard]] SlotRows<Scalar, Places> rows(const Places& places) const {
    return {.places = places, .columns = columns.data(), .values = values.data()};
  }
  [[nodiscard]] Count bytes() const { return columns.bytes() + values.bytes(); }
};

/// Stores as many of each row's entries as it has slots, and pads the rest.
template <class Scalar, class Places>
SlotArrays<Scalar> fill_slots(const char* format, const PartReader<Scalar>& part,
                              const Places& places, Count size) {
  require_free_memory(format, static_cast<double>(size) * (sizeof(Scalar) + sizeof(Index)));
  SlotArrays<Scalar> arrays{.columns = {"slot columns", size}, .values = {"slot values", size}};
  Index* const columns = arrays.columns.data();
  Scalar* const values = arrays.values.data();
  for_each_row(
      "fill slots", part.schedule(), KOKKOS_LAMBDA(Index row) {
        const auto at = places.of(row);
        const Index slots = places.slots(row);
        Index slot = 0;
        // Padding repeats the row's last column, which is in cache by then.
        Index last = 0;
        part.for_each_entry(row, [&](Index column, const Scalar& value) {
          if (slot == slots) return;
          columns[at(slot)] = last = column;
          values[at(slot++)] = value;
        });
        for (; slot < slots; ++slot) {
          columns[at(slot)] = last;
          values[at(slot)] = Scalar{};
        }
      });
  return arrays;
}

/// A block's slots follow one another. Over a whole group, column by column, they would be more
/// streams than a core can prefetch.
struct Rectangles {
  static constexpr int slots_ahead = 12;
  struct alignas(16) Block {
    Count first;
    Index slots;
  };
  struct At {
    Count first;
    KOKKOS_FORCEINLINE_FUNCTION Count operator()(Count slot) const {
      return first + slot * block_rows;
    }
  };
  const Block* blocks;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index slots(Index row) const {
    return blocks[row / block_rows].slots;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION At of(Index row) const {
    return {blocks[row / block_rows].first + row % block_rows};
  }
};

/// ELL with a width for each group: a colour's rows have like lengths, but the colours do not.
template <class Scalar>
class GroupedEll {
 public:
  /// `width_for` gets the lengths of a group's rows, and may reorder them.
  GroupedEll(const char* format, const PartReader<Scalar>& part,
             const std::function<Index(std::span<Index>)>& width_for) {
    std::vector<Index> lengths = part.lengths_on_host();
    const std::vector<Index> starts = part.group_starts();
    std::vector<Rectangles::Block> blocks;
    Count size = 0;
    for (std::size_t group = 0; group + 1 < starts.size(); ++group) {
      const Index rows = (starts[group + 1] - starts[group]) * block_rows;
      if (rows == 0) continue;
      const Index width = width_for(std::span(lengths).subspan(blocks.size() * block_rows, rows));
      for (Index row = 0; row < rows; row += block_rows) {
        blocks.push_back({.first = size, .slots = width});
        size += Count{block_rows} * width;
      }
    }
    blocks_ = {"ell blocks", blocks};
    arrays_ = fill_slots(format, part, Rectangles{blocks_.data()}, size);
  }

  [[nodiscard]] SlotRows<Scalar, Rectangles> rows() const {
    return arrays_.rows(Rectangles{blocks_.data()});
  }
  [[nodiscard]] Count bytes() const { return blocks_.bytes() + arrays_.bytes(); }

 private:
  Array<Rectangles::Block> blocks_;
  SlotArrays<Scalar> arrays_;
};

}  // namespace strata
