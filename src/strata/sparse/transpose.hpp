// These functions transpose, on the device, the square block of a rank's own rows and columns.
#pragma once

#include "strata/sparse/csr.hpp"

namespace strata {

/// Returns the transposed pattern, with each row's columns in no particular order.
Pattern transposed_pattern(const Pattern& matrix);

/// Sorts the columns of each row of `transpose`, and returns its values. Each row of `matrix` must
/// have its columns in ascending order.
template <class Scalar>
Array<Scalar> fill_transpose(Pattern& transpose, const Pattern& matrix,
                             const Array<Scalar>& values);

}  // namespace strata
