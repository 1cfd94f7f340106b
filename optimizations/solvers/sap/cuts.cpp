#include "optimizations/solvers/sap/cuts.hpp"

#include "core/backend.hpp"

namespace strata::sap {
namespace {

/// y += sign a x
template <class Scalar, class Value>
KOKKOS_FORCEINLINE_FUNCTION void add_product(Count size, Value* y, RealOf<Value> sign,
                                             const Scalar* a, const Value* x) {
  constexpr int together = 4;
  Count c = 0;
  for (; c + together <= size; c += together) {
    Kokkos::Array<Value, together> factors{};
    for (int n = 0; n < together; ++n) factors[n] = sign * x[c + n];
#pragma omp simd
    for (Count r = 0; r < size; ++r) {
      for (int n = 0; n < together; ++n) {
        y[r] += factors[n] * converted<Value>(a[(c + n) * size + r]);
      }
    }
  }
  for (; c < size; ++c) {
    const Value factor = sign * x[c];
    for (Count r = 0; r < size; ++r) y[r] += factor * converted<Value>(a[c * size + r]);
  }
}

template <class Scalar>
bool worth_threads(const Cuts<Scalar>& cuts) {
  return cuts.count > 1 && cuts.count * cuts.size * cuts.size > 8 * least_parallel_steps;
}

}  // namespace

template <class Scalar>
Array<Scalar> reduced_systems(const Cuts<Scalar>& cuts) {
  const Count k = cuts.size;
  const Scalar* const spikes = cuts.spikes;
  Array<Scalar> systems("reduced systems", cuts.count * k * k);
  Scalar* const all = systems.data();
  for_each_index(
      "reduced systems", cuts.count * k, systems.size() * k > 32 * least_parallel_steps,
      KOKKOS_LAMBDA(Count item) {
        [[maybe_unused]] const FlushDenormals flush;
        const Scalar* const v = spikes + item / k * 2 * k * k;
        Scalar* const column = all + item * k;
        for (Count r = 0; r < k; ++r) column[r] = scalar_of<Scalar>(r == item % k ? 1 : 0);
        add_product(k, column, -1, v + k * k, v + item % k * k);
      });
  return systems;
}

template <class Scalar>
void reduce_tips(const Cuts<Scalar>& cuts, const DoubleOf<Scalar>* g, DoubleOf<Scalar>* right) {
  const Count k = cuts.size;
  const Scalar* const spikes = cuts.spikes;
  for_each_index(
      "reduce tips", cuts.count, worth_threads(cuts), KOKKOS_LAMBDA(Count cut) {
        for (Count r = 0; r < k; ++r) right[cut * k + r] = g[(2 * cut + 1) * k + r];
        add_product(k, right + cut * k, -1, spikes + (2 * cut + 1) * k * k, g + 2 * cut * k);
      });
}

template <class Scalar>
void find_corrections(const Cuts<Scalar>& cuts, const DoubleOf<Scalar>* tops, DoubleOf<Scalar>* g,
                      DoubleOf<Scalar>* corrections) {
  const Count k = cuts.size;
  const Scalar* const spikes = cuts.spikes;
  const Scalar* const couplings = cuts.couplings;
  for_each_index(
      "find corrections", cuts.count, worth_threads(cuts), KOKKOS_LAMBDA(Count cut) {
        const Count above = 2 * cut * k;
        const Count below = above + k;
        add_product(k, g + above, -1, spikes + above * k, tops + cut * k);
        for (Count r = 0; r < 2 * k; ++r) corrections[above + r] = {};
        add_product(k, corrections + above, 1, couplings + above * k, tops + cut * k);
        add_product(k, corrections + below, 1, couplings + below * k, g + above);
      });
}

#define INSTANTIATE(Scalar)                                                                       \
  template Array<Scalar> reduced_systems(const Cuts<Scalar>&);                                    \
  template void reduce_tips(const Cuts<Scalar>&, const DoubleOf<Scalar>*, DoubleOf<Scalar>*);     \
  template void find_corrections(const Cuts<Scalar>&, const DoubleOf<Scalar>*, DoubleOf<Scalar>*, \
                                 DoubleOf<Scalar>*);
STRATA_FOR_ALL_SCALARS(INSTANTIATE)

}  // namespace strata::sap
