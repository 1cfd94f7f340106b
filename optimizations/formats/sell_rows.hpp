// This file has the kernels that read sliced ELL, which sell.cpp builds.
//
// A slice is a run of `height` adjacent rows: 8, 16 or 32. A row's number within its slice is its
// lane. The slice has as many slots as its longest row has entries. A slot holds one entry of each
// row, or a zero as padding, so one SIMD load or one warp reads a whole slot. For slot k of a
// slice, the row in a given lane has
//
//   value  = values[(first_slot + k) * height + lane]
//   offset = offsets[(first_offset + k) * height + lane]
//   column = bases[first_slot + k] + offset - origin
//
// A slot's base is the column of the longest row's entry minus that row's lane. Adjacent rows tend
// to have adjacent columns, so a column usually lies near base + lane, and its offset is small. The
// slot is called a run if every column is exactly base + lane.
//
// Each slice has its own width of offsets. `offsets` stands for the array `narrow` if they have 8
// bits, and for `medium` if they have 16. A slice that needs more stores plain 32-bit columns in
// `wide`, and ignores its bases. In the format `sell-runs`, a slice whose slots are all runs stores
// no offsets at all.
#pragma once

#include <cstdint>
#include <cstring>

#include "strata/sparse/row_kernels.hpp"

namespace strata::sell {

/// A slice has at least this many rows.
inline constexpr int least_slice_height = 8;

struct alignas(16) Slice {
  Index first_slot;
  Index slots;
  /// The slice's offsets start at this slot of the array for their width.
  Index first_offset;
  /// Each offset takes 1, 2 or 4 bytes. The width is 0 if every slot is a run and no offsets are
  /// stored, which happens only in `sell-runs`.
  Index offset_bytes;
};

/// This offset stands for the base column itself. Offsets are unsigned, which makes them cheaper to
/// unpack. The origin centres their range on the 32 columns from the base on.
template <class Offset>
inline constexpr Index origin = sizeof(Offset) == 1 ? 112 : 32752;

/// Returns what must be added to a slot's offsets to get its columns.
template <class Offset>
KOKKOS_FORCEINLINE_FUNCTION Index offset_to_column([[maybe_unused]] const Index* base) {
  if constexpr (sizeof(Offset) == sizeof(Index)) {
    return 0;
  } else {
    return *base - origin<Offset>;
  }
}

/// Returns whether the W offsets are `first`, `first + Step`, `first + 2 Step` and so on. It
/// compares eight at a time.
template <int W, int Step>
KOKKOS_FORCEINLINE_FUNCTION bool steps_evenly(const std::uint8_t* offsets, Index first) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  constexpr std::uint64_t byte_numbers =
      std::endian::native == std::endian::little ? 0x0706050403020100 : 0x0001020304050607;
  std::uint64_t differences = 0;
  for (int lane = 0; lane < W; lane += sizeof differences) {
    std::uint64_t word = 0;
    std::memcpy(&word, &offsets[lane], sizeof word);
    differences |= word ^ ((first + Step * lane) * each_byte + Step * byte_numbers);
  }
  return differences == 0;
}

/// Loads x for a slot that is not a run. If all rows have the same column, as in a dense matrix,
/// one load serves them all.
template <int W, class Scalar>
STRATA_CALLED_FUNCTION Simd<W, Scalar> load_irregular(const Scalar* x,
                                                      const std::uint8_t* offsets) {
  return steps_evenly<W, 0>(offsets, offsets[0]) ? Simd<W, Scalar>::all(x[offsets[0]])
                                                 : Simd<W, Scalar>::load_indexed(x, offsets);
}

/// A view of a slice's `count` slots, for some adjacent rows from `lane` on.
template <class Scalar, class Offset>
struct Slots {
  const Index* base;
  const Scalar* value;
  /// The pointer is null if the slice stores no offsets, because every slot is a run.
  const Offset* offset;
  Index count;
  Index height;
  Index lane;

  /// Multiplies a single row, on a GPU or in a serial sweep.
  template <int Batch>
  KOKKOS_FORCEINLINE_FUNCTION Simd<1, Scalar> sum_one(Lanes<1> lanes, const Scalar* x) const {
    const auto value_in = [&](Count k) { return lanes.stream(value + k * height); };
    if (offset == nullptr) {
      return sum_row<Batch>(count, x, value_in, [&](Count k) { return base[k] + lane; });
    }
    return sum_row<Batch>(count, x, value_in, [&](Count k) {
      return offset_to_column<Offset>(base + k) + lanes.once(offset + k * height);
    });
  }

