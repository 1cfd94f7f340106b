#include "solvers/cg.hpp"

#include "solvers/method.hpp"

namespace strata {
namespace {

template <class Scalar>
class Cg final : public Method<Scalar> {
 public:
  Cg(Task<Scalar>& task, const Parameters& /*parameters*/)
      : task_(&task),
        a_(task.template precondition<Scalar>(task.system())),
        cg_(*a_.matrix, Techniques::allowed_by(Rules::standard)),
        d_("correction", a_.matrix->space().layout().rows) {}

  std::optional<Status> improve(const Pass<Scalar>& pass) override {
    constexpr double runaway = 1e12;
    const VectorSpace<Scalar>& space = a_.matrix->space();
    pass.load(space, cg_.residual());
    space.set_zero(d_);
    double last = 1;
    cg_.iterate(d_, a_.inverse.get(), [&](double norm) {
      last = norm;
      return pass.monitor.step(norm) && norm < runaway;
    });
    pass.correct(space, d_);
    if (pass.monitor.arrived()) return std::nullopt;
    if (!is_symmetric(task_->system().rows(), true)) {
      task_->note("cg needs a symmetric or Hermitian matrix, which this is not");
    }
    if (last < runaway) return std::nullopt;
    return std::isfinite(last) ? Status::diverged : Status::breakdown;
  }

 private:
  Task<Scalar>* task_;
  Preconditioned<Scalar> a_;
  ConjugateGradient<Scalar> cg_;
  Array<Scalar> d_;
};

std::optional<Bid> bid(const Profile& matrix) {
  if (!matrix.hermitian || !matrix.positive_diagonal) return std::nullopt;
  return Bid{.strength = 30,
             .reason = fmt::format("the matrix is {} with a positive diagonal",
                                   matrix.complex ? "Hermitian" : "symmetric")};
}

const Solvers::Entry entry({
    .info = {.name = "cg",
             .rules = Rules::strict,
             .description = "The benchmark's conjugate gradients, for positive definite matrices"},
    .make = solve_by<Cg>,
    .bid = bid,
});

}  // namespace
}  // namespace strata
