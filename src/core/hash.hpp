#pragma once

#include <cstdint>

#include "core/types.hpp"

// Kernels call this too, but host-only files should not need Kokkos for it.
#ifdef __CUDACC__
#define STRATA_ANYWHERE __host__ __device__
#else
#define STRATA_ANYWHERE
#endif

namespace strata {

/// A number from 0 to 1 with no pattern in its arguments. Unlike a generator's, it does not depend
/// on the order in which threads ask.
STRATA_ANYWHERE inline double hashed_fraction(Count a, Count b) {
  auto bits = static_cast<std::uint64_t>(a);
  for (int round = 0; round < 3; ++round) {
    bits = bits * 6364136223846793005U + static_cast<std::uint64_t>(round == 0 ? b : round);
    bits ^= bits >> 29U;
  }
  return static_cast<double>(bits) * 0x1p-64;
}

}  // namespace strata
