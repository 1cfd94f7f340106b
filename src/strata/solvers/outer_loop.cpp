// The outer loop is a state machine. It starts in the first of these states.
//
// 1. Check. The true residual of x decides what follows. If it meets the goal, the solve has
//    converged. If only the rounding of x keeps it from the goal, the proof follows. If the monitor
//    allows no more iterations, the solve ends at its limit. Otherwise a restart follows.
// 2. Restart. The method works on the residual and hands in a new x, whose true residual is then
//    measured. A new x that is not finite is discarded. Any other is accepted even if it is worse,
//    because a Krylov method's residual may rise before it falls; the best x so far is then kept
//    aside. The restart has *failed* if the method says so, took no iteration, or gave an x that is
//    not finite. Recovery follows a failure, unless x meets the goal or is at its floor all the
//    same. In every other case the check follows.
// 3. Recovery. If iterations are left and the caller allows it, the method may change something,
//    such as its precision or its factors. If it does, the loop returns to the best x so far, and
//    the check follows. If not, the solve ends with the failure, and the caller chooses which x to
//    keep.
// 4. Proof. The *rounding floor* is the residual that even the exact solution may have once it is
//    rounded to double precision. A useless x can be at its floor too, so `prove_floor` runs states
//    1 to 3 again for a correction to x. The solve succeeds only if that correction is small.
#include "strata/solvers/outer_loop.hpp"

#include <cfloat>