  /// Multiplies W rows, and loads every entry's x through that entry's own offset. Under the strict
  /// and standard rules, this is the only loop over several rows that the benchmark reaches.
  template <int W, class Transpose>
  KOKKOS_FORCEINLINE_FUNCTION Simd<W, Scalar> sum_indexed(Lanes<W> lanes, const Scalar* x,
                                                          const Transpose& transpose) const {
    Simd<W, Scalar> total;
    for (Count k = 0; k < count; ++k) {
      const Offset* const offsets = offsets_of(lanes, k);
      const Count shift = offset_to_column<Offset>(base + k);
      lanes.template look_ahead<W * sizeof(Scalar), slots_ahead * block_rows * sizeof(Scalar)>(
          value + k * height);
      const auto slot = Simd<W, Scalar>::load(value + k * height);
      total = total + lanes.gather(x + shift, offsets) * slot;
      transpose.scatter([&](int l) { return shift + offsets[l]; }, slot);
    }
    // Returning a copy keeps `total` in registers. It would otherwise live in the caller's memory,
    // and be stored after every slot.
    return Simd<W, Scalar>(total);
  }

  /// Multiplies W rows, and loads x as one vector wherever a slot is a run. That is several times
  /// cheaper than a gather if x is in cache.
  template <int W, class Transpose>
  KOKKOS_FORCEINLINE_FUNCTION Simd<W, Scalar> sum_contiguous(Lanes<W> lanes, const Scalar* x,
                                                             const Transpose& transpose) const {
    return offset == nullptr ? sum_runs<true>(lanes, x, transpose)
                             : sum_runs<false>(lanes, x, transpose);
  }

  template <bool AllRuns, int W, class Transpose>
  KOKKOS_FORCEINLINE_FUNCTION Simd<W, Scalar> sum_runs(Lanes<W> lanes, const Scalar* x,
                                                       const Transpose& transpose) const {
    Simd<W, Scalar> total;
    for (Count k = 0; k < count; ++k) {
      if (AllRuns || steps_evenly<W, 1>(offsets_of(lanes, k), origin<Offset> + lane)) [[likely]] {
        const Count first = base[k] + lane;
        const auto slot = lanes.stream(value + k * height);
        total = total + Simd<W, Scalar>::load(x + first) * slot;
        transpose.add(first, slot);
        continue;
      }
      const Offset* const offsets = offset + k * height;
      const Count shift = offset_to_column<Offset>(base + k);
      const auto factors = load_irregular<W>(x + shift, offsets);
      const auto slot = lanes.stream(value + k * height);
      total = total + factors * slot;
      transpose.scatter([&](int l) { return shift + offsets[l]; }, slot);
    }
    return Simd<W, Scalar>(total);
  }

  /// Returns the offsets of slot k, and prefetches those of later slots.
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Offset* offsets_of(Lanes<W> lanes,
                                                                     Count k) const {
    constexpr int ahead = std::max<int>(512, slots_ahead * block_rows * sizeof(Offset));
    lanes.template look_ahead<W * sizeof(Offset), ahead>(offset + k * height);
    return offset + k * height;
  }
};

/// Multiplies W rows of a slice with any height and any width of offsets. The loops are long, so a
/// CPU calls this function and does not inline it into every kernel. The members of Slots come as
/// separate arguments, so that they can travel in registers.
template <int W, class Scalar, class Offset, class Transpose>
STRATA_CALLED_FUNCTION Simd<W, Scalar> sum_any(const Index* base, const Scalar* value,
                                               const Offset* offset, const Scalar* x, Index count,
                                               Index height, Index lane, Lanes<W> lanes,
                                               [[maybe_unused]] Transpose transpose,
                                               [[maybe_unused]] int first_lane) {
  const Slots<Scalar, Offset> slots{
      base, value, offset, count, W == block_rows ? W : height, W == block_rows ? 0 : lane};
  if constexpr (W == 1) {
    return slots.template sum_one<1>(lanes, x);
  } else {
    const auto rows = transpose.template rows<W>(first_lane);
    if constexpr (W < block_rows && sizeof(Offset) == 1) {
      if (lanes.contiguous_loads || offset == nullptr) return slots.sum_contiguous(lanes, x, rows);
    }
    return lanes.unswitched([&](Lanes<W> fixed) { return slots.sum_indexed(fixed, x, rows); });
  }
}

