// Plain loops over sparse rows, for matrices that are too large to hold as dense ones.
#pragma once

#include <cstdint>
#include <map>

#include "reference/solvers.hpp"

namespace strata::reference {

/// Each row maps its columns to their values.
using SparseRows = std::vector<std::map<std::int64_t, Number>>;

/// A sum of products comes with the sum of their moduli, which bounds its rounding error.
struct BoundedSum {
  Number value;
  double scale = 0;
};

BoundedSum row_product(const std::map<std::int64_t, Number>& row,
                       const std::function<Number(std::int64_t)>& x);

/// Returns (D + L) D⁻¹ (D + U) z, which undoes symmetric Gauss-Seidel from zero. The triangles are
/// those of the forward sweep, in which row i comes at `position[i]`.
std::vector<BoundedSum> undo_gauss_seidel(const SparseRows& a, const std::vector<int>& position,
                                          const Numbers& z);

/// Bounds symmetric Gauss-Seidel for a right-hand side of ones, and returns true if that bound
/// comes near the largest double.
bool sweep_may_overflow(const SparseRows& a, const std::vector<int>& position);

}  // namespace strata::reference
