// Jagged diagonals, in units of a block of rows. Diagonal k holds the k-th entries of all blocks
// that have one, longest first, so only a block's own rows pad each other.
#include <numeric>

#include "optimizations/formats/plain_slots.hpp"

namespace strata {
namespace {

struct Diagonals {
  /// Every diagonal is a stream of its own.
  static constexpr int slots_ahead = 2;
  struct alignas(8) Block {
    /// Where the block lies within each of its diagonals.
    Index place;
    Index slots;
  };
  struct At {
    const Count* starts;
    Index place;
    KOKKOS_FORCEINLINE_FUNCTION Count operator()(Count slot) const { return starts[slot] + place; }
  };
  const Block* blocks;
  const Count* starts;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index slots(Index row) const {
    return blocks[row / block_rows].slots;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION At of(Index row) const {
    return {.starts = starts, .place = blocks[row / block_rows].place + row % block_rows};
  }
};

template <class Scalar>
class JaggedDiagonals {
 public:
  JaggedDiagonals(const PartReader<Scalar>& part, const Parameters& /*parameters*/) {
    const std::vector<Index> lengths = part.lengths_on_host();
    std::vector<Diagonals::Block> blocks(part.rows() / block_rows);
    Index longest = 0;
    for (std::size_t row = 0; row < blocks.size() * block_rows; ++row) {
      Index& slots = blocks[row / block_rows].slots;
      slots = std::max(slots, lengths[row]);
      longest = std::max(longest, slots);
    }
    // A counting sort: the rows in blocks with more than k slots, which is also diagonal k's
    // length.
    std::vector<Count> longer(longest + 1);
    for (const Diagonals::Block& block : blocks) longer[block.slots] += block_rows;
    std::exclusive_scan(longer.rbegin(), longer.rend(), longer.rbegin(), Count{0});
    std::vector<Count> starts(longest + 1);
    std::exclusive_scan(longer.begin(), longer.end(), starts.begin(), Count{0});
    for (Diagonals::Block& block : blocks) {
      block.place = static_cast<Index>(longer[block.slots]);
      longer[block.slots] += block_rows;
    }
    blocks_ = {"jad blocks", blocks};
    starts_ = {"jad starts", starts};
    arrays_ = fill_slots("the format jad", part, diagonals(), starts.back());
  }

  [[nodiscard]] SlotRows<Scalar, Diagonals> rows() const { return arrays_.rows(diagonals()); }
  [[nodiscard]] Count bytes() const { return blocks_.bytes() + starts_.bytes() + arrays_.bytes(); }

 private:
  [[nodiscard]] Diagonals diagonals() const {
    return {.blocks = blocks_.data(), .starts = starts_.data()};
  }

  Array<Diagonals::Block> blocks_;
  Array<Count> starts_;
  SlotArrays<Scalar> arrays_;
};

constexpr std::array parameters{sorting_window("all")};

const Formats::Entry entry({
    .info = {.name = "jad",
             .rules = Rules::strict,
             .description = "Jagged diagonals, with the rows of a group sorted by length",
             .parameters = parameters},
    .bytes_per_entry = 12,
    .pack = pack_as<JaggedDiagonals>,
});

}  // namespace
}  // namespace strata
