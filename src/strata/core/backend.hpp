// This header is all that a kernel knows of its processor: whether it is a GPU, and how to launch
// on it. What differs between the vendors of GPUs is in vendor/.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "strata/core/device.hpp"
#include "strata/core/scalar.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#define STRATA_GPU
#include "strata/core/vendor/cuda.hpp"
#elif defined(KOKKOS_ENABLE_HIP)
#define STRATA_GPU
#include "strata/core/vendor/hip.hpp"
#elif defined(KOKKOS_ENABLE_SYCL)
#define STRATA_GPU
#include "strata/core/vendor/sycl.hpp"
#else
#include "strata/core/vendor/cpu.hpp"
#endif

/// Keeps a function from being inlined on a CPU. A rare path then does not crowd the registers of
/// the common one, and a large body is compiled only once.
#ifdef STRATA_GPU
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

using vendor::keep_load_order;
using vendor::load_once;
using vendor::prefetch_on_gpu;

inline constexpr bool on_gpu = vendor::api != GpuApi::none;
using DeviceMemory = Execution::memory_space;
using StagingMemory = Kokkos::SharedHostPinnedSpace;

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
#ifndef STRATA_GPU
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

}  // namespace strata
