#pragma once

#include <vector>

#include "core/meter.hpp"
#include "core/techniques.hpp"
#include "solvers/preconditioner.hpp"
#include "sparse/matrix.hpp"

namespace strata {

struct StoppingRule {
  int max_iterations = 0;
  /// On ‖r‖ / ‖r₀‖.
  double tolerance = 0;
};

/// A fused kernel is charged to the kind that moves most of its bytes, except that the pass which
/// updates r and squares it counts as a dot product.
struct KernelCosts {
  Cost dot;
  Cost update;
  Cost product;
  Cost preconditioner;
  /// The part of `dot` spent adding the ranks' shares.
  Cost reduction;
};

/// Preconditioned conjugate gradients, with its work vectors.
class ConjugateGradient {
 public:
  ConjugateGradient(Matrix& matrix, const Techniques& techniques);

  /// Improves x, and returns ‖r‖ / ‖r₀‖ after each iteration. `preconditioner` may be null.
  std::vector<double> solve(const Vector& b, Vector& x, Preconditioner* preconditioner,
                            const StoppingRule& rule);

  /// Of all solves since the last call.
  KernelCosts take_costs() { return std::exchange(costs_, {}); }

 private:
  // Each of these is one step of the recurrence, fused or plain, and charged to its kind.
  double precondition(Preconditioner* preconditioner);
  void step_and_turn(Vector& x, double alpha, double beta, const Vector& z);
  double multiply_direction(const Preconditioner* preconditioner, double beta);
  double update_residual(double alpha);
  void combine(Vector& w, const Vector& x, double beta, const Vector& y);
  double dot(const Vector& x, const Vector& y, std::optional<LocalSum> known = std::nullopt);

  Matrix* matrix_;
  const VectorSpace* space_;
  Techniques techniques_;
  Vector r_;
  Vector z_;
  Vector p_;
  Vector ap_;
  KernelCosts costs_;
};

}  // namespace strata
