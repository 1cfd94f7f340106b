// Sliced ELL. A slice of adjacent rows is padded to its longest and stored slot by slot. The entry
// in lane l of a slot has the column base + l + offset, where the slot has the base and the entry
// has the offset, of 8, 16 or 32 bits as its slice needs.
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/primitives.hpp"
#include "sparse/row_kernels.hpp"

namespace strata {
namespace {

constexpr int lowest_slice = 8;

struct alignas(16) Slice {
  Index first_slot;
  Index slots;
  /// The first slot among the offsets of this width.
  Index first_offset;
  /// 0 if every offset is zero and none is stored, which only the research rules allow.
  Index offset_bytes;
};

template <int W, class Scalar, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Pack<W, Scalar> gather_shifted(const Scalar* x, const Offset* offsets) {
  return Pack<W, Scalar>::gather(x, [offsets](int lane) { return Count{lane} + offsets[lane]; });
}

template <int W, class Scalar, class Offset>
STRATA_CALLED_FUNCTION Pack<W, Scalar> gather_block(const Scalar* x, const Offset* offsets) {
  return gather_shifted<W>(x, offsets);
}

template <int W, class Offset>
KOKKOS_FORCEINLINE_FUNCTION bool all_zero(const Offset* offsets) {
  constexpr int per_word = 8 / sizeof(Offset);
  std::uint64_t any = 0;
  for (int lane = 0; lane < W; lane += per_word) {
    std::uint64_t word = 0;
    std::memcpy(&word, &offsets[lane], sizeof word);
    any |= word;
  }
  return any == 0;
}

template <class Scalar>
struct SellRows {
  const Slice* slices;
  const Index* bases;
  const Scalar* values;
  const std::int8_t* narrow;
  const std::int16_t* medium;
  const std::int32_t* wide;
  int height_bits;

  template <int W, class Also = Untransposed>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W, Scalar> product(Lanes<W> lanes, Index row, const Scalar* x,
                                                      Also also = {}) const {
    const Slice slice = slices[row >> height_bits];
    if (1 << height_bits == block_rows && slice.offset_bytes <= 1) [[likely]] {
      const Index lane = W == block_rows ? 0 : row & (block_rows - 1);
      return sum<slots_in_flight>(lanes, slice, block_rows, lane, narrow, x, also.template rows<W>(0));
    }
    return any_product(*this, lanes, row, x, also);
  }

  /// For lower slices and wider offsets.
  template <int W, class Also>
  STRATA_CALLED_FUNCTION static Pack<W, Scalar> any_product(SellRows self, Lanes<W> lanes, Index row,
                                                          const Scalar* x, Also also) {
    constexpr int piece = W == 1 ? 1 : lowest_slice;
    const Lanes<piece> few{.hints = lanes.hints};
    const Index height = 1 << self.height_bits;
    return Pack<W, Scalar>::template join<piece>([&](int first) {
      const Slice slice = self.slices[(row + first) >> self.height_bits];
      const auto with = [&](const auto* offsets) {
        return self.sum<1>(few, slice, height, (row + first) & (height - 1), offsets, x, also.template rows<piece>(first));
      };
      if (slice.offset_bytes <= 1) return with(self.narrow);
      return slice.offset_bytes == 2 ? with(self.medium) : with(self.wide);
    });
  }

