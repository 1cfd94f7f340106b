#include "strata/solvers/cg.hpp"

#include <cmath>
#include <limits>

namespace strata {

template <class Scalar>
ConjugateGradient<Scalar>::ConjugateGradient(Matrix<Scalar>& matrix, const Techniques& techniques)
    : matrix_(&matrix),
      space_(&matrix.space()),
      techniques_(techniques),
      rows_(space_->layout().position.size()),
      r_(space_->zeros("r")),
      z_(space_->zeros("z")),
      p_(space_->zeros("p")),
      ap_(space_->zeros("Ap")),
      // Several ranks must wait for every dot product anyway.
      timer_(device::is_gpu() && space_->communicator().size() == 1) {}

template <class Scalar>
template <class Work>
auto ConjugateGradient<Scalar>::charge(Cost& cost, Count multiply_adds, const Work& work) {
  cost.flops += (is_complex<Scalar> ? 8 : 2) * static_cast<double>(multiply_adds);
  const Meter meter(cost, space_->counters(), timer_.waits());
  return work();
}

template <class Scalar>
std::vector<double> ConjugateGradient<Scalar>::solve(const Values& b, Values& x,
                                                     Preconditioner<Scalar>* preconditioner,
                                                     const StoppingRule& rule) {
  charge(costs_.spmv, matrix_->nonzeros(), [&] { matrix_->spmv(x, ap_); });
  xpay(r_, b, -1, ap_);
  const double initial_norm = std::sqrt(dot(r_, r_).value());
  std::vector<double> history;
  if (initial_norm == 0 || rule.max_iterations == 0) return history;
  Monitor monitor(rule);
  iterate(x, preconditioner,
          [&](double norm) { return monitor.step(history.emplace_back(norm / initial_norm)); });
  return history;
}

template <class Scalar>
void ConjugateGradient<Scalar>::iterate(Values& x, Preconditioner<Scalar>* preconditioner,
                                        const std::function<bool(double)>& go_on) {
  const Values& z = preconditioner != nullptr ? z_ : r_;
  // A GPU forms alpha and beta itself from these sums, so the host waits only for the norm.
  LocalSum rz;
  LocalSum curvature;
  for (bool first = true, more = true; more; first = false) {
    timer_.start(costs_, !first);
    const LocalSum previous_rz = std::exchange(rz, precondition(preconditioner));
    // x takes each step an iteration late, in the pass that reads p anyway.
    if (first) {
      xpay(p_, z, 0, z);
    } else {
      axpy_and_xpay(x, quotient(previous_rz, curvature, 1), quotient(rz, previous_rz, 1), z);
    }
    curvature = multiply_direction(preconditioner,
                                   [&] { return first ? 0 : rz.value() / previous_rz.value(); });
    const double norm = std::sqrt(update_residual(quotient(rz, curvature, -1)).value());
    timer_.stop(costs_);
    if (!is_divisor(rz.value() / curvature.value())) {
      go_on(std::numeric_limits<double>::quiet_NaN());
      // The next solve's preconditioner needs a finite z.
      space_->set_zero(z_);
      return;
    }
    more = go_on(norm);
  }
  xpay(x, x, quotient(rz, curvature, 1), p_);
}

/// Sets z = M⁻¹ r, and returns r·z.
template <class Scalar>
LocalSum ConjugateGradient<Scalar>::precondition(Preconditioner<Scalar>* preconditioner) {
  if (preconditioner == nullptr) return dot(r_, r_);
  return dot(r_, z_, charge(costs_.preconditioner, preconditioner->multiply_adds(), [&] {
               return preconditioner->apply(r_, z_);
             }));
}

/// x += alpha p; p = z + beta p
template <class Scalar>
void ConjugateGradient<Scalar>::axpy_and_xpay(Values& x, Coefficient alpha, Coefficient beta,
                                              const Values& z) {
  if (techniques_.fused_vectors) {
    charge(costs_.axpy, 2 * rows_, [&] { space_->axpy_and_xpay(x, alpha, p_, z, beta); });
  } else {
    xpay(x, x, alpha, p_);
    xpay(p_, z, beta, p_);
  }
}

/// Sets Ap = A p, and returns p·Ap. It asks for beta only if it needs it, as that makes the host
/// wait for a GPU.
template <class Scalar>
LocalSum ConjugateGradient<Scalar>::multiply_direction(Preconditioner<Scalar>* preconditioner,
                                                       const std::function<double()>& beta) {
  const auto multiply = [&]() -> std::optional<LocalSum> {
    if (techniques_.product_recurrence && preconditioner != nullptr) {
      if (auto sum = preconditioner->extend_product(z_, beta(), ap_, p_)) return sum;
    }
    if (techniques_.fused_vectors) return matrix_->spmv_and_dot(p_, ap_);
    matrix_->spmv(p_, ap_);
    return std::nullopt;
  };
  return dot(p_, ap_, charge(costs_.spmv, matrix_->nonzeros(), multiply));
}

/// Adds `step` times Ap to r, and returns r·r.
template <class Scalar>
LocalSum ConjugateGradient<Scalar>::update_residual(Coefficient step) {
  if (techniques_.fused_vectors) {
    return dot(r_, r_,
               charge(costs_.dot, 2 * rows_, [&] { return space_->axpy_and_dot(r_, step, ap_); }));
  }
  xpay(r_, r_, step, ap_);
  return dot(r_, r_);
}

/// w = x + beta y
template <class Scalar>
void ConjugateGradient<Scalar>::xpay(Values& w, const Values& x, Coefficient beta,
                                     const Values& y) {
  charge(costs_.axpy, rows_, [&] { space_->waxpby(w, 1, x, beta, y); });
}

/// Returns x·y over all ranks. `known` is this rank's share, if another kernel has already found
/// it.
template <class Scalar>
LocalSum ConjugateGradient<Scalar>::dot(const Values& x, const Values& y,
                                        const std::optional<LocalSum>& known) {
  return charge(costs_.dot, known ? 0 : rows_, [&] {
    LocalSum share = known ? *known : space_->local_dot(x, y);
    if (space_->communicator().size() == 1) return share;
    const double own = share.value();
    return LocalSum(metered(costs_.reduction, [&] { return space_->communicator().sum(own); }));
  });
}

template class ConjugateGradient<double>;
template class ConjugateGradient<Complex>;

}  // namespace strata
