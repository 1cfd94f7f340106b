#pragma once

#include <functional>
#include <vector>

#include "strata/solvers/iteration_timer.hpp"
#include "strata/solvers/monitor.hpp"
#include "strata/solvers/preconditioner.hpp"
#include "strata/sparse/matrix.hpp"

namespace strata {

/// Preconditioned conjugate gradients, with its work vectors. A null preconditioner means none.
template <class Scalar>
class ConjugateGradient {
 public:
  using Values = Array<Scalar>;

  ConjugateGradient(Matrix<Scalar>& matrix, const Techniques& techniques);

  /// Improves x, and returns ‖r‖ / ‖r₀‖ after each iteration. After a breakdown, the last is NaN.
  std::vector<double> solve(const Values& b, Values& x, Preconditioner<Scalar>* preconditioner,
                            const StoppingRule& rule);

  /// Adds to x a solution for the right-hand side that `residual()` holds. After each iteration it
  /// asks `go_on(‖r‖)`. The norm is NaN after a breakdown, and x is then that of the step before.
  void iterate(Values& x, Preconditioner<Scalar>* preconditioner,
               const std::function<bool(double)>& go_on);
  [[nodiscard]] Values& residual() { return r_; }

  /// Returns what the iterations have cost this rank since the last call.
  KernelCosts take_costs() { return std::exchange(costs_, {}); }

 private:
  // Each of these is one step of the recurrence, fused or plain, and is charged to its kind.
  // The dot products that they return are over all ranks.
  LocalSum precondition(Preconditioner<Scalar>* preconditioner);
  void axpy_and_xpay(Values& x, Coefficient alpha, Coefficient beta, const Values& z);
  LocalSum multiply_direction(Preconditioner<Scalar>* preconditioner,
                              const std::function<double()>& beta);
  LocalSum update_residual(Coefficient step);
  void xpay(Values& w, const Values& x, Coefficient beta, const Values& y);
  LocalSum dot(const Values& x, const Values& y, const std::optional<LocalSum>& known = {});

  /// Returns `work()`, and adds its time and bytes and so many multiply-adds to `cost`.
  template <class Work>
  auto charge(Cost& cost, Count multiply_adds, const Work& work);

  Matrix<Scalar>* matrix_;
  const VectorSpace<Scalar>* space_;
  Techniques techniques_;
  Count rows_;
  Values r_;
  Values z_;
  Values p_;
  Values ap_;
  KernelCosts costs_;
  IterationTimer timer_;
};

}  // namespace strata
