// This header derives every matrix kernel from one function that a format supplies, its row
// product. A format's file includes it, and registers `pack_as<Format>`.
//
// A format is a class template over the scalar. One object stores one part of a matrix (see
// split.hpp), which its constructor reads from a PartReader. `bytes()` returns how many bytes one
// pass over the part reads. `rows()` returns a handle: a small struct of pointers and numbers that
// owns nothing. Kernels copy the handle, also to a GPU, so it must point only to device memory. Its
// one required method is
//
//   template <int W>
//   Simd<W, Scalar> product(Lanes<W> lanes, Index row, const Scalar* x) const;
//
// Lane l of the result is the sum of value * x[column] over the part's entries in row `row + l`, or
// zero if that row is empty. These rules apply:
//
// - W is either `block_rows`, with `row` at the start of a block, or 1, with any row. A CPU uses
//   the first, except in serial sweeps, and a GPU uses the second.
// - The method must be callable in a kernel and must write nothing, because many threads call it at
//   once. It must read x anew at each call, because sweeps change x between calls.
// - Padding may multiply any entry of x by zero, but must stay below `PartReader::columns()`.
//   Callers therefore keep all of x finite.
// - Under HPCG's rules, each entry's x must be loaded through an index of its own, as
//   `lanes.gather` does.
//
// transposed.hpp describes an optional fourth argument, with which `product` also forms Aᵀ u. The
// handle may also have a method `prefetch(row)`, which a GPU calls while that row waits for others.
#pragma once

#include <concepts>

#include "strata/sparse/finish.hpp"
#include "strata/sparse/part_reader.hpp"
#include "strata/sparse/row_sum.hpp"
#include "strata/sparse/transposed.hpp"
#include "strata/sparse/traverse.hpp"

namespace strata {

/// The interface of a format, which the head of this file explains.
template <class Format, class Scalar>
concept SparseFormat = std::constructible_from<Format, PartReader<Scalar>, Parameters> &&
                       requires(const Format format) {
                         { format.bytes() } -> std::convertible_to<Count>;
                         {
                           format.rows().product(Lanes<1>{}, Index{}, nullptr)
                         } -> std::same_as<Simd<1, Scalar>>;
                       };

namespace kernel {

/// The handles of the parts that a kernel multiplies.
template <class View>
struct Parts {
  View lower;
  View upper;
  View corrected;
  /// If `split` is false, `lower` holds all that is to be multiplied, and the other two are not
  /// used.
  bool split;

  template <int W, class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Simd<W, Scalar> product(Lanes<W> w, Index i, const Scalar* x) const {
    const Simd<W, Scalar> first = lower.product(w, i, x);
    return split ? first + upper.product(w, i, x) + corrected.product(w, i, x) : first;
  }
};

/// Prefetches a vector a little more than `lead` rows beyond `here`. It does nothing on a GPU.
template <int W, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_vector(const Scalar* here, Index lead) {
  prefetch<W * sizeof(Scalar)>(here, lead * Count{sizeof(Scalar)} + 2048);
}

// Each `apply` below is the body of one kernel of format.hpp, for the W rows from position i on. It
// starts with its vector loads, so that a GPU waits for them and for the matrix at the same time.

template <class Scalar, class View, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const Product<Scalar>& k, const Parts<View>& a, Lanes<W> w,
                                       Index i) {
  using Values = Simd<W, Scalar>;
  const Values own = a.split ? w.stream_vector(k.diagonal + i) * Values::load(k.x + i) : Values();
  if (k.lead > 0) {
    prefetch_vector<W>(k.x + i, k.lead);
    prefetch_vector<W>(k.y + i, 0);
  } else if (a.split) {
    w.prepare_store(k.y + i);
  }
  Values t = a.product(w, i, k.x) + own;
  if (k.b != nullptr) t = w.stream(k.b + i) - t;
  if (k.deferred == nullptr || k.deferred[i / block_rows] == 0) t = finished(k.finish, w, i, t);
  t.store(k.y + i);
}

template <class Scalar, class View, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const PairProduct<Scalar>& k, const Parts<View>& a,
                                       Lanes<W> w, Index i) {
  if (k.lead > 0) {
    prefetch_vector<W>(k.x + i, k.lead);
    prefetch_vector<W>(k.v + i, k.lead);
    prefetch_vector<W>(k.y + i, 0);
  }
  // A stream that bypasses the outer caches lives only in the first one, where x and v leave too
  // little room for it.
  w.bypass = false;
  const Simd<W, Scalar> y = a.lower.product(w, i, k.x, Transposed<Scalar>{.u = k.u + i, .v = k.v});
  y.store(k.y + i);
  store_products(k.block_sums, k.blocks, i, w.stream(k.u + i) * y);
}

