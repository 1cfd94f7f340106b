// This header holds the small differences between a kernel on a CPU and the same kernel on a GPU.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#if defined(__SSE2__) && !defined(KOKKOS_ENABLE_CUDA)
#include <immintrin.h>
#endif

#include "strata/core/device.hpp"
#include "strata/core/scalar.hpp"

/// Keeps nvcc from unrolling the next loop, which would cost registers and so resident threads.
#ifdef __CUDA_ARCH__
#define STRATA_KEEP_LOOP _Pragma("unroll 1")
#else
#define STRATA_KEEP_LOOP
#endif

/// Keeps a function from being inlined on a CPU. A rare path then does not crowd the registers of
/// the common one, and a large body is compiled only once.
#ifdef KOKKOS_ENABLE_CUDA
#define STRATA_CALLED_FUNCTION KOKKOS_FORCEINLINE_FUNCTION
#elif defined(__SANITIZE_ADDRESS__)
#define STRATA_CALLED_FUNCTION inline
#else
#define STRATA_CALLED_FUNCTION [[gnu::noinline, gnu::flatten]]
#endif

namespace strata {

using Execution = Kokkos::DefaultExecutionSpace;
/// With this hint, Kokkos passes a GPU kernel's functor as the arguments of the launch. Without it,
/// a functor of 512 bytes or more is copied to constant memory. That copy waits for the last such
/// kernel, and cannot be recorded in a graph.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
using Range = Kokkos::RangePolicy<Execution, Kokkos::IndexType<Count>, LightWeight>;

/// Returns the instance of the execution space that has the threads of the innermost
/// device::Runtime.
const Execution& execution();
inline Range range(Count begin, Count end) { return {execution(), begin, end}; }

#ifdef KOKKOS_ENABLE_CUDA
inline constexpr bool on_gpu = true;
using DeviceMemory = Kokkos::CudaSpace;
using StagingMemory = Kokkos::CudaHostPinnedSpace;
inline constexpr int simd_bytes = 0;
#else
static_assert(std::is_same_v<Execution::memory_space, Kokkos::HostSpace>,
              "Kokkos must have been built for CPUs or for CUDA");
inline constexpr bool on_gpu = false;
using DeviceMemory = Kokkos::HostSpace;
using StagingMemory = Kokkos::HostSpace;
#ifdef __AVX512F__
inline constexpr int simd_bytes = 64;
#elif defined(__AVX__)
inline constexpr int simd_bytes = 32;
#else
inline constexpr int simd_bytes = 16;
#endif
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

#if defined(__AVX512F__) && !defined(KOKKOS_ENABLE_CUDA)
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

/// A work item is one call of a kernel's body. In a row kernel it handles this many adjacent,
/// independent rows: one on a GPU, and a whole block on a CPU.
inline constexpr int item_rows = on_gpu ? 1 : block_rows;

/// Fewer simple steps than this take a CPU less time than waking its threads.
inline constexpr Count least_parallel_steps = 4096;

/// A CPU runs small kernels without Kokkos, to save the launch, unless a Kokkos Tool is watching.
inline bool may_skip_launch() { return !on_gpu && !device::has_profiling_tool(); }

/// Calls `body(i)` for each i < count in a kernel. If `parallel` is false, a CPU runs a plain loop
/// on the calling thread instead.
template <class Body>
void for_each_index(const char* label, Count count, bool parallel, const Body& body) {
#ifndef KOKKOS_ENABLE_CUDA
  if (!parallel && may_skip_launch()) {
    for (Count i = 0; i < count; ++i) body(i);
    return;
  }
#endif
  if (count > 0 || parallel) Kokkos::parallel_for(label, range(0, count), body);
}

/// Works like the function above for a body of a few simple steps, and decides from `count` whether
/// threads are worth waking.
template <class Body>
void for_each_index(const char* label, Count count, const Body& body) {
  for_each_index(label, count, count >= least_parallel_steps, body);
}

/// Returns the last i below `count` for which `start(i)` is at most `value`, or 0 if there is none.
/// The starts must ascend, because the search is binary.
template <class Start>
KOKKOS_FORCEINLINE_FUNCTION Index last_not_above(Index count, Count value, const Start& start) {
  Index found = 0;
  for (; count > 1; count -= count / 2) {
    if (start(found + count / 2) <= value) found += count / 2;
  }
  return found;
}

/// Reads data that will not be needed again soon, so that it does not push vectors out of cache.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T* address) {
#ifdef __CUDA_ARCH__
  if constexpr (is_complex<T>) {
    using Pair = std::conditional_t<is_single<T>, float2, double2>;
    const Pair pair = __ldcs(reinterpret_cast<const Pair*>(address));
    return {pair.x, pair.y};
  } else {
    return __ldcs(address);
  }
#else
  return *address;
#endif
}

/// Returns the address, but hides from a CPU's compiler how it was computed. The compiler would
/// otherwise repeat that computation for every use, each time in another register.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* opaque(T* address) {
#ifndef KOKKOS_ENABLE_CUDA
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
#ifndef KOKKOS_ENABLE_CUDA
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
#if defined(__SSE2__) && !defined(KOKKOS_ENABLE_CUDA)
class FlushDenormals {
 public:
  FlushDenormals() { _mm_setcsr(before_ | flush_results | flush_operands); }
  ~FlushDenormals() { _mm_setcsr(before_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_operands = 0x0040;
  unsigned before_ = _mm_getcsr();
};
#else
struct FlushDenormals {};
#endif

/// Keeps a GPU's compiler from moving earlier loads behind later ones that must wait for an index.
KOKKOS_FORCEINLINE_FUNCTION void keep_load_order() {
#ifdef __CUDA_ARCH__
  __syncwarp(__activemask());
#endif
}

// If a thread reads, through the first of these two, a sum that includes what another has added
// through the second, it also sees all that the other wrote before. Kokkos' portable form needs
// full fences for that, which are slower.

KOKKOS_FORCEINLINE_FUNCTION Index load_acquiring(Index* counter) {
#if defined(__CUDA_ARCH__) && defined(__CUDACC__)
  Index value = 0;
  asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
#else
  const Index value = Kokkos::atomic_load(counter);
  Kokkos::memory_fence();
#endif
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION void add_releasing(Index* counter, Index value) {
#if defined(__CUDA_ARCH__) && defined(__CUDACC__)
  asm volatile("red.release.gpu.add.s32 [%0], %1;" : : "l"(counter), "r"(value) : "memory");
#else
  Kokkos::memory_fence();
  Kokkos::atomic_add(counter, value);
#endif
}

/// Has a GPU bring data into its second cache. It does nothing on a CPU.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_on_gpu([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__) && defined(__CUDACC__)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

/// Adds up `value` over the work items that share a block of rows, and writes the sum to `to`. All
/// of them must call this, each with its own `row`. They are a warp on a GPU, and a single item on
/// a CPU. The order of addition is fixed, so results repeat bit for bit.
KOKKOS_FORCEINLINE_FUNCTION void store_sum(double* to, [[maybe_unused]] Index row, double value) {
#ifdef __CUDA_ARCH__
  for (int distance = block_rows / 2; distance > 0; distance /= 2) {
    value += __shfl_down_sync(~0U, value, distance);
  }
  if (row % block_rows != 0) return;
#endif
  *to = value;
}

/// Works like `store_sum`, and writes to the element of `sums` that belongs to the row's block.
KOKKOS_FORCEINLINE_FUNCTION void store_block_sum(double* sums, Index row, double value) {
  store_sum(sums + row / block_rows, row, value);
}

}  // namespace strata
