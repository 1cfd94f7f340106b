// How kernels read sliced ELL. The entry in lane l of a slot has the column base + l + offset,
// where the slot has the base and the entry has the offset, of 8, 16 or 32 bits as its slice needs.
#pragma once

#include <cstdint>
#include <cstring>

#include "sparse/row_kernels.hpp"

namespace strata::sell {

inline constexpr int lowest_slice = 8;

struct alignas(16) Slice {
  Index first_slot;
  Index slots;
  /// The first slot among the offsets of this width.
  Index first_offset;
  /// 0 if every offset is zero and none is stored, which only the research rules allow.
  Index offset_bytes;
};

/// Whether the columns are consecutive. A plain load is then several times cheaper than a gather.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION bool all_zero(const std::int8_t* offsets) {
  std::uint64_t any = 0;
  for (int lane = 0; lane < W; lane += sizeof any) {
    std::uint64_t word = 0;
    std::memcpy(&word, &offsets[lane], sizeof word);
    any |= word;
  }
  return any == 0;
}

template <int W, class Scalar, class Offset>
KOKKOS_FORCEINLINE_FUNCTION Pack<W, Scalar> gather_shifted(const Scalar* x, const Offset* shift) {
  return Pack<W, Scalar>::gather(x, [shift](int lane) { return Count{lane} + shift[lane]; });
}

template <int W, class Scalar, class Offset>
STRATA_CALLED_FUNCTION Pack<W, Scalar> gather_rarely(const Scalar* x, const Offset* shift) {
  // The rows of a dense matrix all have the same column in a slot.
  Offset differences = 0;
  for (int lane = 0; lane < W; ++lane) {
    differences |=
        static_cast<Offset>(shift[lane] + lane - shift[0]);  // NOLINT(bugprone-signed-bitwise)
  }
  return differences == 0 && shift[0] > INT8_MIN + W ? Pack<W, Scalar>::all(x[shift[0]])
                                                     : gather_shifted<W>(x, shift);
}

/// The slots of some adjacent rows of a slice.
template <class Scalar, class Offset>
struct Slots {
  const Index* base;
  const Scalar* value;
  /// Null if every slot is a run of columns.
  const Offset* offset;
  Index count;
  Index height;
  Index lane;

  template <int Batch>
  KOKKOS_FORCEINLINE_FUNCTION Pack<1, Scalar> sum_one(Lanes<1> lanes, const Scalar* x) const {
    const auto value_in = [&](Count k) { return lanes.stream(value + k * height); };
    if (offset == nullptr) {
      return sum_row<Batch>(count, x, value_in, [&](Count k) { return base[k] + lane; });
    }
    return sum_row<Batch>(count, x, value_in, [&](Count k) {
      return base[k] + lane + lanes.once(offset + k * height);
    });
  }

  template <int W, class Also>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W, Scalar> sum(Lanes<W> lanes, const Scalar* x,
                                                  const Also& also) const {
    if constexpr (sizeof(Offset) == 1) {
      if (offset == nullptr) return loop<true>(lanes, x, also);
    }
    return loop<false>(lanes, x, also);
  }

  template <bool Runs, int W, class Also>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W, Scalar> loop(Lanes<W> lanes, const Scalar* x,
                                                   const Also& also) const {
    constexpr bool narrow = sizeof(Offset) == 1;
    Pack<W, Scalar> total;
    for (Count k = 0; k < count; ++k) {
      const Count first = base[k] + lane;
      bool run = Runs;  // NOLINT(misc-const-correctness): in some instances it is not
      if constexpr (!Runs) {
        lanes.template look_ahead<W * sizeof(Offset), 512 * sizeof(Offset)>(offset + k * height);
        if constexpr (narrow) run = all_zero<W>(offset + k * height);
      }
      if (run) [[likely]] {
        const auto slot = lanes.stream(value + k * height);
        total = total + Pack<W, Scalar>::load(x + first) * slot;
        also.add(first, slot);
        continue;
      }
      const Offset* const shift = offset + k * height;
      const auto factors = narrow && W == block_rows ? gather_rarely<W>(x + first, shift)
                                                     : gather_shifted<W>(x + first, shift);
      const auto slot = lanes.stream(value + k * height);
      total = total + factors * slot;
      also.scatter([&](int l) { return first + l + shift[l]; }, slot);
    }
    // A copy, or the sums would live in the caller's memory and be stored for every slot.
    return Pack<W, Scalar>(total);
  }
};

/// For lower slices and wider offsets. The slots come as plain arguments, which travel in
/// registers.
template <int W, class Scalar, class Offset, class Also>
STRATA_CALLED_FUNCTION Pack<W, Scalar> sum_any(const Index* base, const Scalar* value,
                                               const Offset* offset, const Scalar* x, Index count,
                                               Index height, Index lane, Lanes<W> lanes,
                                               [[maybe_unused]] Also also,
                                               [[maybe_unused]] int first_lane) {
  const Slots<Scalar, Offset> slots{
      base, value, offset, count, W == block_rows ? W : height, W == block_rows ? 0 : lane};
  if constexpr (W == 1) {
    return slots.template sum_one<1>(lanes, x);
  } else {
    return slots.sum(lanes, x, also.template rows<W>(first_lane));
  }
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
    const bool whole = 1 << height_bits == block_rows;
    if (whole && slice.offset_bytes <= 1) [[likely]] {
      const auto slots =
          slots_of(slice, narrow, block_rows, W == block_rows ? 0 : row & (block_rows - 1));
      if constexpr (W == 1) {
        return slots.template sum_one<slots_in_flight>(lanes, x);
      } else {
        const auto rows = also.template rows<W>(0);
        return lanes.unswitched([&](Lanes<W> fixed) { return slots.sum(fixed, x, rows); });
      }
    }
    if constexpr (W > 1) {
      if (!whole) return low_product(*this, lanes, row, x, also);
    }
    return any_product(lanes, row, 0, x, also);
  }

  template <int W, class Also>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W, Scalar> any_product(Lanes<W> lanes, Index row, int first_lane,
                                                          const Scalar* x, Also also) const {
    const Index height = 1 << height_bits;
    const Slice slice = slices[row >> height_bits];
    const auto with = [&](const auto* offsets) {
      const auto slots = slots_of(slice, offsets, height, row & (height - 1));
      return sum_any(slots.base, slots.value, slots.offset, x, slots.count, height, slots.lane,
                     lanes, also, first_lane);
    };
    if constexpr (W < block_rows) {
      if (slice.offset_bytes <= 1) return with(narrow);
    }
    return slice.offset_bytes == 2 ? with(medium) : with(wide);
  }

  template <int W, class Also>
  STRATA_CALLED_FUNCTION static Pack<W, Scalar> low_product(SellRows self, Lanes<W> lanes,
                                                            Index row, const Scalar* x, Also also) {
    const Lanes<lowest_slice> few{.hints = lanes.hints, .bypass = lanes.bypass};
    return Pack<W, Scalar>::template join<lowest_slice>(
        [&](int first) { return self.any_product(few, row + first, first, x, also); });
  }

  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION Slots<Scalar, Offset> slots_of(const Slice& slice,
                                                             const Offset* offsets, Index height,
                                                             Index lane) const {
    return {.base = bases + slice.first_slot,
            .value = values + (Count{slice.first_slot} * height + lane),
            .offset = slice.offset_bytes == 0
                          ? nullptr
                          : offsets + (Count{slice.first_offset} * height + lane),
            .count = slice.slots,
            .height = height,
            .lane = lane};
  }
};

}  // namespace strata::sell
