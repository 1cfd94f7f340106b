#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "strata/core/cpu_instructions.hpp"
#include "strata/core/warps.hpp"

namespace strata {

/// One real or complex value for each of `Width` adjacent rows, held in registers. The place of one
/// row is called a lane. A complex lane takes two adjacent elements of a register.
template <int Width, class Scalar = double>
class Simd {
  using Real = RealOf<Scalar>;
  static constexpr int components = components_of<Scalar>;
  /// On a GPU, or for a single row, each real component is a plain number in a register of its own.
  /// Otherwise the components fill SIMD registers.
  static constexpr bool plain = on_gpu || Width == 1;
  static constexpr int register_width =
      plain ? 1 : std::min<int>(Width * components, simd_bytes / sizeof(Real));
  using Register = SimdRegister<Real, register_width>::Type;
  static constexpr int register_count = Width * components / register_width;
  static constexpr Count rows_per_register = register_width / components;
  using Elements = std::make_integer_sequence<int, register_width>;

 public:
  Simd() = default;

  KOKKOS_FORCEINLINE_FUNCTION static Simd load(const Scalar* from) {
    Simd result;
    if constexpr (Width == 1) {
      result = all(*from);
    } else if constexpr (plain) {
      each_register(
          [&](int r) { result.registers_[r] = component(from[r / components], r % components); });
    } else {
      each_register([&](int r) {
        std::memcpy(&result.registers_[r], from + r * rows_per_register, sizeof(Register));
      });
    }
    return result;
  }

  /// Puts the same value in every lane.
  KOKKOS_FORCEINLINE_FUNCTION static Simd all(const Scalar value) {
    Simd result;
    each_register([&](int r) {
      if constexpr (plain) {
        result.registers_[r] = component(value, r % components);
      } else {
        result.registers_[r] =
            gather_register(&value, [](int /*lane*/) { return 0; }, 0, Elements());
      }
    });
    return result;
  }

  /// Puts the value in one lane, and zeros in the others.
  KOKKOS_FORCEINLINE_FUNCTION static Simd one_at(int lane, const Scalar value) {
    Simd result = all(value);
    each_register([&](int r) {
      const Register rows = lane_numbers(r, Elements());
      result.registers_[r] = rows == static_cast<Real>(lane) ? result.registers_[r] : Register{};
    });
    return result;
  }

  /// Loads `x[column_of(l)]` into each lane l.
  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION static Simd gather(const Scalar* x, const Function& column_of) {
    if constexpr (Width == 1) {
      return load(x + column_of(0));
    } else {
      Simd result;
      // `opaque` hands each register its own copy of x. That keeps the compiler from holding the
      // indices of all registers at once.
      each_register([&](int r) {
        result.registers_[r] =
            gather_register(opaque(x), column_of, r * register_width, Elements());
      });
      return result;
    }
  }

  /// Loads `x[indices[l]]` into each lane l. The indices have 8, 16 or 32 bits and must not be
  /// negative. Every lane is loaded through its own index, as HPCG's rules demand. A CPU without
  /// a good gather has more shifters than load ports, so it reads several indices as one word and
  /// takes that apart.
  template <class Stored>
  KOKKOS_FORCEINLINE_FUNCTION static Simd load_indexed(const Scalar* x, const Stored* indices) {
    using Word = std::conditional_t<sizeof(Stored) == 1, std::uint32_t, std::uint64_t>;
    constexpr int per_word = sizeof(Word) / sizeof(Stored);
    if constexpr (has_gather && components == 1 && sizeof(Register) == simd_bytes) {
      Simd result;
      each_register([&](int r) {
        result.registers_[r] = gather_instruction(x, indices + r * register_width);
      });
      return result;
    } else if constexpr (Width < per_word || std::endian::native != std::endian::little) {
      return gather(x, [indices](int lane) { return indices[lane]; });
    } else {
      return gather(x, [indices](int lane) {
        Word word = 0;
        std::memcpy(&word, indices + (lane - lane % per_word), sizeof word);
        return static_cast<std::make_unsigned_t<Stored>>(word >>
                                                         (8 * sizeof(Stored) * (lane % per_word)));
      });
    }
  }

