#include "solvers/cg.hpp"

#include <cmath>

namespace strata {

ConjugateGradient::ConjugateGradient(Matrix& matrix, const Techniques& techniques)
    : matrix_(&matrix),
      space_(&matrix.space()),
      techniques_(techniques),
      r_(space_->zeros("r")),
      z_(space_->zeros("z")),
      p_(space_->zeros("p")),
      ap_(space_->zeros("Ap")) {}

std::vector<double> ConjugateGradient::solve(const Vector& b, Vector& x,
                                             Preconditioner* preconditioner,
                                             const StoppingRule& rule) {
  metered(costs_.product, [&] { matrix_->multiply(x, ap_); });
  combine(r_, b, -1, ap_);
  const double initial_norm = std::sqrt(dot(r_, r_));
  if (initial_norm == 0) return {};

  const Vector& z = preconditioner != nullptr ? z_ : r_;
  std::vector<double> history;
  double rz = 0;
  double alpha = 0;
  while (std::ssize(history) < rule.max_iterations) {
    const double previous_rz = std::exchange(rz, precondition(preconditioner));
    const double beta = history.empty() ? 0 : rz / previous_rz;
    // x takes each step an iteration late, in the pass that reads p anyway.
    if (history.empty()) {
      combine(p_, z, 0, z);
    } else {
      step_and_turn(x, alpha, beta, z);
    }
    alpha = rz / multiply_direction(preconditioner, beta);
    history.push_back(std::sqrt(update_residual(alpha)) / initial_norm);
    if (history.back() <= rule.tolerance || std::isnan(history.back())) break;
  }
  combine(x, x, alpha, p_);
  return history;
}

/// z = M⁻¹ r; returns r·z.
double ConjugateGradient::precondition(Preconditioner* preconditioner) {
  if (preconditioner == nullptr) return dot(r_, r_);
  return dot(r_, z_, metered(costs_.preconditioner, [&] { return preconditioner->apply(r_, z_); }));
}

/// x += alpha p; p = z + beta p
void ConjugateGradient::step_and_turn(Vector& x, double alpha, double beta, const Vector& z) {
  if (techniques_.fused_vectors) {
    metered(costs_.update, [&] { space_->step_and_turn(x, alpha, p_, z, beta); });
  } else {
    combine(x, x, alpha, p_);
    combine(p_, z, beta, p_);
  }
}

/// Ap = A p; returns p·Ap.
double ConjugateGradient::multiply_direction(const Preconditioner* preconditioner, double beta) {
  const bool recur = techniques_.product_recurrence && preconditioner != nullptr;
  const Vector* const upper = recur ? preconditioner->upper_product() : nullptr;
  const auto multiply = [&]() -> std::optional<LocalSum> {
    if (upper != nullptr) return matrix_->extend_product(*upper, z_, beta, ap_, p_);
    if (techniques_.fused_vectors) return matrix_->multiply_and_dot(p_, ap_);
    matrix_->multiply(p_, ap_);
    return std::nullopt;
  };
  return dot(p_, ap_, metered(costs_.product, multiply));
}

/// r -= alpha Ap; returns r·r.
double ConjugateGradient::update_residual(double alpha) {
  if (techniques_.fused_vectors) {
    return dot(r_, r_,
               metered(costs_.dot, [&] { return space_->add_and_square(r_, -alpha, ap_); }));
  }
  combine(r_, r_, -alpha, ap_);
  return dot(r_, r_);
}

/// w = x + beta y
void ConjugateGradient::combine(Vector& w, const Vector& x, double beta, const Vector& y) {
  metered(costs_.update, [&] { space_->combine(w, 1, x, beta, y); });
}

/// `known` is this rank's share, if another kernel has already found it.
double ConjugateGradient::dot(const Vector& x, const Vector& y, std::optional<LocalSum> known) {
  const Meter meter(costs_.dot);
  const LocalSum share = known ? *known : space_->local_dot(x, y);
  return metered(costs_.reduction, [&] { return space_->total(share); });
}

}  // namespace strata
