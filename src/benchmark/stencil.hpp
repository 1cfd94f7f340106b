// The only code outside reference/ that knows the 27-point stencil and its values.
#pragma once

#include "benchmark/geometry.hpp"
#include "sparse/csr.hpp"

namespace strata {

/// A rank's rows, x fastest, each with its entries in the order of their global columns.
Csr generate_stencil(const Geometry& geometry, int rank);

/// b = A·1 for that matrix.
Vector stencil_rhs(const Csr& matrix);

/// The rows whose coordinates are all even, x fastest.
Array<Index> even_points(const Triple& box);

}  // namespace strata
