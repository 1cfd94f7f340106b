#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/backend.hpp"

namespace strata {

/// One real or complex value for each of `Width` adjacent rows, held in registers.
template <int Width, class Scalar = double>
class Pack {
  static constexpr int components = std::is_same_v<Scalar, Complex> ? 2 : 1;
  /// A single row's components are plain doubles; more rows fill SIMD registers.
  using Part = std::conditional_t<Width == 1, double, SimdDouble>;
  static constexpr int part_width = Width == 1 ? 1 : simd_width;
  static constexpr int part_count = Width * components / part_width;
  static constexpr Count rows_per_part = part_width / components;
  using PartLanes = std::make_integer_sequence<int, part_width>;

 public:
  Pack() = default;

  KOKKOS_FORCEINLINE_FUNCTION static Pack load(const Scalar* from) {
    Pack pack;
    if constexpr (Width == 1) {
      const Scalar value = *from;
      each_part([&](int p) { pack.parts_[p] = component(value, p); });
    } else {
      each_part(
          [&](int p) { std::memcpy(&pack.parts_[p], from + p * rows_per_part, sizeof(Part)); });
    }
    return pack;
  }

  /// Lane l holds `x[column_of(l)]`.
  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION static Pack gather(const Scalar* x, const Function& column_of) {
    if constexpr (Width == 1) {
      return load(x + column_of(0));
    } else {
      Pack pack;
      each_part(
          [&](int p) { pack.parts_[p] = gather_part(x, column_of, p * part_width, PartLanes()); });
      return pack;
    }
  }

  /// Joins the narrower packs that `piece(first_lane)` returns.
  template <int PieceWidth, class Function>
  KOKKOS_FORCEINLINE_FUNCTION static Pack join(const Function& piece) {
    if constexpr (Width == PieceWidth) {
      return piece(0);
    } else {
      Kokkos::Array<Scalar, Width> values{};
      for (int lane = 0; lane < Width; lane += PieceWidth) piece(lane).store(&values[lane]);
      return load(values.data());
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Scalar* to) const {
    if constexpr (Width > 1) {
      each_part([&](int p) { std::memcpy(to + p * rows_per_part, &parts_[p], sizeof(Part)); });
    } else if constexpr (components == 1) {
      *to = parts_[0];
    } else {
      *to = {parts_[0], parts_[1]};
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double sum() const {
    static_assert(components == 1);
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
  KOKKOS_FORCEINLINE_FUNCTION friend Pack operator*(double factor, Pack a) {
    each_part([&](int p) { a.parts_[p] *= factor; });
    return a;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Pack operator*(const Pack& a, const Pack& b) {
    Pack product;
    if constexpr (components == 1) {
      each_part([&](int p) { product.parts_[p] = a.parts_[p] * b.parts_[p]; });
    } else if constexpr (Width == 1) {
      product.parts_[0] = a.parts_[0] * b.parts_[0] - a.parts_[1] * b.parts_[1];
      product.parts_[1] = a.parts_[0] * b.parts_[1] + a.parts_[1] * b.parts_[0];
    } else {
      each_part([&](int p) {
        product.parts_[p] = multiply_pairs(a.parts_[p], b.parts_[p], PartLanes());
      });
    }
    return product;
  }

 private:
  /// Unrolled by construction: an index that is not constant would put the pack in memory.
  template <int First = 0, class Function>
  KOKKOS_FORCEINLINE_FUNCTION static void each_part(const Function& function) {
    function(First);
    if constexpr (First + 1 < part_count) each_part<First + 1>(function);
  }

  KOKKOS_FORCEINLINE_FUNCTION static double component(const Scalar& value,
                                                      [[maybe_unused]] int which) {
    if constexpr (components == 1) {
      return value;
    } else {
      return which == 0 ? value.real : value.imaginary;
    }
  }

  template <class Function, int... L>
  KOKKOS_FORCEINLINE_FUNCTION static Part gather_part(const Scalar* x, const Function& column_of,
                                                      int first,
                                                      std::integer_sequence<int, L...> /*lanes*/) {
    return Part{component(x[column_of((first + L) / components)], L % components)...};
  }

  /// Complex products of registers that hold real and imaginary parts in turn.
  template <int... L>
  KOKKOS_FORCEINLINE_FUNCTION static Part multiply_pairs(
      Part a, Part b, std::integer_sequence<int, L...> /*lanes*/) {
    const Part sign{(L % 2 == 0 ? -1.0 : 1.0)...};
    return Part{a[L - L % 2]...} * b +
           sign * Part{a[L - L % 2 + 1]...} * Part{b[L + 1 - 2 * (L % 2)]...};
  }

  Kokkos::Array<Part, part_count> parts_{};
};

/// Tells a kernel how many adjacent rows it has been given, and reads what it will not need again.
template <int Width>
struct Lanes {
  /// Off, the hardware alone decides what to fetch and what to keep.
  bool hints = true;
  /// -1 where rows are taken one by one in descending order.
  int direction = 1;

  /// Loads from a long array that is read once, front to back.
  template <class Scalar>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<Width, Scalar> stream(const Scalar* from) const {
    if constexpr (Width == 1) {
      look_ahead<sizeof(Scalar)>(from);
      const Scalar value = once(from);
      return Pack<1, Scalar>::load(&value);
    } else {
      look_ahead<Width * sizeof(Scalar)>(from);
      return Pack<Width, Scalar>::load(from);
    }
  }

  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T once(const T* address) const {
    return hints ? load_once(address) : *address;
  }

  /// Asks for `Bytes` of a stream, `Ahead` bytes early. A core that relies on its hardware
  /// prefetcher alone keeps too few cache lines in flight.
  template <int Bytes, int Ahead = 3072>
  KOKKOS_FORCEINLINE_FUNCTION void look_ahead(const void* address) const {
    if (hints) {
      prefetch<Bytes, streams_bypass_cache && (Width > 1)>(address, Count{Ahead} * direction);
    }
  }
};

}  // namespace strata
