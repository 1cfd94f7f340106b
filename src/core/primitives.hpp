// Small kernels on plain device arrays.
#pragma once

#include "core/array.hpp"

namespace strata {

/// Element i is `data[at[i]]`, or `data[i]` without `at`.
template <class T>
struct Indexed {
  T* data;
  const Index* at = nullptr;
};

/// to[i] = from[i] for i < count. The targets must be distinct, here and in `add_indexed`.
void copy_indexed(Count count, Indexed<double> to, Indexed<const double> from);
/// to[i] += factor * from[i]
void add_indexed(Count count, Indexed<double> to, double factor, Indexed<const double> from);
double dot_indexed(Count count, Indexed<const double> a, Indexed<const double> b);

double sum(const Vector& values);
/// The largest |values[i] - target| for i < count.
double largest_distance(Count count, Indexed<const double> values, double target);

/// `size` values between `low` and `high` that depend on the seed alone.
Vector random_vector(Count size, int seed, double low, double high);

/// 0, 1, ..., size - 1
Array<Index> counting(Index size);
/// Element i is `table[indices[i]]`, or 0 where the index is `no_row`.
Array<Index> look_up(const Array<Index>& table, const Array<Index>& indices);
/// The ascending indices at which `flags` is not zero, followed by `no_row` up to a multiple of
/// `multiple`. Returns how many are real through `count`.
Array<Index> nonzero_indices(const Array<Index>& flags, Index multiple, Index& count);

/// Turns lengths into starts: element i becomes the sum of those before it, whatever the last one
/// held. Returns the new last element.
Count exclusive_scan(Array<Count>& lengths);

}  // namespace strata