  /// Builds the value from pieces of `PieceWidth` lanes. It calls `piece(first_lane)` for each, in
  /// ascending order.
  template <int PieceWidth, class Function>
  KOKKOS_FORCEINLINE_FUNCTION static Simd join(const Function& piece) {
    if constexpr (Width == PieceWidth) {
      return piece(0);
    } else {
      Kokkos::Array<Scalar, Width> values{};
      for (int lane = 0; lane < Width; lane += PieceWidth) piece(lane).store(&values[lane]);
      return load(values.data());
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Scalar* to) const {
    if constexpr (plain) {
      for (int lane = 0; lane < Width; ++lane) to[lane] = at(lane);
    } else {
      each_register([&](int r) {
        std::memcpy(to + r * rows_per_register, &registers_[r], sizeof(Register));
      });
    }
  }

  /// Adds lane l to `y[column_of(l)]`, one lane after another.
  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION void scatter_add(Scalar* y, const Function& column_of) const {
    Kokkos::Array<Scalar, Width> values{};
    store(values.data());
    for (int lane = 0; lane < Width; ++lane) y[column_of(lane)] += values[lane];
  }

  /// Returns the sum of all lanes.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION DoubleOf<Scalar> sum() const {
    if constexpr (Width == 1) {
      return converted<DoubleOf<Scalar>>(at(0));
    } else {
      Register across{};
      each_register([&](int r) { across += registers_[r]; });
      fold<register_width / 2>(across, Elements());
      return scalar_of<DoubleOf<Scalar>>(across[0], across[1]);
    }
  }

