#pragma once

#include <fmt/core.h>

#include <stdexcept>

#include "core/backend.hpp"

#ifdef KOKKOS_ENABLE_CUDA
namespace strata {

inline void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(fmt::format("{}: {}", what, cudaGetErrorString(status)));
}

}  // namespace strata
#endif