template <class View, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const ExtendProduct& k, const Parts<View>& a, Lanes<W> w,
                                       Index i) {
  const auto upper = w.stream_vector(k.upper + i);
  const auto old = w.stream_vector(k.y + i);
  const auto p = w.stream_vector(k.p + i);
  const auto y = a.lower.product(w, i, k.z) + upper + k.beta * old;
  y.store(k.y + i);
  store_block_sum(k.block_sums, i, (p * y).sum());
}

template <class Scalar, class View, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const ForwardFromZero<Scalar>& k, const Parts<View>& a,
                                       Lanes<W> w, Index i) {
  const auto b = w.stream_vector(k.b + i);
  w.prepare_store(k.x + i);
  const auto inverse = w.stream_vector(k.inverse_diagonal + i);
  ((b - a.lower.product(w, i, k.x)) * inverse).store(k.x + i);
}

template <class Scalar, class View, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const BackwardFromZero<Scalar>& k, const Parts<View>& a,
                                       Lanes<W> w, Index i) {
  const auto x = Simd<W, Scalar>::load(k.x + i);
  w.prepare_store(k.x + i);
  const auto inverse = w.stream_vector(k.inverse_diagonal + i);
  if (k.carried != nullptr) w.prepare_store(k.carried + i);
  const auto upper = a.upper.product(w, i, k.x);
  (x - (upper + a.corrected.product(w, i, k.x)) * inverse).store(k.x + i);
  if (k.carried != nullptr) upper.store(k.carried + i);
}

template <class View, int W>
KOKKOS_FORCEINLINE_FUNCTION Simd<W> upper_sums(const Parts<View>& a, Lanes<W> w, Index i,
                                               const double* x, bool carried) {
  const auto corrected = a.corrected.product(w, i, x);
  return carried ? corrected : corrected + a.upper.product(w, i, x);
}

template <class View, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const UpperSums& k, const Parts<View>& a, Lanes<W> w,
                                       Index i) {
  w.prepare_store(k.sums + i);
  upper_sums(a, w, i, k.x, k.carried).store(k.sums + i);
}

// The result has the same bits whether a block's upper sums were formed here or early, by
// UpperSums.
template <class View, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const ForwardFromGuess& k, const Parts<View>& a, Lanes<W> w,
                                       Index i) {
  const auto b = w.stream_vector(k.b + i);
  const auto known = k.known != nullptr ? w.stream_vector(k.known + i) : Simd<W>();
  w.prepare_store(k.x + i);
  const auto inverse = w.stream_vector(k.inverse_diagonal + i);
  if (k.kept != nullptr && !k.carried) w.prepare_store(k.kept + i);
  const bool early =
      k.early.portions > 0 && int{k.early.portion_of_block[i / block_rows]} < k.early.portions;
  const auto upper =
      known + (early ? w.stream_vector(k.early.sums + i) : upper_sums(a, w, i, k.x, k.carried));
  const auto rest = b - a.lower.product(w, i, k.x);
  ((rest - upper) * inverse).store(k.x + i);
  if (k.kept != nullptr) rest.store(k.kept + i);
}

template <class View, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const BackwardFromGuess& k, const Parts<View>& a, Lanes<W> w,
                                       Index i) {
  const auto b = w.stream_vector(k.b + i);
  const auto known = k.known != nullptr ? w.stream_vector(k.known + i) : Simd<W>();
  w.prepare_store(k.x + i);
  const auto inverse = w.stream_vector(k.inverse_diagonal + i);
  ((b - known - a.product(w, i, k.x)) * inverse).store(k.x + i);
}

template <class View, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const BackwardWithKept& k, const Parts<View>& a, Lanes<W> w,
                                       Index i) {
  const auto kept = w.stream_vector(k.kept + i);
  w.prepare_store(k.x + i);
  const auto inverse = w.stream_vector(k.inverse_diagonal + i);
  const auto b = k.block_sums != nullptr ? w.stream_vector(k.b + i) : Simd<W>();
  const auto x = (kept - (a.corrected.product(w, i, k.x) + a.upper.product(w, i, k.x))) * inverse;
  x.store(k.x + i);
  if (k.block_sums != nullptr) store_block_sum(k.block_sums, i, (b * x).sum());
}

template <class View>
concept Prefetching = requires(const View rows) { rows.prefetch(Index{}); };

/// A kernel's arguments together with the matrix, as a functor that `traverse` and `sweep` can
/// call.
template <class Arguments, class View>
struct Bound {
  Arguments arguments;
  Parts<View> parts;
  bool hints;
  bool bypass;
  bool contiguous_loads;
  Passes passes;

  KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] Index i) const {
    if constexpr (Prefetching<View>) {
      if (passes.lower) parts.lower.prefetch(i);
      if (passes.upper) parts.upper.prefetch(i);
      if (passes.corrected) parts.corrected.prefetch(i);
    }
  }

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    // On a GPU a hint is part of the load instruction, so each choice gets its own code.
    if (on_gpu && hints) {
      kernel::apply(arguments, parts, Lanes<W>{.hints = true}, i);
    } else {
      kernel::apply(arguments, parts,
                    Lanes<W>{.hints = !on_gpu && hints,
                             .bypass = bypass,
                             .direction = lanes.direction,
                             .contiguous_loads = contiguous_loads},
                    i);
    }
  }
};

}  // namespace kernel

/// A matrix with one `Format` object for each of its parts, and all kernels compiled for that
/// format.
template <class Scalar, SparseFormat<Scalar> Format>
class Packed final : public PackedParts<Scalar> {
  using View = decltype(std::declval<Format>().rows());
  /// The pair product needs a format whose `product` takes a Transposed. It never runs on a GPU,
  /// where it would need atomics, and its rounding would differ from run to run.
  static constexpr bool can_scatter = !on_gpu && requires(View rows) {
    rows.product(Lanes<item_rows>{}, Index{}, nullptr, Transposed<Scalar>{});
  };

 public:
  explicit Packed(const Packing<Scalar>& packing)
      : hints_(packing.hints),
        bypass_(packing.values.bytes() > cached_bytes * device::task_count()),
        contiguous_loads_(packing.contiguous_loads) {
    for (const Part part : {Part::lower, Part::upper, Part::corrected, Part::ghost}) {
      if (!packing.matrix.has(part)) continue;
      parts_.at(static_cast<std::size_t>(part)) = std::make_unique<Format>(
          PartReader<Scalar>(packing.matrix, packing.values, part), packing.parameters);
    }
  }

  static std::unique_ptr<PackedParts<Scalar>> make(const Packing<Scalar>& packing) {
    return std::make_unique<Packed>(packing);
  }

  void run(const Schedule& schedule, const kernel::Any<Scalar>& kernel,
           Portion portion) const override {
    std::visit([&](const auto& arguments) { this->launch(schedule, arguments, portion); }, kernel);
  }

  [[nodiscard]] Count bytes(Part part) const override {
    return find(part) != nullptr ? find(part)->bytes() : 0;
  }
  [[nodiscard]] bool scatters() const override { return can_scatter; }

 private:
  [[nodiscard]] const Format* find(Part part) const {
    return parts_.at(static_cast<std::size_t>(part)).get();
  }

  [[nodiscard]] kernel::Parts<View> handles(bool ghosts) const {
    const View first = find(ghosts ? Part::ghost : Part::lower)->rows();
    if (ghosts || find(Part::upper) == nullptr) return {first, first, first, false};
    return {first, find(Part::upper)->rows(), find(Part::corrected)->rows(), true};
  }

  template <class Arguments>
  void launch(const Schedule& schedule, const Arguments& arguments, Portion portion) const {
    bool ghosts = false;  // NOLINT(misc-const-correctness): for some kernels it is not
    if constexpr (requires { arguments.ghosts; }) ghosts = arguments.ghosts;
    const kernel::Bound<Arguments, View> bound{.arguments = arguments,
                                               .parts = handles(ghosts),
                                               .hints = hints_,
                                               .bypass = bypass_,
                                               .contiguous_loads = contiguous_loads_,
                                               .passes = arguments.passes()};
    if constexpr (requires { arguments.inverse_diagonal; }) {
      sweep(Arguments::label, schedule, bound);
    } else if constexpr (can_scatter || !std::is_same_v<Arguments, kernel::PairProduct<Scalar>>) {
      traverse(Arguments::label, schedule, bound, portion);
    }
  }

  std::array<std::unique_ptr<Format>, part_count> parts_;
  bool hints_;
  bool bypass_;
  bool contiguous_loads_;
};

/// A FormatModule registers these functions as its `pack`. They build `Format<Scalar>` for each
/// scalar type.
template <template <class> class Format>
inline constexpr PackFunctions pack_as{
    .real = Packed<double, Format<double>>::make,
    .complex = Packed<Complex, Format<Complex>>::make,
    .single_real = Packed<float, Format<float>>::make,
    .single_complex = Packed<ComplexFloat, Format<ComplexFloat>>::make};

}  // namespace strata
