#pragma once

#include "strata/solvers/cg.hpp"
#include "strata/solvers/method.hpp"

namespace strata {

/// Runs restarts of conjugate gradients, and keeps the work vectors between them.
template <class Scalar>
class CgRestarts {
 public:
  explicit CgRestarts(const Preconditioned<Scalar>& a)
      : a_(&a),
        cg_(*a.matrix, Techniques::for_solves()),
        d_("correction", a.matrix->space().layout().rows) {}

  /// Iterates for as long as the monitor and `go_on(norm)` say, and returns the last norm.
  double run(const Restart<Scalar>& restart, const std::function<bool(double)>& go_on) {
    const VectorSpace<Scalar>& space = a_->matrix->space();
    space.set_zero(d_);
    restart.load(space, cg_.residual());
    double last = 1;
    cg_.iterate(d_, a_->inverse.get(), [&](double norm) {
      last = norm;
      return restart.monitor.step(norm) && go_on(norm);
    });
    restart.correct(space, d_);
    return last;
  }

  KernelCosts take_costs() { return cg_.take_costs(); }

 private:
  const Preconditioned<Scalar>* a_;
  ConjugateGradient<Scalar> cg_;
  Array<Scalar> d_;
};

}  // namespace strata