  template <int Batch, int W, class Offset, class Also>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W, Scalar> sum(Lanes<W> lanes, const Slice& slice, Index height,
                                                  Index lane, const Offset* offsets,
                                                  const Scalar* x, [[maybe_unused]] const Also& also) const {
    const Scalar* const value = values + (Count{slice.first_slot} * height + lane);
    const Index* const base = bases + slice.first_slot;
    const auto value_in = [&](Count k) { return lanes.stream(value + k * height); };
    const bool runs = slice.offset_bytes == 0;
    const Offset* const offset =
        runs ? nullptr : offsets + (Count{slice.first_offset} * height + lane);
    if constexpr (W == 1) {
      if (runs) {
        return sum_row<Batch>(slice.slots, x, value_in, [&](Count k) { return base[k] + lane; });
      }
      return sum_row<Batch>(slice.slots, x, value_in, [&](Count k) {
        return base[k] + lane + lanes.once(offset + k * height);
      });
    } else {
      Pack<W, Scalar> total;
      for (Count k = 0; k < slice.slots; ++k) {
        const Count first = base[k] + lane;
        if (!runs) lanes.template look_ahead<1, 512>(offset + k * height);
        // Where the indices turn out to be consecutive, a plain load is several times cheaper.
        if (runs || all_zero<W>(offset + k * height)) {
          const auto slot = value_in(k);
          total = total + slot * Pack<W, Scalar>::load(x + first);
          also.add(first, slot);
        } else {
          const Offset* const shift = offset + k * height;
          const auto factors = W == block_rows ? gather_block<W>(x + first, shift) : gather_shifted<W>(x + first, shift);
          const auto slot = value_in(k);
          total = total + slot * factors;
          also.scatter([&](int l) { return first + l + shift[l]; }, slot);
        }
      }
      return total;
    }
  }
};

/// Deals a row's entries into its slice's slots, each where the base suits it best, so that a short
/// row's gaps fall where its neighbours have entries that it lacks. Calls `put(slot, offset,
/// value)` once for every slot.
template <class Scalar, class Put>
KOKKOS_FORCEINLINE_FUNCTION void deal(const PartReader<Scalar>& part, Index row, Index lane,
                                      Index slots, const Index* base, const Put& put) {
  constexpr Index lookahead = 32;
  const auto pad = [&](Index slot) {
    const Index column = base[slot] + lane;
    put(slot, Kokkos::clamp(column, 0, part.columns() - 1) - column, Scalar{});
  };
  Index slot = 0;
  Index gaps = slots - part.length(row);
  part.for_each_entry(row, [&](Index column, const Scalar& value) {
    const Index wanted = column - lane;
    if (gaps > 0 && base[slot] != wanted) {
      Index best = slot;
      for (Index other = slot + 1; other <= slot + Kokkos::min(gaps, Index{lookahead}); ++other) {
        if (Kokkos::abs(base[other] - wanted) < Kokkos::abs(base[best] - wanted)) best = other;
      }
      for (; slot < best; ++slot, --gaps) pad(slot);
    }
    put(slot, wanted - base[slot], value);
    ++slot;
  });
  for (; slot < slots; ++slot) pad(slot);
}

template <class Scalar>
KOKKOS_INLINE_FUNCTION Index longest_row(const PartReader<Scalar>& part, Count slice,
                                         Index height) {
  const auto first = static_cast<Index>(slice * height);
  Index longest = first;
  for (Index row = first + 1; row < first + height; ++row) {
    if (part.length(row) > part.length(longest)) longest = row;
  }
  return longest;
}

KOKKOS_FORCEINLINE_FUNCTION Index bytes_for(Index lowest, Index highest) {
  if (lowest < INT16_MIN || highest > INT16_MAX) return 4;
  if (lowest < INT8_MIN || highest > INT8_MAX) return 2;
  return lowest == highest ? 0 : 1;
}

template <class Scalar>
class SlicedEll {
 public:
  SlicedEll(const PartReader<Scalar>& part, const Parameters& parameters)
      : height_(parameters.whole("height").value_or(block_rows)),
        height_bits_(std::countr_zero(static_cast<unsigned>(height_))),
        least_bytes_(parameters.whole("bits").value_or(0) / 8),
        slices_("sell slices", part.rows() / height_) {
    shape_slices(part);
    // Where most slices will have 8-bit offsets, all get them in the pass that writes the values.
    if (least_bytes_ == 1) narrow_ = {"sell offsets", values_.size()};
    fill_values(part);
    if (least_bytes_ == 0) narrow_ = fill_offsets<std::int8_t>(part);
    medium_ = fill_offsets<std::int16_t>(part);
    wide_ = fill_offsets<std::int32_t>(part);
  }

  [[nodiscard]] SellRows<Scalar> rows() const {
    return {.slices = slices_.data(),
            .bases = bases_.data(),
            .values = values_.data(),
            .narrow = narrow_.data(),
            .medium = medium_.data(),
            .wide = wide_.data(),
            .height_bits = height_bits_};
  }

  [[nodiscard]] Count bytes() const {
    const Count unread = least_bytes_ == 1 ? medium_.size() + wide_.size() : 0;
    return slices_.bytes() + bases_.bytes() + values_.bytes() + narrow_.bytes() - unread +
           medium_.bytes() + wide_.bytes();
  }

  // The steps of construction are public, as nvcc requires of functions with kernels.

  /// A slice's longest row sets its slots and their bases.
  void shape_slices(const PartReader<Scalar>& part) {
    const Index height = height_;
    const Index least_bytes = least_bytes_;
    Array<Count> starts("sell starts", slices_.size() + 1);
    Count* const start = starts.data();
    Kokkos::parallel_for(
        "sell lengths", Range(0, slices_.size()),
        KOKKOS_LAMBDA(Count s) { start[s] = part.length(longest_row(part, s, height)); });
    const Count slots = exclusive_scan(starts);
    require_free_memory("the format sell",
                        static_cast<double>(slots * height) * (sizeof(Scalar) + least_bytes));
    if (slots > std::numeric_limits<Index>::max()) {
      throw std::length_error("sell holds at most 2^31 slots on a rank; use more ranks");
    }
    bases_ = {"sell bases", slots};
    values_ = {"sell values", slots * height};

    Slice* const slices = slices_.data();
    Index* const bases = bases_.data();
    Kokkos::parallel_for(
        "sell bases", Range(0, slices_.size()), KOKKOS_LAMBDA(Count s) {
          const auto first = static_cast<Index>(start[s]);
          slices[s] = {.first_slot = first,
                       .slots = static_cast<Index>(start[s + 1]) - first,
                       .first_offset = first,
                       .offset_bytes = least_bytes};
          const Index row = longest_row(part, s, height);
          const Index lane = row % height;
          Index slot = first;
          part.for_each_entry(
              row, [&](Index column, const Scalar& /*value*/) { bases[slot++] = column - lane; });
        });
  }

