// Derives every matrix kernel from a format's row product. A format's file includes this.
#pragma once

#include <concepts>

#include "core/pack.hpp"
#include "sparse/format.hpp"
#include "sparse/part_reader.hpp"
#include "sparse/row_sum.hpp"
#include "sparse/traverse.hpp"

namespace strata {

/// A format owns one part. Its `rows()` is a handle that kernels copy, whose `product` multiplies W
/// adjacent rows of one block by x. Padding may multiply any entry of x by zero.
template <class Format, class Scalar>
concept SparseFormat = std::constructible_from<Format, PartReader<Scalar>, Parameters> &&
                       requires(const Format format) {
                         { format.bytes() } -> std::convertible_to<Count>;
                         {
                           format.rows().product(Lanes<1>{}, Index{}, nullptr)
                         } -> std::same_as<Pack<1, Scalar>>;
                       };

namespace kernel {

template <class Rows>
struct Parts {
  Rows lower;
  Rows upper;
  Rows corrected;
  Rows ghost;

  template <int W, class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Pack<W, Scalar> off_diagonal(Lanes<W> w, Index i,
                                                           const Scalar* x) const {
    return lower.product(w, i, x) + upper.product(w, i, x) + corrected.product(w, i, x);
  }
};

// Each body starts with its vector loads, so that a GPU waits for them and the matrix together.

template <class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const Multiply& k, const Parts<Rows>& a, Lanes<W> w,
                                       Index i) {
  const auto x = Pack<W>::load(k.x + i);
  const auto diagonal = w.stream(k.diagonal + i);
  const auto y = a.off_diagonal(w, i, k.x) + diagonal * x;
  y.store(k.y + i);
  if (k.block_sums != nullptr) store_block_sum(k.block_sums, i, (x * y).sum());
}

template <class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const MultiplyComplex& k, const Parts<Rows>& a, Lanes<W> w,
                                       Index i) {
  const auto own = w.stream(k.diagonal + i) * Pack<W, Complex>::load(k.x + i);
  (a.off_diagonal(w, i, k.x) + own).store(k.y + i);
}

template <class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const ExtendProduct& k, const Parts<Rows>& a, Lanes<W> w,
                                       Index i) {
  const auto upper = w.stream(k.upper + i);
  const auto old = w.stream(k.y + i);
  const auto p = w.stream(k.p + i);
  const auto y = a.lower.product(w, i, k.z) + upper + k.beta * old;
  y.store(k.y + i);
  store_block_sum(k.block_sums, i, (p * y).sum());
}

template <class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const Residual& k, const Parts<Rows>& a, Lanes<W> w,
                                       Index i) {
  const auto b = w.stream(k.b + i);
  const auto x = Pack<W>::load(k.x + i);
  const auto diagonal = w.stream(k.diagonal + i);
  (b - (a.off_diagonal(w, i, k.x) + diagonal * x)).store(k.r + i);
}

template <class Scalar, class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const GhostProduct<Scalar>& k, const Parts<Rows>& a,
                                       Lanes<W> w, Index i) {
  a.ghost.product(w, i, k.ghosts).store(k.y + i);
}

template <class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const Relax& k, const Parts<Rows>& a, Lanes<W> w, Index i) {
  const auto b = w.stream(k.b + i);
  const auto inverse = w.stream(k.inverse_diagonal + i);
  ((b - a.off_diagonal(w, i, k.x)) * inverse).store(k.x + i);
}

template <class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const ForwardFromZero& k, const Parts<Rows>& a, Lanes<W> w,
                                       Index i) {
  const auto b = w.stream(k.b + i);
  const auto inverse = w.stream(k.inverse_diagonal + i);
  ((b - a.lower.product(w, i, k.x)) * inverse).store(k.x + i);
}

