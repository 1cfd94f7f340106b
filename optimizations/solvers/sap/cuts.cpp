#include "optimizations/solvers/sap/cuts.hpp"

#include "strata/core/device.hpp"
#include "strata/core/team.hpp"

namespace strata::sap {
namespace {

/// Adds sign a x to y. Row r always falls to the same thread, so no barrier is needed for y.
template <class Scalar, class Value>
KOKKOS_FORCEINLINE_FUNCTION void add_product(Team team, Count size, Value* y, RealOf<Value> sign,
                                             const Scalar* a, const Value* x) {
  constexpr int together = 4;
  Count c = 0;
  for (; c + together <= size; c += together) {
    Kokkos::Array<Value, together> factors{};
    for (int n = 0; n < together; ++n) factors[n] = sign * x[c + n];
#pragma omp simd
    for (Count r = team.rank(); r < size; r += Team::size) {
      for (int n = 0; n < together; ++n) {
        y[r] += factors[n] * converted<Value>(a[(c + n) * size + r]);
      }
    }
  }
  for (; c < size; ++c) {
    const Value factor = sign * x[c];
    for (Count r = team.rank(); r < size; r += Team::size) {
      y[r] += factor * converted<Value>(a[c * size + r]);
    }
  }
}

template <class Scalar>
bool worth_threads(const Cuts<Scalar>& cuts) {
  return cuts.count > 1 && cuts.count * cuts.size * cuts.size > 8 * least_parallel_steps;
}

}  // namespace

template <class Scalar>
Array<Scalar> couplings_of(const Source<Scalar>& source, const HostCsr<DoubleOf<Scalar>>& rows,
                           const std::vector<Index>& first_rows, Count k) {
  Array<Scalar> couplings("couplings", std::ssize(first_rows) * k * k);
  const Array<Index> tips("tips", first_rows);
  const Array<Count> ghosts("ghost columns", rows.ghosts);
  Scalar* const all = couplings.data();
  const Index* const first_row = tips.data();
  const Count* const ghost = ghosts.data();
  const Count origin = rows.first();
  const Index own = rows.count();
  for_each_team(
      "couplings", tips.size(), couplings.size() > 8 * least_parallel_steps,
      KOKKOS_LAMBDA(Team team, Count slot) {
        Scalar* const to = all + slot * k * k;
        set_zero(team, to, k * k);
        team.barrier();
        const Count first = first_row[slot];
        const Count first_column = slot % 2 == 0 ? first + k : first - k;
        for (Count r = team.rank(); r < k && first != no_row; r += Team::size) {
          const Count end = source.offsets[first + r + 1];
          for (Count at = source.offsets[first + r]; at < end; ++at) {
            const Index column = source.columns[at];
            const Count c = (column < own ? column : ghost[column - own] - origin) - first_column;
            if (c >= 0 && c < k) to[c * k + r] = converted<Scalar>(source.values[at]);
          }
        }
      });
  device::fence();
  return couplings;
}

template <class Scalar>
Array<Scalar> reduced_systems(const Cuts<Scalar>& cuts) {
  const Count k = cuts.size;
  const Scalar* const spikes = cuts.spikes;
  Array<Scalar> systems("reduced systems", cuts.count * k * k);
  Scalar* const all = systems.data();
  for_each_team(
      "reduced systems", cuts.count * k, systems.size() * k > 32 * least_parallel_steps,
      KOKKOS_LAMBDA(Team team, Count item) {
        [[maybe_unused]] const FlushDenormals flush;
        const Scalar* const v = spikes + item / k * 2 * k * k;
        Scalar* const column = all + item * k;
        for (Count r = team.rank(); r < k; r += Team::size) {
          column[r] = scalar_of<Scalar>(r == item % k ? 1 : 0);
        }
        add_product(team, k, column, -1, v + k * k, v + item % k * k);
      });
  return systems;
}

template <class Scalar>
void reduce_tips(const Cuts<Scalar>& cuts, const DoubleOf<Scalar>* g, DoubleOf<Scalar>* right) {
  const Count k = cuts.size;
  const Scalar* const spikes = cuts.spikes;
  for_each_team(
      "reduce tips", cuts.count, worth_threads(cuts), KOKKOS_LAMBDA(Team team, Count cut) {
        for (Count r = team.rank(); r < k; r += Team::size) {
          right[cut * k + r] = g[(2 * cut + 1) * k + r];
        }
        add_product(team, k, right + cut * k, -1, spikes + (2 * cut + 1) * k * k, g + 2 * cut * k);
      });
}

template <class Scalar>
void find_corrections(const Cuts<Scalar>& cuts, const DoubleOf<Scalar>* tops, DoubleOf<Scalar>* g,
                      DoubleOf<Scalar>* corrections) {
  const Count k = cuts.size;
  const Scalar* const spikes = cuts.spikes;
  const Scalar* const couplings = cuts.couplings;
  for_each_team(
      "find corrections", cuts.count, worth_threads(cuts), KOKKOS_LAMBDA(Team team, Count cut) {
        const Count above = 2 * cut * k;
        const Count below = above + k;
        add_product(team, k, g + above, -1, spikes + above * k, tops + cut * k);
        set_zero(team, corrections + above, 2 * k);
        team.barrier();
        add_product(team, k, corrections + above, 1, couplings + above * k, tops + cut * k);
        add_product(team, k, corrections + below, 1, couplings + below * k, g + above);
      });
}

#define INSTANTIATE(Scalar)                                                                       \
  template Array<Scalar> couplings_of(const Source<Scalar>&, const HostCsr<DoubleOf<Scalar>>&,    \
                                      const std::vector<Index>&, Count);                          \
  template Array<Scalar> reduced_systems(const Cuts<Scalar>&);                                    \
  template void reduce_tips(const Cuts<Scalar>&, const DoubleOf<Scalar>*, DoubleOf<Scalar>*);     \
  template void find_corrections(const Cuts<Scalar>&, const DoubleOf<Scalar>*, DoubleOf<Scalar>*, \
                                 DoubleOf<Scalar>*);
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata::sap
