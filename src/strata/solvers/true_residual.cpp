#include "strata/solvers/true_residual.hpp"

#include <cfloat>

#include "strata/core/backend.hpp"
#include "strata/core/error.hpp"
#include "strata/core/primitives.hpp"
#include "strata/sparse/vector_space.hpp"

namespace strata {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

template <class Value>
double norm_of(const Communicator& world, const Array<Value>& v) {
  return norm_from_square(world, world.sum(dot_indexed<Value>(v.size(), {v.data()}, {v.data()})),
                          v);
}

/// Returns the largest distance of any real or imaginary part from the target, on any rank. It is
/// infinite if one of them is NaN.
template <class Value>
double largest_distance_from(double target, const Communicator& world, const Array<Value>& v) {
  return world.max(largest_distance(components_of<Value> * v.size(),
                                    {reinterpret_cast<const double*>(v.data())}, target));
}

template <class Value>
Array<Value> divided_by_rows(const Array<Value>& v, const Vector& row_sizes) {
  Array<Value> result("equilibrated", v.size());
  Value* const to = result.data();
  const Value* const from = v.data();
  const double* const size = row_sizes.data();
  for_each_index(
      "equilibrate", v.size(),
      KOKKOS_LAMBDA(Count i) { to[i] = size[i] > 0 ? from[i] / size[i] : Value{}; });
  return result;
}

template <class Scalar>
void clear_below(const Vector& floor, Array<Scalar>& r) {
  Scalar* const value = r.data();
  const double* const noise = floor.data();
  for_each_index(
      "clear rounding", r.size(), KOKKOS_LAMBDA(Count i) {
        if (modulus(value[i]) <= noise[i]) value[i] = Scalar{};
      });
}

Norms larger_of(const Norms& a, double factor, const Norms& b) {
  return {.plain = std::max(a.plain, factor * b.plain),
          .equilibrated = std::max(a.equilibrated, factor * b.equilibrated)};
}

}  // namespace

double Norms::over(const Norms& goal) const {
  const auto ratio = [](double norm, double wanted) { return norm == 0 ? 0 : norm / wanted; };
  return std::max(ratio(plain, goal.plain), ratio(equilibrated, goal.equilibrated));
}

template <class Scalar>
TrueResidual<Scalar>::TrueResidual(System<Scalar>& system, const Array<Scalar>& b, Norms goal)
    : system_(&system),
      b_(&b),
      goal_(goal),
      r_("true residual", b.size()),
      b_norm_(system.norm(b)),
      norms_(b_norm_ > 0 ? Norms() : Norms{.plain = 0, .equilibrated = 0}),
      distance_(norms_.over(goal)),
      vector_norm_(b_norm_) {
  if (!std::isfinite(b_norm_)) {
    throw InputError("the right-hand side's norm is more than a double holds; scale it");
  }
  scale(r_, 1, b);
}

template <class Scalar>
void TrueResidual<Scalar>::find_scales() {
  const Communicator& world = system_->world();
  largest_row_ = largest_distance_from(0, world, system_->row_sizes());
  const double least_row =
      largest_row_ - largest_distance_from(largest_row_, world, system_->row_sizes());
  well_scaled_ = least_row >= largest_row_ / well_scaled_spread;
  // With rows this uneven the plain norm may say nothing, so the equilibrated one gets no slack.
  constexpr double misleading_spread = 1000;
  if (least_row < largest_row_ / misleading_spread) {
    goal_.equilibrated = std::min(goal_.equilibrated, goal_.plain);
  }
  b_equilibrated_ = equilibrated_norm(*b_, b_norm_);
}

template <class Scalar>
template <class Value>
double TrueResidual<Scalar>::equilibrated_norm(const Array<Value>& v, double plain_norm) const {
  if (well_scaled_) return plain_norm / largest_row_;
  return norm_of(system_->world(), divided_by_rows(v, system_->row_sizes()));
}

template <class Scalar>
template <class Value>
Norms TrueResidual<Scalar>::relative(const Array<Value>& v, double plain_norm) const {
  const double plain = plain_norm / b_norm_;
  return {.plain = plain,
          .equilibrated = well_scaled_
                              ? plain
                              : equilibrated_norm(v, plain_norm) / b_equilibrated_.value_or(1)};
}

template <class Scalar>
void TrueResidual<Scalar>::measure(const Array<Scalar>& x) {
  vector_norm_ = system_->residual(*b_, x, r_);
  if (!b_equilibrated_) find_scales();
  norms_ = relative(r_, vector_norm_);
  vector_equilibrated_ = norms_.equilibrated;
  at_floor_ = false;
  // No row's terms can add up to more than its size times x's largest entry. That bounds the noise
  // which rounding leaves in the residual.
  const double terms = std::sqrt(static_cast<double>(system_->rows().partition.rows())) *
                       largest_distance_from(0, system_->world(), x);
  growth_ = terms / b_equilibrated_.value_or(1);
  const Norms noise{.plain = DBL_EPSILON * (1 + terms * (largest_row_ / b_norm_)),
                    .equilibrated = DBL_EPSILON * (1 + growth_)};
  if (!std::isfinite(terms + norms_.plain + norms_.equilibrated)) {
    norms_ = {.plain = endless, .equilibrated = endless};
  }
  distance_ = norms_.over(goal_);
  // The slow sums are needed if the noise may be over 1% of the residual, unless both are safely
  // within the goal.
  const bool blurred =
      100 * noise.plain > norms_.plain || 100 * noise.equilibrated > norms_.equilibrated;
  if (blurred && std::isfinite(norms_.plain) && larger_of(norms_, 100, noise).over(goal_) > 1) {
    measure_exactly(x);
  }
}

template <class Scalar>
void TrueResidual<Scalar>::measure_exactly(const Array<Scalar>& x) {
  Vector row_floors("rounding floor", r_.size());
  vector_norm_ = system_->compensated_residual(*b_, x, r_, row_floors);
  norms_ = relative(r_, vector_norm_);
  vector_equilibrated_ = norms_.equilibrated;
  distance_ = norms_.over(goal_);
  const Norms floor = relative(row_floors, norm_of(system_->world(), row_floors));
  // If x is so large that its rounding is comparable with b, reaching the floor is no success.
  constexpr double highest_floor = 1e-2;
  if (meets_goal() || !(floor.equilibrated < highest_floor)) return;
  at_floor_ = norms_.over(larger_of(goal_, 2, floor)) <= 1;
  if (at_floor_) return;
  distance_ = norms_.over(larger_of(goal_, 0.1, floor));
  clear_below(row_floors, r_);
  vector_norm_ = system_->norm(r_);
  vector_equilibrated_ = relative(r_, vector_norm_).equilibrated;
}

#define INSTANTIATE(Scalar)            \
  template class TrueResidual<Scalar>; \
  template double TrueResidual<Scalar>::equilibrated_norm(const Array<Scalar>&, double) const;
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