template <class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const BackwardFromZero& k, const Parts<Rows>& a, Lanes<W> w,
                                       Index i) {
  const auto x = Pack<W>::load(k.x + i);
  const auto inverse = w.stream(k.inverse_diagonal + i);
  const auto upper = a.upper.product(w, i, k.x);
  (x - (upper + a.corrected.product(w, i, k.x)) * inverse).store(k.x + i);
  if (k.kept != nullptr) upper.store(k.kept + i);
}

template <class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const ForwardWithKept& k, const Parts<Rows>& a, Lanes<W> w,
                                       Index i) {
  const auto b = w.stream(k.b + i);
  const auto kept = w.stream(k.kept + i);
  const auto inverse = w.stream(k.inverse_diagonal + i);
  const auto upper = a.corrected.product(w, i, k.x) + kept;
  const auto rest = b - a.lower.product(w, i, k.x);
  ((rest - upper) * inverse).store(k.x + i);
  rest.store(k.kept + i);
}

template <class Rows, int W>
KOKKOS_FORCEINLINE_FUNCTION void apply(const BackwardWithKept& k, const Parts<Rows>& a, Lanes<W> w,
                                       Index i) {
  const auto kept = w.stream(k.kept + i);
  const auto inverse = w.stream(k.inverse_diagonal + i);
  const auto b = k.block_sums != nullptr ? w.stream(k.b + i) : Pack<W>();
  const auto x = (kept - (a.corrected.product(w, i, k.x) + a.upper.product(w, i, k.x))) * inverse;
  x.store(k.x + i);
  if (k.block_sums != nullptr) store_block_sum(k.block_sums, i, (b * x).sum());
}

template <class Arguments, class Rows>
struct Bound {
  Arguments arguments;
  Parts<Rows> parts;
  bool hints;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    // On a GPU a hint is part of the load instruction, so each choice gets its own code.
    if (on_gpu && hints) {
      kernel::apply(arguments, parts, Lanes<W>{.hints = true}, i);
    } else {
      kernel::apply(arguments, parts,
                    Lanes<W>{.hints = !on_gpu && hints, .direction = lanes.direction}, i);
    }
  }
};

}  // namespace kernel

template <class Scalar, SparseFormat<Scalar> Format>
class Packed final : public PackedParts<Scalar> {
 public:
  explicit Packed(const Packing<Scalar>& packing)
      : parts_{pack(packing, Part::lower), pack(packing, Part::upper),
               pack(packing, Part::corrected), pack(packing, Part::ghost)},
        hints_(packing.hints) {}

  static std::unique_ptr<PackedParts<Scalar>> make(const Packing<Scalar>& packing) {
    return std::make_unique<Packed>(packing);
  }

  void run(const Schedule& schedule, const kernel::Any<Scalar>& kernel) const override {
    std::visit([&](const auto& arguments) { this->launch(schedule, arguments); }, kernel);
  }

  [[nodiscard]] Count bytes(Part part) const override {
    return parts_.at(static_cast<std::size_t>(part)).bytes();
  }

 private:
  static Format pack(const Packing<Scalar>& packing, Part part) {
    return Format(PartReader<Scalar>(packing.matrix, packing.values, part), packing.parameters);
  }

  template <class Arguments>
  void launch(const Schedule& schedule, const Arguments& arguments) const {
    using Rows = decltype(parts_[0].rows());
    const kernel::Bound<Arguments, Rows> bound{
        .arguments = arguments,
        .parts = {parts_[0].rows(), parts_[1].rows(), parts_[2].rows(), parts_[3].rows()},
        .hints = hints_};
    if constexpr (requires { arguments.inverse_diagonal; }) {
      sweep(Arguments::label, schedule, bound);
    } else {
      traverse(Arguments::label, schedule, bound);
    }
  }

  std::array<Format, part_count> parts_;
  bool hints_;
};

/// What a FormatModule registers for the class template `Format<Scalar>`.
template <template <class> class Format>
inline constexpr Packers pack_as{.real = Packed<double, Format<double>>::make,
                                 .complex = Packed<Complex, Format<Complex>>::make};

}  // namespace strata
