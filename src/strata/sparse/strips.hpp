// With this header, a solver can write its own fused vector kernels, with any number of sums.
#pragma once

#include "strata/core/simd.hpp"
#include "strata/sparse/vector_space.hpp"

namespace strata {

/// A strip is a run of this many rows, which one CPU thread or one GPU warp takes. It is short
/// enough to stay in a CPU's first cache while a kernel passes over it again and again.
inline constexpr Index strip_rows = (on_gpu ? 4 : 32) * block_rows;

constexpr Count strip_count(Index rows) { return divide_up<Count>(rows, strip_rows); }

/// The rows of a strip that one work item takes. A kernel visits them, `width` at a time, with `for
/// (Index i = strip.first; i < strip.end; i += strip.step)`.
template <class Scalar>
struct Strip {
  /// A CPU takes only two cache lines at a time, so that a kernel with many vectors still fits in
  /// the registers.
  static constexpr int width = on_gpu ? 1 : 128 / sizeof(Scalar);
  static constexpr Index step = on_gpu ? block_rows : width;
  using Values = Simd<width, Scalar>;

  Index first;
  Index end;
  double* sums;
  Count strips;

  /// Loads `width` values, and prefetches those that the strip will need a little later.
  KOKKOS_FORCEINLINE_FUNCTION static Values read(const Scalar* from) {
    prefetch<width * sizeof(Scalar)>(from, 2048);
    return Values::load(from);
  }

  /// Stores this strip's share of sum number `k`. A complex value takes the numbers `k` and `k +
  /// 1`. All work items of the strip must call this.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void set_sum(int k, const Value& value) const {
    store_sum(sums + k * strips, first, real_part(value));
    if constexpr (is_complex<Value>) store_sum(sums + (k + 1) * strips, first, value.imaginary);
  }
};

namespace detail {

template <class Scalar, class Kernel>
struct OnStrip {
  Kernel kernel;
  Index rows;
  double* sums;
  Count strips;

  KOKKOS_INLINE_FUNCTION void operator()(Count item) const {
    const Count strip = on_gpu ? item / block_rows : item;
    const auto first = static_cast<Index>(strip * strip_rows);
    // Stores cannot alias a local copy, so its pointers stay in registers.
    const std::conditional_t<on_gpu || (sizeof(Kernel) > 256), const Kernel&, Kernel> local =
        kernel;
    local(Strip<Scalar>{.first = first + (on_gpu ? static_cast<Index>(item % block_rows) : 0),
                        .end = first + Kokkos::min(rows - first, Index{strip_rows}),
                        .sums = sums + strip,
                        .strips = strips});
  }
};

}  // namespace detail

/// Calls `kernel(strip)` for every strip, and `space.strip_totals` then adds up the strips' sums.
/// Several kernels can share one such reduction: `sums` counts the sums of them all, and this
/// kernel's sum number k becomes number `first_sum + k`.
template <class Scalar, class Kernel>
void for_each_strip(const char* label, const VectorSpace<Scalar>& space, int sums,
                    const Kernel& kernel, int first_sum = 0) {
  const Index rows = space.layout().rows;
  const Count strips = strip_count(rows);
  const detail::OnStrip<Scalar, Kernel> body{.kernel = kernel,
                                             .rows = rows,
                                             .sums = space.strip_sums(sums) + first_sum * strips,
                                             .strips = strips};
  if constexpr (on_gpu) {
    for_each_lane<1>(label, static_cast<Index>(strips * block_rows), body);
  } else {
    for_each_index(label, strips, space.layout().threaded, body);
  }
}

/// Returns the real or complex sum that starts at number `k` of the totals.
template <class Scalar>
DoubleOf<Scalar> scalar_at(std::span<const double> totals, int k) {
  return scalar_of<DoubleOf<Scalar>>(totals[k], totals[k + components_of<Scalar> - 1]);
}

}  // namespace strata
