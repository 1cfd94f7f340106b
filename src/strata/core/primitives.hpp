// These small kernels work on plain device arrays, and know nothing of layouts.
#pragma once

#include "strata/core/array.hpp"

namespace strata {

/// An array with optional indirection. Element i is `data[at[i]]`, or `data[i]` if `at` is null.
template <class T>
struct Indexed {
  T* data;
  const Index* at = nullptr;
};

/// Sets to[i] = from[i] for i < count, and returns the bytes moved. The targets must be distinct.
template <class Scalar>
Count copy_indexed(Count count, Indexed<Scalar> to, Indexed<const Scalar> from);
/// Adds factor * from[i] to each to[i], and returns the bytes moved. The targets must be distinct.
template <class Scalar>
Count add_indexed(Count count, Indexed<Scalar> to, double factor, Indexed<const Scalar> from);
/// Returns the real part of the inner product aᴴ b over the first `count` elements.
template <class Scalar>
double dot_indexed(Count count, Indexed<const Scalar> a, Indexed<const Scalar> b);

/// Sets every element to `value`. The type must be Index or a scalar.
template <class T>
void fill(Array<T>& array, T value);
template <class T>
Array<T> filled(const std::string& label, Count size, T value) {
  Array<T> array(label, size);
  fill(array, value);
  return array;
}

/// to = factor * from + base, where `base` is optional.
template <class Scalar>
void scale(Array<Scalar>& to, double factor, const Array<Scalar>& from,
           const Array<Scalar>* base = nullptr);

/// Returns the largest |values[i] - target| for i < count, or infinity if any is NaN.
double largest_distance(Count count, Indexed<const double> values, double target);

/// Returns `size` pseudo-random values between `low` and `high`, which depend only on the seed.
Vector random_vector(Count size, int seed, double low, double high);

/// Returns 0, 1, ..., size - 1.
Array<Index> counting(Index size);
/// Returns the array whose element i is `table[indices[i]]`, or 0 where the index is `no_row`.
Array<Index> look_up(const Array<Index>& table, const Array<Index>& indices);
/// Returns the indices at which `flags` is not zero, in ascending order, padded with `no_row` to a
/// multiple of `multiple`. Sets `count` to their number without the padding.
Array<Index> nonzero_indices(const Array<Index>& flags, Index multiple, Index& count);

/// Turns lengths into starts: each element becomes the sum of those before it. The array must have
/// one element more than there are lengths, whose old value is ignored. Returns the total.
Count exclusive_scan(Array<Count>& lengths);

}  // namespace strata
