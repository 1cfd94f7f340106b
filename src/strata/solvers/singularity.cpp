#include "strata/solvers/singularity.hpp"

#include "strata/solvers/candidates.hpp"
#include "strata/solvers/outer_loop.hpp"

namespace strata {

// A y = -A z always has a solution, so a Krylov method converges on it. For a random z, the sum
// z + y is then a null vector, or nearly zero if the matrix is regular. Each round makes that sum
// the new z, until it either vanishes or has a negligible product with A.
template <class Scalar>
bool finds_null_vector(System<Scalar>& system, Count max_iterations,
                       const std::function<bool()>& go_on) {
  // The norm of a random vector's part along a given direction is rarely below this.
  constexpr double vanished = 1e-4;
  constexpr double null = 1e-13;
  constexpr int rounds = 4;
  SolveContext<Scalar> context(system, {});
  Monitor monitor({.max_iterations = max_iterations});
  const SolverCandidates<Scalar> candidates(context, Solvers::allowed_by(Rules::research));
  const auto iterative = std::ranges::find(candidates.all(), false,
                                           [](const auto& c) { return c.recommendation.direct; });
  std::unique_ptr<Method<Scalar>> method;
  try {
    method = iterative->solver->make.template of<Scalar>()(context, iterative->solver.parameters());
  } catch (const ResourceError&) {
    // The solve itself may still succeed without this diagnosis.
    return false;
  }
  const Count stagnation = stall_iterations(system.rows().partition.rows());
  monitor.stop_unless([&] { return go_on() && monitor.trend().gain_over(stagnation) >= 10; });

  const Array<Scalar> zero = system.filled("zero", 0);
  Array<Scalar> z = system.random(1);
  Array<Scalar> product("product", z.size());
  TrueResidual<Scalar> scales(system, z, {});
  scales.measure(zero);
  for (int round = 0; round < rounds; ++round) {
    const double size = system.norm(z);
    if (size < vanished) return false;
    const double image = scales.equilibrated_norm(product, system.residual(zero, z, product));
    if (image <= null * size) return true;
    const double reduction = std::max(1e-8, null / 2 * size / image);
    Array<Scalar> y;
    OuterLoop<Scalar> iteration(system, product, y, {.plain = 1, .equilibrated = reduction},
                                monitor);
    if (iteration.run(*method, {}) != Status::converged) return false;
    scale(z, 1, y, &z);
  }
  return false;
}

template <class Scalar>
std::optional<Count> unsolvable_row(const System<Scalar>& system, const Array<Scalar>& b) {
  const std::span<const Count> offsets = system.rows().offsets.on_host();
  std::optional<Index> found;
  if (std::ranges::adjacent_find(offsets) != offsets.end()) {
    const std::vector<Scalar> values = b.to_host();
    for (Index row = system.rows().count(); row-- > 0;) {
      if (offsets[row] == offsets[row + 1] && values[row] != Scalar{}) found = row;
    }
  }
  return system.first_user_row(found);
}

#define INSTANTIATE(Scalar)                                                              \
  template bool finds_null_vector(System<Scalar>&, Count, const std::function<bool()>&); \
  template std::optional<Count> unsolvable_row(const System<Scalar>&, const Array<Scalar>&);
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