  /// Multiplies real parts by real parts and imaginary by imaginary. The `component_sum` of the
  /// result is the real part of an inner product.
  KOKKOS_FORCEINLINE_FUNCTION friend Simd by_component(Simd a, const Simd& b) {
    each_register([&](int r) { a.registers_[r] *= b.registers_[r]; });
    return a;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double component_sum() const {
    const DoubleOf<Scalar> total = sum();
    return is_complex<Scalar> ? real_part(total) + imaginary_part(total) : real_part(total);
  }

  /// Returns the absolute value of every real and imaginary component.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Simd absolute() const {
    Simd result;
    each_register(
        [&](int r) { result.registers_[r] = registers_[r] < 0 ? -registers_[r] : registers_[r]; });
    return result;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Simd conjugated() const {
    return by_component(*this, all(scalar_of<Scalar>(1, -1)));
  }

  KOKKOS_FORCEINLINE_FUNCTION friend Simd operator+(Simd a, const Simd& b) {
    each_register([&](int r) { a.registers_[r] += b.registers_[r]; });
    return a;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Simd operator-(Simd a, const Simd& b) {
    each_register([&](int r) { a.registers_[r] -= b.registers_[r]; });
    return a;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Simd operator*(double factor, Simd a) {
    each_register([&](int r) { a.registers_[r] *= static_cast<Real>(factor); });
    return a;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Simd operator*(const Simd& a, const Simd& b) {
    if constexpr (components == 1) {
      return by_component(a, b);
    } else if constexpr (plain) {
      Simd product;
      each_register(
          [&](int r) { product.registers_[r] = component(a.at(r / 2) * b.at(r / 2), r % 2); });
      return product;
    } else {
      Simd product;
      each_register([&](int r) {
        product.registers_[r] = multiply_pairs(a.registers_[r], b.registers_[r], Elements());
      });
      return product;
    }
  }

 private:
  /// Calls `function` with the number of each register. The recursion forces unrolling, because an
  /// index that is not a constant would move the registers to memory.
  template <int First = 0, class Function>
  KOKKOS_FORCEINLINE_FUNCTION static void each_register(const Function& function) {
    function(First);
    if constexpr (First + 1 < register_count) each_register<First + 1>(function);
  }

  /// Returns the value in one lane. It works only if the components are `plain` numbers.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Scalar at(int lane) const {
    return scalar_of<Scalar>(registers_[lane * components],
                             registers_[(lane + 1) * components - 1]);
  }

  template <int... L>
  KOKKOS_FORCEINLINE_FUNCTION static Register lane_numbers(
      int number, std::integer_sequence<int, L...> /*lanes*/) {
    return Register{static_cast<Real>(int{(number * register_width + L) / components})...};
  }

  KOKKOS_FORCEINLINE_FUNCTION static Real component(const Scalar& value, int which) {
    return which == 0 ? real_part(value) : imaginary_part(value);
  }

  template <class Function, int... L>
  KOKKOS_FORCEINLINE_FUNCTION static Register gather_register(
      const Scalar* x, const Function& column_of, int first,
      std::integer_sequence<int, L...> /*lanes*/) {
    if constexpr (has_masked_loads && std::is_same_v<Scalar, double> && register_width == 8) {
      const double lowest = x[column_of(first)];
      Register values{(static_cast<void>(L), lowest)...};
      ((L > 0 ? load_lane(values, L, x + column_of(first + L)) : void()), ...);
      return values;
    } else {
      return Register{component(x[column_of((first + L) / components)], L % components)...};
    }
  }

  /// Adds up the lanes of one register, and leaves the sum in the first lane.
  template <int Distance, int... L>
  KOKKOS_FORCEINLINE_FUNCTION static void fold(Register& reg,
                                               std::integer_sequence<int, L...> lanes) {
    if constexpr (Distance >= components) {
      reg += Register{reg[L ^ Distance]...};  // NOLINT(bugprone-signed-bitwise): none is negative
      fold<Distance / 2>(reg, lanes);
    }
  }

  /// Multiplies two registers of complex numbers, in which real and imaginary components alternate.
  template <int... L>
  KOKKOS_FORCEINLINE_FUNCTION static Register multiply_pairs(
      Register a, Register b, std::integer_sequence<int, L...> /*lanes*/) {
    const Register sign{(L % 2 == 0 ? Real{-1} : Real{1})...};
    return Register{a[L - L % 2]...} * b +
           Register{a[L - L % 2 + 1]...} * (sign * Register{b[L + 1 - 2 * (L % 2)]...});
  }

  Kokkos::Array<Register, register_count> registers_{};
};

/// The first argument of a row kernel. Its type says how many adjacent rows the kernel has been
/// given, and its methods load data with the prefetches and cache hints that suit the processor. A
/// stream is a long array that a kernel reads once, from front to back.
template <int Width>
struct Lanes {
  static constexpr int blocks_ahead = 3;

  /// If `hints` is false, the hardware alone decides what to prefetch and what to keep in cache.
  bool hints = true;
  /// `bypass` says that streams are too long to be still in cache when they are next read, so they
  /// need not be kept there.
  bool bypass = true;
  /// The direction is -1 in a serial sweep that takes its rows in descending order.
  int direction = 1;
  /// `contiguous_loads` lets a format load consecutive entries of x as one vector, which HPCG's
  /// rules forbid.
  bool contiguous_loads = false;

  /// Loads `Width` values from a stream, and prefetches further along it.
  template <class Scalar>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Simd<Width, Scalar> stream(const Scalar* from) const {
    if constexpr (Width == 1) {
      look_ahead<sizeof(Scalar)>(from);
      const Scalar value = once(from);
      return Simd<1, Scalar>::load(&value);
    } else {
      look_ahead<Width * sizeof(Scalar), (sizeof(Scalar) > 8 ? 6144 : 3072)>(from);
      return Simd<Width, Scalar>::load(from);
    }
  }

  /// Works like `stream`, for a vector that is read beside a matrix. The vector advances far more
  /// slowly than the matrix, so it is prefetched only a few blocks ahead. Data that was fetched as
  /// many bytes ahead as the matrix would be evicted before its use.
  template <class Scalar>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Simd<Width, Scalar> stream_vector(
      const Scalar* from) const {
    if constexpr (Width == 1) {
      return stream(from);
    } else {
      look_ahead<Width * sizeof(Scalar), Width * sizeof(Scalar) * blocks_ahead>(from);
      return Simd<Width, Scalar>::load(from);
    }
  }

  /// Prefetches a vector a few blocks ahead of `to`. The kernel will write those rows, and their
  /// neighbours will then read them.
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION void prepare_store([[maybe_unused]] const Scalar* to) const {
    if (Width > 1 && hints) {
      prefetch<Width * sizeof(Scalar)>(to, Width * sizeof(Scalar) * blocks_ahead);
    }
  }

  /// Loads each lane's x through that lane's own index. So many loads fill a CPU's out-of-order
  /// window, and it would wait for one cache miss at a time. This function therefore also
  /// prefetches the entries of x that the next block is likely to need: those `Width` beyond the
  /// first lane's column.
  template <class Scalar, class Stored>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Simd<Width, Scalar> gather(
      const Scalar* x, const Stored* indices) const {
    constexpr int bytes = Width * sizeof(Scalar);
    if (Width > 1 && hints) prefetch<bytes>(x + indices[0], bytes);
    return Simd<Width, Scalar>::load_indexed(x, indices);
  }

  /// Loads one value that will not be needed again soon.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T once(const T* address) const {
    return hints ? load_once(address) : *address;
  }

  /// Returns `loop(lanes)`. The common case, with both `hints` and `bypass`, is compiled
  /// separately, so that the loop need not test them. `direction` and `contiguous_loads` are not
  /// passed on.
  template <class Loop>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto unswitched(const Loop& loop) const {
    return hints && bypass ? loop(Lanes{}) : loop(Lanes{.hints = hints, .bypass = false});
  }

  /// Prefetches `Bytes` bytes of a stream, `Ahead` bytes beyond `address`. A core that relies on
  /// its hardware prefetcher alone keeps too few cache lines in flight.
  template <int Bytes, int Ahead = 3072>
  KOKKOS_FORCEINLINE_FUNCTION void look_ahead(const void* address) const {
    if (!hints) return;
    if (streams_bypass_cache && Width > 1 && bypass) {
      prefetch<Bytes, true>(address, Ahead);
    } else {
      prefetch<Bytes>(address, Count{Ahead} * direction);
    }
  }
};

}  // namespace strata
