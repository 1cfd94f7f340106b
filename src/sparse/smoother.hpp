#pragma once

#include <optional>

#include "core/techniques.hpp"
#include "sparse/matrix.hpp"

namespace strata {

/// Symmetric Gauss-Seidel as HPCG defines it: one halo exchange, a forward sweep over this rank's
/// rows and a backward sweep. Every method computes that; they differ in what they may assume.
class Smoother {
 public:
  Smoother(Matrix<double>& matrix, const Techniques& techniques);

  void smooth(const Vector& b, Vector& x);
  /// As if x were zero. It need only be finite.
  void smooth_from_zero(const Vector& b, Vector& x);
  /// For the x of the last `smooth_from_zero`, changed since in the coarse rows alone. If asked,
  /// returns b·x where the sweep can give it for free.
  std::optional<LocalSum> smooth_after_correction(const Vector& b, Vector& x, bool want_dot);

  /// After `smooth_after_correction`, with kept sums: the product of x with the diagonal and what
  /// lies right of it on this rank, which is the system that the backward sweep solved.
  [[nodiscard]] const Vector& upper_product() const { return kept_; }

 private:
  Matrix<double>* matrix_;
  Techniques techniques_;
  /// Row sums kept between sweeps, or b less the ghost product.
  Vector kept_;
};

}  // namespace strata