/// The handle through which kernels read the format (see row_kernels.hpp).
template <class Scalar>
struct SellRows {
  const Slice* slices;
  const Index* bases;
  const Scalar* values;
  const std::uint8_t* narrow;
  const std::uint16_t* medium;
  const Index* wide;
  int height_bits;

  template <int W, class Transpose = Untransposed>
  KOKKOS_FORCEINLINE_FUNCTION Simd<W, Scalar> product(Lanes<W> lanes, Index row, const Scalar* x,
                                                      Transpose transpose = {}) const {
    const Slice slice = slices[row >> height_bits];
    if constexpr (W > 1) prefetch_headers(lanes.hints, row, slice);
    if (1 << height_bits != block_rows) [[unlikely]] {
      if constexpr (W > 1) return low_slice_product(*this, lanes, row, x, transpose);
    } else if (slice.offset_bytes <= 1) [[likely]] {
      const auto slots = slots_of(slice, narrow, block_rows, W > 1 ? 0 : row & (block_rows - 1));
      if constexpr (W == 1) {
        return slots.template sum_one<slots_in_flight>(lanes, x);
      } else {
        const auto rows = transpose.template rows<W>(0);
        if (lanes.contiguous_loads || slice.offset_bytes == 0) {
          return lanes.unswitched(
              [&](Lanes<W> fixed) { return slots.sum_contiguous(fixed, x, rows); });
        }
        // The benchmark spends its time here, so this case is inlined, and spared the call of
        // `sum_any`.
        if constexpr (std::is_same_v<Scalar, double> && std::is_same_v<Transpose, Untransposed>) {
          if (lanes.hints && lanes.bypass) return slots.sum_indexed(Lanes<W>{}, x, rows);
        }
      }
    }
    if (W > 1 && slice.slots == 0) return {};
    return any_product(lanes, row, 0, x, transpose);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Index row) const {
    const Slice slice = slices[row >> height_bits];
    const Index height = 1 << height_bits;
    const auto slots = slots_of(slice, narrow, height, row & (height - 1));
    if (slots.lane < slots.count) prefetch_on_gpu(slots.base + slots.lane);
    STRATA_KEEP_LOOP
    for (Index k = 0; k < slots.count; ++k) {
      prefetch_on_gpu(slots.value + k * height);
      if (slice.offset_bytes == 1) prefetch_on_gpu(slots.offset + k * height);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_headers(bool hints, Index row,
                                                    const Slice& slice) const {
    if (!hints) return;
    strata::prefetch<1>(slices + (row >> height_bits), 256);
    strata::prefetch<1>(bases + slice.first_slot, 512);
  }

  template <int W, class Transpose>
  KOKKOS_FORCEINLINE_FUNCTION Simd<W, Scalar> any_product(Lanes<W> lanes, Index row, int first_lane,
                                                          const Scalar* x,
                                                          Transpose transpose) const {
    const Index height = 1 << height_bits;
    const Slice slice = slices[row >> height_bits];
    const auto with = [&](const auto* offsets) {
      const auto slots = slots_of(slice, offsets, height, row & (height - 1));
      return sum_any(slots.base, slots.value, slots.offset, x, slots.count, height, slots.lane,
                     lanes, transpose, first_lane);
    };
    if (slice.offset_bytes <= 1) return with(narrow);
    return slice.offset_bytes == 2 ? with(medium) : with(wide);
  }

  /// Multiplies a block whose slices have fewer than 32 rows, `least_slice_height` rows at a time.
  template <int W, class Transpose>
  STRATA_CALLED_FUNCTION static Simd<W, Scalar> low_slice_product(SellRows self, Lanes<W> lanes,
                                                                  Index row, const Scalar* x,
                                                                  Transpose transpose) {
    const Lanes<least_slice_height> few{
        .hints = lanes.hints, .bypass = lanes.bypass, .contiguous_loads = lanes.contiguous_loads};
    return Simd<W, Scalar>::template join<least_slice_height>(
        [&](int first) { return self.any_product(few, row + first, first, x, transpose); });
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