namespace strata {
namespace {

template <class Scalar>
Array<Scalar> duplicate(const std::string& label, const Array<Scalar>& values) {
  Array<Scalar> copy(label, values.size());
  scale(copy, 1, values);
  return copy;
}

}  // namespace

template <class Scalar>
OuterLoop<Scalar>::OuterLoop(System<Scalar>& system, const Array<Scalar>& b, Array<Scalar>& x,
                             Norms goal, Monitor& monitor, double unit)
    : system_(&system),
      x_(&x),
      monitor_(&monitor),
      unit_(unit),
      residual_(system, b, goal),
      next_("next x", b.size()) {
  if (residual_.vector_norm() > 0 && system.world().any(x.size() > 0)) {
    residual_.measure(x);
    guess_ = duplicate("guess", x);
    guess_norm_ = residual_.norms().plain;
    if (!std::isfinite(guess_norm_)) {
      throw InputError("the guess's residual is more than a double holds");
    }
  } else {
    x = system.filled("x", 0);
  }
  confirm();
}

template <class Scalar>
void OuterLoop<Scalar>::confirm() {
  monitor_->confirm(unit_ * residual_.norms().plain, residual_.distance());
}

template <class Scalar>
void OuterLoop<Scalar>::measure() {
  residual_.measure(*x_);
  confirm();
}

template <class Scalar>
Status OuterLoop<Scalar>::run(Method<Scalar>& method, const Recovery& recovery) {
  const Status status = run_restarts(method, recovery);
  return status == Status::rounding ? prove_floor(method, recovery) : status;
}

// Runs the check, the restarts and the recoveries. A method that sets itself up again in order to
// recover may find that the matrix is singular, or that its new data do not fit in memory.
template <class Scalar>
Status OuterLoop<Scalar>::run_restarts(Method<Scalar>& method, const Recovery& recovery) {
  method.begin();
  monitor_->start_afresh();
  while (!residual_.meets_goal()) {
    if (residual_.at_floor()) return Status::rounding;
    if (monitor_->exhausted()) return Status::limit;
    const std::optional<Status> failure = run_restart(method);
    if (!failure || residual_.meets_goal() || residual_.at_floor()) continue;
    if (monitor_->exhausted()) return *failure;
    try {
      if (!recovery.allowed() || !method.recover()) return *failure;
    } catch (const Unsolvable& reason) {
      recovery.note(reason.what());
      return Status::breakdown;
    } catch (const ResourceError& lack) {
      recovery.note(lack.what());
      return *failure;
    }
    return_to_best();
  }
  return Status::converged;
}

template <class Scalar>
std::optional<Status> OuterLoop<Scalar>::run_restart(Method<Scalar>& method) {
  const Count iterations = monitor_->iterations();
  const Norms before = residual_.norms();
  std::optional<Status> failure =
      method.improve({.residual = residual_.vector(),
                      .norm = residual_.vector_norm(),
                      .equilibrated_norm = residual_.vector_equilibrated(),
                      .x = *x_,
                      .next_x = next_,
                      .monitor = *monitor_});
  residual_.measure(next_);
  const Norms after = residual_.norms();
  // x stays as it was, so its residual must be formed again.
  if (!std::isfinite(after.plain)) {
    measure();
    return failure.value_or(Status::breakdown);
  }
  std::swap(*x_, next_);
  confirm();
  // `next_` holds the x from before the restart. It is kept if it was the best so far.
  if (after.equilibrated > before.equilibrated && before.equilibrated < best_norm_) {
    if (best_.size() == 0) best_ = {"best x", next_.size()};
    std::swap(best_, next_);
    best_norm_ = before.equilibrated;
  }
  if (monitor_->iterations() == iterations) return failure.value_or(Status::breakdown);
  // A residual that merely moves from small rows into large ones looks like divergence to a solver.
  // If only the plain norm has leapt, that is what happened, and the failure is forgiven.
  constexpr double hump = 1e6;
  if (after.plain / before.plain > hump * std::max(1.0, after.equilibrated / before.equilibrated)) {
    monitor_->start_afresh();
    return std::nullopt;
  }
  return failure;
}

// Decides whether an x at its rounding floor is a solution. A small residual beside a large x
// proves nothing, because an x that grows along a singular matrix's null vector gets there too. The
// proof is a small correction d for which the unrounded sum x + d meets the goal. An inconsistent
// system has no such d. A second loop seeks it by solving A d = r for the accurate residual r, with
// the same method and monitor.
template <class Scalar>
Status OuterLoop<Scalar>::prove_floor(Method<Scalar>& method, const Recovery& recovery) {
  const Norms now = residual_.norms();
  const double goal = std::max(residual_.goal().plain, DBL_EPSILON);
  const Array<Scalar> r = duplicate("residual at the floor", residual_.vector());
  Array<Scalar> d;
  OuterLoop correction(*system_, r, d,
                       {.plain = goal / now.plain, .equilibrated = goal / now.equilibrated},
                       *monitor_, now.plain);
  Status status = correction.run_restarts(method, recovery);
  // Rows of extreme sizes give the plain norm of d's residual a floor of its own, so the
  // equilibrated norm alone decides then.
  const TrueResidual<Scalar>& left = correction.residual();
  if (status == Status::rounding && left.norms().equilibrated <= left.goal().equilibrated) {
    status = Status::converged;
  }
  constexpr double largest_correction = 1e-2;
  if (status == Status::converged && system_->norm(d) <= largest_correction * system_->norm(*x_)) {
    scale(*x_, 1, d, x_);
    measure();
    return residual_.meets_goal() ? Status::converged : Status::rounding;
  }
  // The monitor has been following d's residual, and must return to that of x.
  confirm();
  if (status != Status::converged && status != Status::rounding) return status;
  recovery.note("x has no reliable digits, so the matrix is singular to working precision");
  return Status::breakdown;
}

template <class Scalar>
void OuterLoop<Scalar>::return_to_best() {
  if (residual_.norms().equilibrated <= best_norm_) return;
  scale(*x_, 1, best_);
  measure();
}

template <class Scalar>
void OuterLoop<Scalar>::return_to_guess_if_better() {
  if (residual_.norms().plain > guess_norm_) return_to_guess();
}

template <class Scalar>
void OuterLoop<Scalar>::return_to_guess() {
  *x_ = guess_.size() > 0 ? duplicate("x", guess_) : system_->filled("x", 0);
  measure();
}

template class OuterLoop<double>;
template class OuterLoop<Complex>;

}  // namespace strata
