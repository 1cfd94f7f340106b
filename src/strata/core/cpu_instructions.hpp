// What a CPU's kernels take from its instruction set. In a GPU build, all of this does nothing.
#pragma once

#include <cstdint>

#include "strata/core/backend.hpp"

#if defined(__SSE2__) && !defined(STRATA_GPU)
#define STRATA_X86
#include <immintrin.h>
#elif defined(__aarch64__) && !defined(STRATA_GPU)
#define STRATA_ARM
// With 128 bits, SVE adds nothing to NEON but a gather, which takes longer than its two loads.
#if defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS > 128
#define STRATA_SVE
#include <arm_sve.h>
#endif
#endif

namespace strata {

#ifdef STRATA_GPU
inline constexpr int simd_bytes = 0;
#elif defined(STRATA_SVE)
inline constexpr int simd_bytes = __ARM_FEATURE_SVE_BITS / 8;
#elif defined(__AVX512F__)
inline constexpr int simd_bytes = 64;
#elif defined(__AVX__)
inline constexpr int simd_bytes = 32;
#else
inline constexpr int simd_bytes = 16;
#endif

/// A SIMD register of `Count` numbers, as a vector type of the compiler. Kokkos' own SIMD types
/// would be scalar unless Kokkos itself was built for this processor.
template <class Real, int Count>
struct SimdRegister {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
  typedef Real Type __attribute__((vector_size(Count * sizeof(Real))));
};
template <class Real>
struct SimdRegister<Real, 1> {
  using Type = Real;
};

#if defined(STRATA_X86) && defined(__AVX512F__)
inline constexpr bool has_masked_loads = true;
/// Loads one lane of a register from memory. This takes one instruction, whereas the compiler would
/// load pairs and join them by shuffles.
KOKKOS_FORCEINLINE_FUNCTION void load_lane(SimdRegister<double, 8>::Type& lanes, int lane,
                                           const double* from) {
  lanes = _mm512_mask_blend_pd(static_cast<__mmask8>(1U << static_cast<unsigned>(lane)), lanes,
                               _mm512_set1_pd(*from));
}
#else
inline constexpr bool has_masked_loads = false;
template <class Lanes>
void load_lane(Lanes& lanes, int lane, const double* from) = delete;
#endif

#ifdef STRATA_SVE
inline constexpr bool has_gather = true;
/// Fills a whole register with `x[indices[l]]`, in two instructions. SVE would otherwise have to
/// shift each number in by itself. The indices must not be negative.
template <class Real, class Stored>
KOKKOS_FORCEINLINE_FUNCTION auto gather_instruction(const Real* x, const Stored* indices) {
  constexpr bool wide = sizeof(Real) == 8;
  const svbool_t all = svptrue_b8();
  const auto* const from = reinterpret_cast<const std::make_unsigned_t<Stored>*>(indices);
  const auto widened = [&] {
    if constexpr (sizeof(Stored) == 1 && wide) return svld1ub_u64(all, from);
    if constexpr (sizeof(Stored) == 2 && wide) return svld1uh_u64(all, from);
    if constexpr (sizeof(Stored) == 4 && wide) return svld1uw_u64(all, from);
    if constexpr (sizeof(Stored) == 1 && !wide) return svld1ub_u32(all, from);
    if constexpr (sizeof(Stored) == 2 && !wide) return svld1uh_u32(all, from);
    if constexpr (sizeof(Stored) == 4 && !wide) return svld1_u32(all, from);
  };
  const typename SimdRegister<Real, simd_bytes / sizeof(Real)>::Type values =
      svld1_gather_index(all, x, widened());
  return values;
}
#else
/// The gathers of AVX2 and AVX-512 are slower than separate loads.
inline constexpr bool has_gather = false;
template <class Real, class Stored>
void gather_instruction(const Real* x, const Stored* indices) = delete;
#endif

/// Returns the address, but hides from a CPU's compiler how it was computed. The compiler would
/// otherwise repeat that computation for every use, each time in another register.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* opaque(T* address) {
#ifndef STRATA_GPU
  asm volatile("" : "+r"(address));
#endif
  return address;
}

/// Prefetches that bypass the outer caches are known to pay only on AMD's processors, which SSE4a
/// identifies.
#ifdef __SSE4A__
inline constexpr bool streams_bypass_cache = true;
#else
inline constexpr bool streams_bypass_cache = false;
#endif

/// Prefetches the `Bytes` bytes that start `distance` bytes from `address`, which need not be valid
/// memory. It does nothing on a GPU.
template <int Bytes, bool Bypass = false>
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address,
                                          [[maybe_unused]] Count distance = 0) {
#ifndef STRATA_GPU
  constexpr int cache_line = 64;
  constexpr int locality = Bypass ? 0 : 3;
  // Loops that bypass the caches have registers to spare, and run faster without the extra move
  // that `opaque` costs.
  const auto first =
      reinterpret_cast<std::uintptr_t>(Bypass ? address : opaque(address)) + distance;
  for (int line = 0; line < Bytes; line += cache_line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave an array
    __builtin_prefetch(reinterpret_cast<const void*>(first + line), 0, locality);
  }
#endif
}

/// While this object lives, the calling thread treats denormal numbers as zero. Some CPUs need a
/// hundred cycles for each operation on one.
#if defined(STRATA_X86) || defined(STRATA_ARM)
class FlushDenormals {
 public:
  FlushDenormals() { set_control(before_ | flush); }
  ~FlushDenormals() { set_control(before_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
#ifdef STRATA_X86
  /// One bit is for results, and one for operands.
  static constexpr std::uint64_t flush = 0x8040;
  static std::uint64_t control() { return _mm_getcsr(); }
  static void set_control(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#else
  static constexpr std::uint64_t flush = 0x1000000;
  static std::uint64_t control() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void set_control(std::uint64_t bits) {
    asm volatile("msr fpcr, %0" : : "r"(bits) : "memory");
  }
#endif

  std::uint64_t before_ = control();
};
#else
struct FlushDenormals {};
#endif

}  // namespace strata
