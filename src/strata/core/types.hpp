#pragma once

#include <array>
#include <cstdint>

// STRATA_ANYWHERE marks a function that kernels may call too. Unlike Kokkos' macros, it needs no
// Kokkos header.
#ifdef __CUDACC__
#define STRATA_ANYWHERE __host__ __device__
#elif defined(__HIP__)
#define STRATA_ANYWHERE __attribute__((host, device))
#else
#define STRATA_ANYWHERE
#endif

namespace strata {

/// The number of a row or a column within one rank.
using Index = std::int32_t;
/// A global index, an offset into entries, or any other count that can pass 2^31.
using Count = std::int64_t;
/// Sizes or coordinates along x, y and z.
using Triple = std::array<Index, 3>;

/// A block is this many adjacent rows, and kernels take rows block by block. A block fills one warp
/// on a GPU, and a few SIMD registers on a CPU.
inline constexpr Index block_rows = 32;
/// An array of indices holds this value where it has nothing to point to.
inline constexpr Index no_row = -1;

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr Count volume(const Triple& sides) { return Count{sides[0]} * sides[1] * sides[2]; }

}  // namespace strata
