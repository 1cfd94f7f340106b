#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/backend.hpp"

namespace strata {

/// One double for each of `Width` adjacent rows, held in registers.
template <int Width>
class Pack {
  using Part = std::conditional_t<Width == 1, double, SimdDouble>;
  static constexpr Count part_width = Width == 1 ? 1 : simd_width;
  static constexpr int part_count = Width / part_width;

 public:
  Pack() = default;

  KOKKOS_FORCEINLINE_FUNCTION static Pack load(const double* from) {
    Pack pack;
    if constexpr (Width == 1) {
      pack.parts_[0] = *from;
    } else {
      each_part([&](int p) { std::memcpy(&pack.parts_[p], from + p * part_width, sizeof(Part)); });
    }
    return pack;
  }

  /// Loads from a long array that is read once, front to back.
  KOKKOS_FORCEINLINE_FUNCTION static Pack stream(const double* from) {
    if constexpr (Width == 1) {
      const double value = load_once(from);
      return load(&value);
    } else {
      prefetch_stream<sizeof(Pack)>(from);
      return load(from);
    }
  }

  /// Lane l holds `value_of(l)`.
  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION static Pack generate(const Function& value_of) {
    Kokkos::Array<double, Width> values{};
    for (int lane = 0; lane < Width; ++lane) values[lane] = value_of(lane);
    return load(values.data());
  }

  /// Lane l holds `x[first + l + offsets[l]]`.
  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION static Pack gather(const double* x, Index first,
                                                 const Offset* offsets) {
    if constexpr (Width == 1) {
      return load(x + (first + load_once(offsets)));
    } else {
      const double* const from = x + first;
      // Where the indices turn out to be consecutive, a plain load is several times cheaper.
      std::uint64_t any_offset = 0;
      constexpr int per_word = 8 / sizeof(Offset);
      for (int lane = 0; lane < Width; lane += per_word) {
        std::uint64_t word = 0;
        std::memcpy(&word, &offsets[lane], sizeof word);
        any_offset |= word;
      }
      if (any_offset == 0) [[likely]] {
        return load(from);
      }
      return gather_each(from, offsets);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(double* to) const {
    if constexpr (Width == 1) {
      *to = parts_[0];
    } else {
      each_part([&](int p) { std::memcpy(to + p * part_width, &parts_[p], sizeof(Part)); });
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double sum() const {
    if constexpr (Width == 1) {
      return parts_[0];
    } else {
      Part across{};
      each_part([&](int p) { across += parts_[p]; });
      double total = 0;
      for (int lane = 0; lane < part_width; ++lane) total += across[lane];
      return total;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION friend Pack operator+(Pack a, const Pack& b) {
    each_part([&](int p) { a.parts_[p] += b.parts_[p]; });
    return a;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Pack operator-(Pack a, const Pack& b) {
    each_part([&](int p) { a.parts_[p] -= b.parts_[p]; });
    return a;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Pack operator*(Pack a, const Pack& b) {
    each_part([&](int p) { a.parts_[p] *= b.parts_[p]; });
    return a;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Pack operator*(double factor, Pack a) {
    each_part([&](int p) { a.parts_[p] *= factor; });
    return a;
  }

 private:
  /// Unrolled by construction: an index that is not constant would put the pack in memory.
  template <int First = 0, class Function>
  KOKKOS_FORCEINLINE_FUNCTION static void each_part(const Function& function) {
    function(First);
    if constexpr (First + 1 < part_count) each_part<First + 1>(function);
  }

  /// Kept out of line, where its many addresses do not crowd the caller's registers.
  template <class Offset>
  [[gnu::noinline]] static Pack gather_each(const double* from, const Offset* offsets) {
    Pack pack;
    each_part([&](int p) {
      const Count first = p * part_width;
      pack.parts_[p] =
          gather_part(from + first, offsets + first, std::make_index_sequence<part_width>());
    });
    return pack;
  }

  template <class Offset, std::size_t... Lanes>
  KOKKOS_FORCEINLINE_FUNCTION static Part gather_part(const double* from, const Offset* offsets,
                                                      std::index_sequence<Lanes...> /*lanes*/) {
    return Part{from[static_cast<Count>(Lanes) + offsets[Lanes]]...};
  }

  Kokkos::Array<Part, part_count> parts_{};
};

}  // namespace strata