  /// Also marks each slice with the width that its offsets need.
  void fill_values(const PartReader<Scalar>& part) {
    const int bits = height_bits_;
    const Index least_bytes = least_bytes_;
    Slice* const slices = slices_.data();
    const Index* const bases = bases_.data();
    Scalar* const values = values_.data();
    std::int8_t* const narrow = narrow_.data();
    for_each_row(
        "sell values", part.schedule(), KOKKOS_LAMBDA(Index row) {
          Slice& slice = slices[row >> bits];
          const Index lane = row & ((1 << bits) - 1);
          const Count first = slice.first_slot;
          Index lowest = 0;
          Index highest = 0;
          deal(part, row, lane, slice.slots, bases + first,
               [&](Index slot, Index offset, const Scalar& value) {
                 const Count at = ((first + slot) << bits) + lane;
                 values[at] = value;
                 if (narrow != nullptr) narrow[at] = static_cast<std::int8_t>(offset);
                 lowest = Kokkos::min(lowest, offset);
                 highest = Kokkos::max(highest, offset);
               });
          const Index bytes = bytes_for(lowest, highest);
          if (bytes > least_bytes) Kokkos::atomic_max(&slice.offset_bytes, bytes);
        });
  }

  /// The offsets of the slices that are marked as needing this type.
  template <class Offset>
  Array<Offset> fill_offsets(const PartReader<Scalar>& part) {
    const int bits = height_bits_;
    Slice* const slices = slices_.data();
    Index slots = 0;
    Kokkos::parallel_scan(
        "sell offset starts", Range(0, slices_.size()),
        KOKKOS_LAMBDA(Count s, Index & before, bool final) {
          if (slices[s].offset_bytes != sizeof(Offset)) return;
          if (final) slices[s].first_offset = before;
          before += slices[s].slots;
        },
        slots);
    Array<Offset> offsets("sell offsets", Count{slots} * height_);
    if (slots == 0) return offsets;
    const Index* const bases = bases_.data();
    Offset* const to = offsets.data();
    for_each_row(
        "sell offsets", part.schedule(), KOKKOS_LAMBDA(Index row) {
          const Slice slice = slices[row >> bits];
          if (slice.offset_bytes != sizeof(Offset)) return;
          const Index lane = row & ((1 << bits) - 1);
          deal(part, row, lane, slice.slots, bases + slice.first_slot,
               [&](Index slot, Index offset, const Scalar& /*value*/) {
                 to[((Count{slice.first_offset} + slot) << bits) + lane] =
                     static_cast<Offset>(offset);
               });
        });
    return offsets;
  }

 private:
  Index height_;
  int height_bits_;
  Index least_bytes_;
  Array<Slice> slices_;
  Array<Index> bases_;
  Array<Scalar> values_;
  Array<std::int8_t> narrow_;
  Array<std::int16_t> medium_;
  Array<std::int32_t> wide_;
};

constexpr std::array parameters{
    Parameter{"height", "32", "8|16|32", "Rows in a slice"},
    sorting_window("1"),
    Parameter{"bits", "8", "8|16|32", "The narrowest offsets; a slice takes wider ones if it must"},
};

const Formats::Entry entry({
    .info = {.name = "sell",
             .rules = Rules::strict,
             .description = "Sliced ELL with an 8-, 16- or 32-bit offset for each entry",
             .preference = 1,
             .parameters = parameters},
    .bytes_per_entry = 9.2,
    .pack = pack_as<SlicedEll>,
});

std::optional<std::string> offer(const RowShape& shape) {
  // Sorting breaks up runs of columns, so it must save more than a little.
  if (shape.padding < 1.15 * shape.sorted_padding && shape.padding < 1.5) return "";
  if (shape.sorted_padding < 1.5) return fmt::format("window={}", RowShape::window);
  return std::nullopt;
}

// Without the parameter bits, the narrowest offsets have none.
const Formats::Entry runs_entry({
    .info = {.name = "sell-runs",
             .rules = Rules::research,
             .description = "Sliced ELL with one index for each run of consecutive columns",
             .preference = 2,
             .parameters = std::span(parameters).first<2>()},
    .bytes_per_entry = 8.2,
    .pack = pack_as<SlicedEll>,
    .offer = offer,
});

}  // namespace
}  // namespace strata
