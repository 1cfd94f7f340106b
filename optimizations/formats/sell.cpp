// This file builds sliced ELL. sell_rows.hpp describes the storage, and has the kernels that read
// it.
//
// One class is registered as two formats, which differ in the narrowest offsets that a slice may
// have:
//
// - `sell` stores an index of at least 8 bits for every entry, and loads each x through it. HPCG's
//   rules demand that indirect addressing, so this is the format for results that are submitted.
// - `sell-runs` stores no offsets for a slice whose slots are all runs of consecutive columns, and
//   a CPU loads x for such a slot as one vector. That removes the indirect addressing, so only the
//   research rules allow it.
//
// The technique `contiguous-loads` lies between the two. It leaves the storage as it is, but tests
// 8-bit offsets for runs while it multiplies. The benchmark allows it only under the research
// rules; solves of users' own systems always use it.
#include <bit>

#include "optimizations/formats/sell_rows.hpp"
#include "strata/core/primitives.hpp"

namespace strata {
namespace {

using sell::SellRows;
using sell::Slice;

/// Assigns a row's entries to the slots of its slice, in their order, and calls `put(slot, column,
/// value)` once for every slot. A row with fewer entries than slots may skip some, and each entry
/// takes the slot whose base suits it best. The gaps thus fall where the longest row has entries
/// that this row lacks, which keeps the offsets small. A gap is padded with a zero in the column
/// that continues the slot's run.
template <class Scalar, class Put>
KOKKOS_FORCEINLINE_FUNCTION void assign_slots(const PartReader<Scalar>& part, Index row, Index lane,
                                              Index slots, const Index* base, const Put& put) {
  constexpr Index lookahead = 32;
  const auto pad = [&](Index slot) {
    put(slot, Kokkos::clamp(base[slot] + lane, 0, part.columns() - 1), Scalar{});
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
    put(slot, column, value);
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

/// Returns whether the type can hold the offsets of columns from `lowest` to `highest` beyond their
/// base.
template <class Offset>
KOKKOS_FORCEINLINE_FUNCTION bool holds(Index lowest, Index highest) {
  constexpr Index values = 1U << (8 * sizeof(Offset));
  return lowest >= -sell::origin<Offset> && highest < values - sell::origin<Offset>;
}

/// Returns how many bytes each offset of a row needs, if its columns lie from `lowest` to `highest`
/// beyond their bases. Returns 0 if every column is its base plus the row's lane.
KOKKOS_FORCEINLINE_FUNCTION Index bytes_for(Index lowest, Index highest, Index lane) {
  if (lowest == lane && highest == lane) return 0;
  if (holds<std::uint8_t>(lowest, highest)) return 1;
  return holds<std::uint16_t>(lowest, highest) ? 2 : 4;
}

template <class Offset>
KOKKOS_FORCEINLINE_FUNCTION Offset offset_of(Index column, const Index* base) {
  return static_cast<Offset>(Count{column} - sell::offset_to_column<Offset>(base));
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
    // Most slices will need only the narrowest offsets. If those have 8 or 32 bits, `fill_values`
    // writes them for all slices, which saves a pass. The 8-bit offsets of a slice that turns out
    // to need wider ones are never read.
    if (least_bytes_ == 1) narrow_ = {"sell offsets", values_.size()};
    if (least_bytes_ == 4) wide_ = {"sell offsets", values_.size()};
    fill_values(part);
    if (least_bytes_ == 0) narrow_ = fill_offsets<std::uint8_t>(part);
    if (least_bytes_ == 4) return;
    medium_ = fill_offsets<std::uint16_t>(part);
    wide_ = fill_offsets<Index>(part);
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

  /// Leaves out what kernels never read: the 8-bit offsets of slices that have wider ones, and the
  /// bases of slices with 32-bit columns.
  [[nodiscard]] Count bytes() const {
    const Count unread_narrow = least_bytes_ == 1 ? medium_.size() + wide_.size() : 0;
    const Count unread_bases = wide_.bytes() / height_;
    return slices_.bytes() + bases_.bytes() - unread_bases + values_.bytes() + narrow_.bytes() -
           unread_narrow + medium_.bytes() + wide_.bytes();
  }

  // The steps of construction are public, as nvcc requires of functions with kernels.

  /// Allocates the slots. The longest row of each slice sets their number and their bases.
  void shape_slices(const PartReader<Scalar>& part) {
    const Index height = height_;
    const Index least_bytes = least_bytes_;
    Array<Count> starts("sell starts", slices_.size() + 1);
    Count* const start = starts.data();
    Kokkos::parallel_for(
        "sell lengths", range(0, slices_.size()),
        KOKKOS_LAMBDA(Count s) { start[s] = part.length(longest_row(part, s, height)); });
    const Count slots = exclusive_scan(starts);
    require_free_memory("the format sell",
                        static_cast<double>(slots * height) * (sizeof(Scalar) + least_bytes));
    if (slots > std::numeric_limits<Index>::max()) {
      throw LocalShortage("sell holds at most 2^31 slots on a rank; use more ranks");
    }
    bases_ = {"sell bases", slots};
    values_ = {"sell values", slots * height};

    Slice* const slices = slices_.data();
    Index* const bases = bases_.data();
    Kokkos::parallel_for(
        "sell bases", range(0, slices_.size()), KOKKOS_LAMBDA(Count s) {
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

  /// Stores the values, and the offsets whose array exists already. It also marks each slice with
  /// the width that its offsets need.
  void fill_values(const PartReader<Scalar>& part) {
    const int bits = height_bits_;
    const Index least_bytes = least_bytes_;
    Slice* const slices = slices_.data();
    const Index* const bases = bases_.data();
    Scalar* const values = values_.data();
    std::uint8_t* const narrow = narrow_.data();
    Index* const wide = wide_.data();
    for_each_row(
        "sell values", part.schedule(), KOKKOS_LAMBDA(Index row) {
          Slice& slice = slices[row >> bits];
          const Index lane = row & ((1 << bits) - 1);
          const Count first = slice.first_slot;
          const Index* const base = bases + first;
          Index lowest = lane;
          Index highest = lane;
          assign_slots(part, row, lane, slice.slots, base,
                       [&](Index slot, Index column, const Scalar& value) {
                         const Count at = ((first + slot) << bits) + lane;
                         values[at] = value;
                         if (narrow != nullptr) {
                           narrow[at] = offset_of<std::uint8_t>(column, base + slot);
                         }
                         if (wide != nullptr) wide[at] = column;
                         lowest = Kokkos::min(lowest, column - base[slot]);
                         highest = Kokkos::max(highest, column - base[slot]);
                       });
          const Index bytes = bytes_for(lowest, highest, lane);
          if (bytes > least_bytes) Kokkos::atomic_max(&slice.offset_bytes, bytes);
        });
  }

  /// Returns the offsets of the slices that are marked as needing this type, and sets
  /// `first_offset` in those slices.
  template <class Offset>
  Array<Offset> fill_offsets(const PartReader<Scalar>& part) {
    const int bits = height_bits_;
    Slice* const slices = slices_.data();
    Index slots = 0;
    Kokkos::parallel_scan(
        "sell offset starts", range(0, slices_.size()),
        KOKKOS_LAMBDA(Count s, Index & before, bool final) {
          if (slices[s].offset_bytes != sizeof(Offset)) return;
          if (final) slices[s].first_offset = before;
          before += slices[s].slots;
        },
        slots);
    require_free_memory("the format sell", static_cast<double>(slots) * height_ * sizeof(Offset));
    Array<Offset> offsets("sell offsets", Count{slots} * height_);
    if (slots == 0) return offsets;
    const Index* const bases = bases_.data();
    Offset* const to = offsets.data();
    for_each_row(
        "sell offsets", part.schedule(), KOKKOS_LAMBDA(Index row) {
          const Slice slice = slices[row >> bits];
          if (slice.offset_bytes != sizeof(Offset)) return;
          const Index lane = row & ((1 << bits) - 1);
          const Index* const base = bases + slice.first_slot;
          assign_slots(part, row, lane, slice.slots, base,
                       [&](Index slot, Index column, const Scalar& /*value*/) {
                         to[((Count{slice.first_offset} + slot) << bits) + lane] =
                             offset_of<Offset>(column, base + slot);
                       });
        });
    return offsets;
  }

 private:
  Index height_;
  int height_bits_;
  /// No slice has narrower offsets than this. It is 0 for `sell-runs`, which has no parameter
  /// `bits`.
  Index least_bytes_;
  Array<Slice> slices_;
  Array<Index> bases_;
  Array<Scalar> values_;
  Array<std::uint8_t> narrow_;
  Array<std::uint16_t> medium_;
  Array<Index> wide_;
};

constexpr std::array parameters{
    Parameter{"height", "32", "8|16|32", "Rows in a slice"},
    sorting_window("1"),
    Parameter{"bits", "8", "8|16|32", "The narrowest offsets; a slice takes wider ones if it must"},
};

double wider_offsets(const Parameters& given) { return given.number("bits").value_or(8) / 8 - 1; }

const Formats::Entry entry({
    .info = {.name = "sell",
             .rules = Rules::strict,
             .description = "Sliced ELL with an 8-, 16- or 32-bit offset for each entry",
             .preference = 1,
             .parameters = parameters},
    .bytes_per_entry = 9.2,
    .pack = pack_as<SlicedEll>,
    .more_bytes_per_entry = wider_offsets,
});

std::optional<std::string> offer(const RowShape& shape) {
  constexpr double most_padding = 1.3;
  constexpr Count repays_sorting = 8000;
  // If the entries lie on few diagonals, most slots are runs, and the format is at its best.
  if (shape.diagonal_padding < 1.6 && shape.padding < most_padding) return "";
  // Otherwise x must be gathered. A CPU then gains over csr only if the matrix stays in cache, is
  // large enough to repay sorting, and needs no transposed product, whose scattered updates are
  // faster row by row.
  const bool in_cache = shape.entries * Count{sizeof(double)} < cached_bytes;
  const bool gains =
      device::is_gpu() || (!shape.paired && in_cache && shape.entries >= repays_sorting);
  if (!gains || shape.sorted_padding > most_padding) return std::nullopt;
  return shape.padding < 1.03 * shape.sorted_padding ? ""
                                                     : fmt::format("window={}", RowShape::window);
}

// `sell-runs` takes only the first two parameters. Without `bits`, the class lets a slice go
// without offsets.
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
