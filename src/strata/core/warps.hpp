// A warp is 32 threads of a GPU that can pass values to one another, and takes one block of rows.
// It is half a wavefront on AMD's GPUs, and a sub-group on Intel's.
#pragma once

#include "strata/core/backend.hpp"

namespace strata {

/// Calls `body(i)` for each i < count on a GPU, so that the indices of a block form a warp. The
/// threads get as many registers as leave room for `PerProcessor` teams on a multiprocessor.
///
/// A Kokkos range does not promise any warps. A Kokkos team does not either on every GPU, and its
/// launch takes longer, because it works out the kernel's occupancy each time.
template <int PerProcessor, class Body>
void for_each_lane(const char* label, Index count, const Body& body) {
  if (count == 0) return;
  const device::KernelEvent event(label);
  vendor::launch_warps<PerProcessor>(execution(), count, body);
}

/// Adds up `value` over the work items that share a block of rows, and writes the sum to `to`. All
/// of them must call this, each with its own `row`. They are a warp on a GPU, and a single item on
/// a CPU. The order of addition is fixed, so results repeat bit for bit.
KOKKOS_FORCEINLINE_FUNCTION void store_sum(double* to, [[maybe_unused]] Index row, double value) {
  if constexpr (on_gpu) {
    for (int distance = block_rows / 2; distance > 0; distance /= 2) {
      value += vendor::from_later_lane(value, distance);
    }
    if (row % block_rows != 0) return;
  }
  *to = value;
}

/// Works like `store_sum`, and writes to the element of `sums` that belongs to the row's block.
KOKKOS_FORCEINLINE_FUNCTION void store_block_sum(double* sums, Index row, double value) {
  store_sum(sums + row / block_rows, row, value);
}

}  // namespace strata
