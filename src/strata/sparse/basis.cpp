#include "strata/sparse/basis.hpp"

#include "strata/sparse/strips.hpp"

namespace strata {
namespace {

/// One launch takes up to this many vectors. Their addresses travel as its arguments, which spares
/// a GPU a copy.
constexpr int batch = 32;
/// A CPU streams this many vectors at a time past a strip of w.
constexpr int together = 4;

template <class Scalar>
struct Project {
  using Values = Strip<Scalar>::Values;
  Kokkos::Array<const Scalar*, batch> basis;
  int count;
  const Scalar* w;

  KOKKOS_INLINE_FUNCTION void operator()(const Strip<Scalar>& strip) const {
    take<together>(strip, 0);
  }

  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION void take(const Strip<Scalar>& strip, int k) const {
    for (; k + N <= count; k += N) {
      Kokkos::Array<Values, N> sums{};
      for (Index i = strip.first; i < strip.end; i += strip.step) {
        const Values factor = strip.read(w + i).conjugated();
        for (int n = 0; n < N; ++n) sums[n] = sums[n] + factor * strip.read(basis[k + n] + i);
      }
      for (int n = 0; n < N; ++n) {
        strip.set_sum((k + n) * components_of<Scalar>, conjugate(sums[n].sum()));
      }
    }
    if constexpr (N > 1) take<N - 1>(strip, k);
  }
};

template <class Scalar>
struct Accumulate {
  using Values = Strip<Scalar>::Values;
  Kokkos::Array<const Scalar*, batch> basis;
  Kokkos::Array<Scalar, batch> weights;
  int count;
  Scalar* w;
  Scalar own;

  KOKKOS_INLINE_FUNCTION void operator()(const Strip<Scalar>& strip) const {
    take<together>(strip, 0);
  }

  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION void take(const Strip<Scalar>& strip, int k) const {
    for (; k + N <= count; k += N) {
      Kokkos::Array<Values, N> weight{};
      Kokkos::Array<const Scalar*, N> from{};
      for (int n = 0; n < N; ++n) {
        weight[n] = Values::all(weights[k + n]);
        from[n] = basis[k + n];
      }
      Scalar* const to = w;
      const bool reads = k > 0 || !(own == Scalar{});
      const Values kept = Values::all(k > 0 ? scalar_of<Scalar>(1) : own);
      Values squares;
      for (Index i = strip.first; i < strip.end; i += strip.step) {
        Values sum = reads ? kept * strip.read(to + i) : Values();
        for (int n = 0; n < N; ++n) sum = sum + weight[n] * strip.read(from[n] + i);
        sum.store(to + i);
        squares = squares + by_component(sum, sum);
      }
      if (k + N == count) strip.set_sum(0, squares.component_sum());
    }
    if constexpr (N > 1) take<N - 1>(strip, k);
  }
};

/// Calls `launch(kernel, first)` for each batch of the basis. The kernel holds the batch's vectors,
/// and `first` is the number of the first of them.
template <class Kernel, class Scalar, class Launch>
void in_batches(Basis<Scalar> basis, const Launch& launch) {
  const auto size = static_cast<int>(basis.size());
  for (int first = 0; first < size; first += batch) {
    Kernel kernel{};
    kernel.count = std::min(batch, size - first);
    for (int k = 0; k < kernel.count; ++k) kernel.basis[k] = basis[first + k]->data();
    launch(kernel, first);
  }
}

}  // namespace

template <class Scalar>
std::vector<DoubleOf<Scalar>> project(const VectorSpace<Scalar>& space,
                                      std::type_identity_t<Basis<Scalar>> basis,
                                      const Array<Scalar>& w) {
  constexpr int each = components_of<Scalar>;
  const auto size = static_cast<int>(basis.size());
  in_batches<Project<Scalar>, Scalar>(basis, [&](Project<Scalar>& kernel, int first) {
    kernel.w = w.data();
    for_each_strip("project", space, each * size, kernel, each * first);
    space.count_passes(kernel.count + 1);
  });
  const std::span<const double> totals = space.strip_totals(each * size);
  std::vector<DoubleOf<Scalar>> products(size);
  for (int k = 0; k < size; ++k) products[k] = scalar_at<Scalar>(totals, each * k);
  return products;
}

template <class Scalar>
void accumulate(const VectorSpace<Scalar>& space, Array<Scalar>& w, DoubleOf<Scalar> own,
                std::type_identity_t<Basis<Scalar>> basis,
                std::span<const DoubleOf<Scalar>> weights) {
  in_batches<Accumulate<Scalar>, Scalar>(basis, [&](Accumulate<Scalar>& kernel, int first) {
    kernel.w = w.data();
    kernel.own = first == 0 ? converted<Scalar>(own) : scalar_of<Scalar>(1);
    for (int k = 0; k < kernel.count; ++k) {
      kernel.weights[k] = converted<Scalar>(weights[first + k]);
    }
    for_each_strip("accumulate", space, 1, kernel);
    space.count_passes(kernel.count + 2);
  });
}

#define INSTANTIATE(Scalar)                                                                 \
  template std::vector<DoubleOf<Scalar>> project(const VectorSpace<Scalar>&, Basis<Scalar>, \
                                                 const Array<Scalar>&);                     \
  template void accumulate(const VectorSpace<Scalar>&, Array<Scalar>&, DoubleOf<Scalar>,    \
                           Basis<Scalar>, std::span<const DoubleOf<Scalar>>);
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
