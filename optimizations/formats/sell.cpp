// Sliced ELL. A slice is a block of rows, padded to its longest and stored slot by slot. The entry
// in lane l of a slot has the column base + l + offset, where the slot has the base and the entry
// has the offset, of 8, 16 or 32 bits as its slice needs.
#include <cstdint>

#include "core/primitives.hpp"
#include "sparse/row_kernels.hpp"

namespace strata {
namespace {

struct alignas(16) Slice {
  Index first_slot;
  Index slots;
  /// For offsets of more than a byte: the first slot among those of their width.
  Index first_wide;
  Index offset_bytes;
};

struct SellRows {
  const Slice* slices;
  const Index* bases;
  const double* values;
  const std::int8_t* narrow;
  const std::int16_t* medium;
  const std::int32_t* wide;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W> product(Lanes<W> /*lanes*/, Index row,
                                              const double* x) const {
    const Slice slice = slices[static_cast<unsigned>(row) / block_rows];
    const Index lane =
        W == block_rows ? 0 : static_cast<Index>(static_cast<unsigned>(row) % block_rows);
    const Count own = Count{slice.first_slot} * block_rows + lane;
    if (slice.offset_bytes == 1) [[likely]] {
      return sum<W, slots_in_flight>(slice, values + own, narrow + own, x, lane);
    }
    const Count at = Count{slice.first_wide} * block_rows + lane;
    return slice.offset_bytes == 2 ? sum<W, 1>(slice, values + own, medium + at, x, lane)
                                   : sum<W, 1>(slice, values + own, wide + at, x, lane);
  }

  /// A GPU thread issues loads in order, so it must ask for several slots before it uses one.
  static constexpr int slots_in_flight = on_gpu ? 4 : 1;

