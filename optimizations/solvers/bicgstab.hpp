#pragma once

#include "solvers/method.hpp"

namespace strata {

/// Gives up on an iteration that has gone a while without gaining a digit.
class Patience {
 public:
  explicit Patience(double loops) : loops_(loops) {}

  bool lasts(double norm, double loops = 1) {
    waited_ += loops;
    if (norm < mark_ / 10) {
      mark_ = norm;
      waited_ = 0;
    }
    return waited_ < loops_;
  }

 private:
  double loops_;
  double waited_ = 0;
  double mark_ = 1;
};

/// A pass of BiCGStab(2) with the preconditioner on the right. An iteration is a loop of four products.
/// It fails with `limit` when patience runs out.
template <class Scalar>
std::optional<Status> run_bicgstab(const Preconditioned<Scalar>& a, const Pass<Scalar>& pass, Patience& patience);

}  // namespace strata
