#include "strata/core/primitives.hpp"

#include <algorithm>
#include <cstring>

#include "strata/core/backend.hpp"
#include "strata/core/hash.hpp"

namespace strata {
namespace {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T& element(const Indexed<T>& array, Count i) {
  return array.data[array.at != nullptr ? array.at[i] : i];
}

Count traffic(Count count, Count bytes, const Index* at, const Index* other_at) {
  const int indices = (at != nullptr ? 1 : 0) + (other_at != nullptr ? 1 : 0);
  return count * (bytes + indices * Count{sizeof(Index)});
}

}  // namespace

template <class Scalar>
Count copy_indexed(Count count, Indexed<Scalar> to, Indexed<const Scalar> from) {
  for_each_index(
      "copy indexed", count, KOKKOS_LAMBDA(Count i) { element(to, i) = element(from, i); });
  return traffic(count, 2 * sizeof(Scalar), to.at, from.at);
}

template <class Scalar>
Count add_indexed(Count count, Indexed<Scalar> to, double factor, Indexed<const Scalar> from) {
  const auto times = static_cast<RealOf<Scalar>>(factor);
  for_each_index(
      "add indexed", count, KOKKOS_LAMBDA(Count i) { element(to, i) += times * element(from, i); });
  return traffic(count, 3 * sizeof(Scalar), to.at, from.at);
}

template <class Scalar>
double dot_indexed(Count count, Indexed<const Scalar> a, Indexed<const Scalar> b) {
  double total = 0;
  if (count == 0) return total;
  Kokkos::parallel_reduce(
      "dot indexed", range(0, count),
      KOKKOS_LAMBDA(Count i, double& part) {
        part += real_part(conjugate(element(a, i)) * element(b, i));
      },
      total);
  return total;
}

template <class T>
void fill(Array<T>& array, T value) {
  T* const to = array.data();
  for_each_index("fill", array.size(), KOKKOS_LAMBDA(Count i) { to[i] = value; });
}
template void fill(Array<Index>&, Index);

template <class Scalar>
void scale(Array<Scalar>& to, double factor, const Array<Scalar>& from, const Array<Scalar>* base) {
  Scalar* const target = to.data();
  const Scalar* const source = from.data();
  const Scalar* const added = base != nullptr ? base->data() : nullptr;
  const auto times = static_cast<RealOf<Scalar>>(factor);
  for_each_index(
      "scale", to.size(), KOKKOS_LAMBDA(Count i) {
        target[i] = added != nullptr ? added[i] + times * source[i] : times * source[i];
      });
}

#define INSTANTIATE(Scalar)                                                                \
  template void scale(Array<Scalar>&, double, const Array<Scalar>&, const Array<Scalar>*); \
  template void fill(Array<Scalar>&, Scalar);                                              \
  template Count copy_indexed(Count, Indexed<Scalar>, Indexed<const Scalar>);              \
  template Count add_indexed(Count, Indexed<Scalar>, double, Indexed<const Scalar>);       \
  template double dot_indexed(Count, Indexed<const Scalar>, Indexed<const Scalar>);
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

double largest_distance(Count count, Indexed<const double> values, double target) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  double largest = 0;
  // A CPU's work item takes a run of values, so that the compiler can vectorise the loop.
  constexpr Count run = on_gpu ? 1 : 256;
  Kokkos::parallel_reduce(
      "largest distance", range(0, divide_up(count, run)),
      KOKKOS_LAMBDA(Count item, double& part) {
        // The bits of magnitudes, read as integers, keep their order, and NaN lies above infinity.
        std::int64_t most = 0;
        const Count end = Kokkos::min(count, (item + 1) * run);
        for (Count i = item * run; i < end; ++i) {
          const double distance = Kokkos::abs(element(values, i) - target);
          std::int64_t bits = 0;
          std::memcpy(&bits, &distance, sizeof bits);
          most = bits > most ? bits : most;
        }
        double distance = 0;
        std::memcpy(&distance, &most, sizeof most);
        part = Kokkos::max(part, distance <= endless ? distance : double{endless});
      },
      Kokkos::Max<double>(largest));
  return largest;
}

Vector random_vector(Count size, int seed, double low, double high) {
  Vector values("random", size);
  double* const value = values.data();
  Kokkos::parallel_for(
      "random", range(0, size),
      KOKKOS_LAMBDA(Count i) { value[i] = low + (high - low) * hashed_fraction(seed, i); });
  return values;
}

Array<Index> counting(Index size) {
  Array<Index> result("counting", size);
  Index* const to = result.data();
  Kokkos::parallel_for(
      "counting", range(0, size), KOKKOS_LAMBDA(Count i) { to[i] = static_cast<Index>(i); });
  return result;
}

Array<Index> look_up(const Array<Index>& table, const Array<Index>& indices) {
  Array<Index> result("looked up", indices.size());
  Index* const to = result.data();
  const Index* const from = table.data();
  const Index* const at = indices.data();
  Kokkos::parallel_for(
      "look up", range(0, indices.size()),
      KOKKOS_LAMBDA(Count i) { to[i] = at[i] == no_row ? 0 : from[at[i]]; });
  return result;
}

Array<Index> nonzero_indices(const Array<Index>& flags, Index multiple, Index& count) {
  const Index* const flag = flags.data();
  Kokkos::parallel_reduce(
      "count nonzero", range(0, flags.size()),
      KOKKOS_LAMBDA(Count i, Index & part) { part += flag[i] != 0 ? 1 : 0; }, count);
  Array<Index> result("nonzero indices", Count{divide_up(count, multiple)} * multiple);
  if (count == 0) return result;
  Index* const to = result.data();
  Kokkos::parallel_scan(
      "list nonzero", range(0, flags.size()), KOKKOS_LAMBDA(Count i, Index & before, bool final) {
        if (flag[i] == 0) return;
        if (final) to[before] = static_cast<Index>(i);
        ++before;
      });
  Kokkos::parallel_for(
      "pad nonzero", range(count, result.size()), KOKKOS_LAMBDA(Count i) { to[i] = no_row; });
  return result;
}

Count exclusive_scan(Array<Count>& lengths) {
  Count* const value = lengths.data();
  const Count last = lengths.size() - 1;
  Count total = 0;
  Kokkos::parallel_scan(
      "exclusive scan", range(0, lengths.size()),
      KOKKOS_LAMBDA(Count i, Count & before, bool final) {
        const Count length = i < last ? value[i] : 0;
        if (final) value[i] = before;
        before += length;
      },
      total);
  return total;
}

}  // namespace strata