  template <int W, int Batch, class Offset>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W> sum(const Slice& slice, const double* value,
                                          const Offset* offset, const double* x, Index lane) const {
    const Index* base = bases + slice.first_slot;
    Pack<W> total;
    STRATA_KEEP_LOOP
    for (Index left = slice.slots; left > 0; left -= Batch) {
      Kokkos::Array<Pack<W>, Batch> entries{};
      Kokkos::Array<Pack<W>, Batch> factors{};
      if constexpr (W > 1) prefetch_stream<1, 512>(offset);
      for (int k = 0; k < Batch; ++k) {
        if (k < left) entries[k] = Pack<W>::stream(value + Count{k} * block_rows);
      }
      for (int k = 0; k < Batch; ++k) {
        if (k < left) {
          factors[k] = Pack<W>::gather(x, base[k] + lane, offset + Count{k} * block_rows);
        }
      }
      for (int k = 0; k < Batch; ++k) total = total + entries[k] * factors[k];
      base += Batch;
      value += Count{Batch} * block_rows;
      offset += Count{Batch} * block_rows;
    }
    return total;
  }
};

/// Deals a row's entries into its slice's slots, each where the base suits it best, so that a short
/// row's gaps fall where its neighbours have entries that it lacks. Calls `put(slot, offset,
/// value)` once for every slot.
template <class Put>
KOKKOS_FORCEINLINE_FUNCTION void deal(const PartReader& part, Index row, Index slots,
                                      const Index* base, const Put& put) {
  constexpr Index lookahead = 32;
  const Index lane = row % block_rows;
  const auto pad = [&](Index slot) {
    const Index column = base[slot] + lane;
    put(slot, Kokkos::clamp(column, 0, part.columns() - 1) - column, 0.0);
  };
  Index slot = 0;
  Index gaps = slots - part.length(row);
  part.for_each_entry(row, [&](Index column, double value) {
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

KOKKOS_INLINE_FUNCTION Index longest_row(const PartReader& part, Count slice) {
  const auto first = static_cast<Index>(slice * block_rows);
  Index longest = first;
  for (Index row = first + 1; row < first + block_rows; ++row) {
    if (part.length(row) > part.length(longest)) longest = row;
  }
  return longest;
}

class SlicedEll {
 public:
  explicit SlicedEll(const PartReader& part) : slices_("sell slices", part.rows() / block_rows) {
    shape_slices(part);
    fill_narrow(part);
    medium_ = fill_wide<std::int16_t>(part);
    wide_ = fill_wide<std::int32_t>(part);
  }

  [[nodiscard]] SellRows rows() const {
    return {.slices = slices_.data(),
            .bases = bases_.data(),
            .values = values_.data(),
            .narrow = narrow_.data(),
            .medium = medium_.data(),
            .wide = wide_.data()};
  }

  [[nodiscard]] Count bytes() const {
    const Count unread = medium_.size() + wide_.size();
    return slices_.bytes() + bases_.bytes() + values_.bytes() + narrow_.bytes() - unread +
           medium_.bytes() + wide_.bytes();
  }

  // The steps of construction are public, as nvcc requires of functions with kernels.

  /// A slice's longest row sets its slots and their bases.
  void shape_slices(const PartReader& part) {
    Array<Count> starts("sell starts", slices_.size() + 1);
    Count* const start = starts.data();
    Kokkos::parallel_for(
        "sell lengths", Range(0, slices_.size()),
        KOKKOS_LAMBDA(Count s) { start[s] = part.length(longest_row(part, s)); });
    const Count slots = exclusive_scan(starts);
    if (slots > std::numeric_limits<Index>::max()) {
      throw std::length_error("sell holds at most 2^36 entries on a rank; use more ranks");
    }
    bases_ = {"sell bases", slots};
    values_ = {"sell values", slots * block_rows};
    narrow_ = {"sell offsets", slots * block_rows};

    Slice* const slices = slices_.data();
    Index* const bases = bases_.data();
    Kokkos::parallel_for(
        "sell bases", Range(0, slices_.size()), KOKKOS_LAMBDA(Count s) {
          slices[s] = {.first_slot = static_cast<Index>(start[s]),
                       .slots = static_cast<Index>(start[s + 1] - start[s]),
                       .first_wide = 0,
                       .offset_bytes = 1};
          const Index row = longest_row(part, s);
          Index* base = bases + start[s];
          part.for_each_entry(
              row, [&](Index column, double /*value*/) { *base++ = column - row % block_rows; });
        });
  }

  /// Writes the values and 8-bit offsets, and marks the slices that need wider ones.
  void fill_narrow(const PartReader& part) {
    Slice* const slices = slices_.data();
    const Index* const bases = bases_.data();
    double* const values = values_.data();
    std::int8_t* const narrow = narrow_.data();
    for_each_row(
        "sell entries", part.schedule(), KOKKOS_LAMBDA(Index row) {
          Slice& slice = slices[row / block_rows];
          const Count own = Count{slice.first_slot} * block_rows + row % block_rows;
          Index largest = 0;
          deal(part, row, slice.slots, bases + slice.first_slot,
               [&](Index slot, Index offset, double value) {
                 values[own + Count{slot} * block_rows] = value;
                 narrow[own + Count{slot} * block_rows] = static_cast<std::int8_t>(offset);
                 largest = Kokkos::max(largest, offset < 0 ? ~offset : offset);
               });
          if (largest > INT8_MAX) {
            Kokkos::atomic_max(&slice.offset_bytes, largest > INT16_MAX ? 4 : 2);
          }
        });
  }

  /// The offsets of the slices that are marked as needing this type.
  template <class Offset>
  Array<Offset> fill_wide(const PartReader& part) {
    Slice* const slices = slices_.data();
    Index slots = 0;
    Kokkos::parallel_scan(
        "sell wide starts", Range(0, slices_.size()),
        KOKKOS_LAMBDA(Count s, Index & before, bool final) {
          if (slices[s].offset_bytes != sizeof(Offset)) return;
          if (final) slices[s].first_wide = before;
          before += slices[s].slots;
        },
        slots);
    Array<Offset> offsets("sell wide offsets", Count{slots} * block_rows);
    if (slots == 0) return offsets;
    const Index* const bases = bases_.data();
    Offset* const to = offsets.data();
    for_each_row(
        "sell wide offsets", part.schedule(), KOKKOS_LAMBDA(Index row) {
          const Slice slice = slices[row / block_rows];
          if (slice.offset_bytes != sizeof(Offset)) return;
          const Count own = Count{slice.first_wide} * block_rows + row % block_rows;
          deal(part, row, slice.slots, bases + slice.first_slot,
               [&](Index slot, Index offset, double /*value*/) {
                 to[own + Count{slot} * block_rows] = static_cast<Offset>(offset);
               });
        });
    return offsets;
  }

 private:
  Array<Slice> slices_;
  Array<Index> bases_;
  Vector values_;
  Array<std::int8_t> narrow_;
  Array<std::int16_t> medium_;
  Array<std::int32_t> wide_;
};

const Formats::Entry entry({
    .info = {.name = "sell",
             .rules = Rules::strict,
             .description = "Sliced ELL: 32 rows side by side, with 8-, 16- or 32-bit offsets",
             .preference = 1},
    .bytes_per_entry = 9.2,
    .pack = pack_as<SlicedEll>,
});

}  // namespace
}  // namespace strata
