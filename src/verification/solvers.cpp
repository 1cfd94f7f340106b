#include "verification/solvers.hpp"

#include <numeric>

#include "strata/core/hash.hpp"
#include "strata/systems/rearrange.hpp"
#include "verification/numbers.hpp"

namespace strata {
namespace {

using reference::Dense;
using reference::Number;
using reference::Numbers;

template <class Scalar>
Number random_number(Count i, Count j) {
  return {hashed_fraction(i, j) - 0.3, is_complex<Scalar> ? hashed_fraction(~i, j) - 0.5 : 0};
}

/// Returns a banded matrix with gaps, whose diagonal is `dominance` times the sum of the other
/// moduli in its row.
template <class Scalar>
Dense test_matrix(bool hermitian, double dominance) {
  constexpr Count size = 157;
  constexpr Count half_bandwidth = 4;
  Dense a(size, Numbers(size));
  for (Count i = 0; i < size; ++i) {
    for (Count j = std::max<Count>(0, i - half_bandwidth);
         j <= std::min(size - 1, i + half_bandwidth); ++j) {
      if (i == j || (i + j) % 7 == 0) continue;
      a[i][j] = hermitian && j < i ? std::conj(a[j][i]) : -random_number<Scalar>(i, j);
    }
    double sum = 0;
    for (const Number& value : a[i]) sum += std::abs(value);
    a[i][i] = dominance * sum * (hermitian || !is_complex<Scalar> ? Number(1) : Number(0.96, 0.28));
  }
  return a;
}

template <class Scalar>
double error_of(const Communicator& world, const SolveOptions& options,
                const reference::Trial* trial) {
  // A trial's matrix has a weak diagonal, so that its few iterations end far from convergence.
  const Dense a = trial != nullptr ? test_matrix<Scalar>(trial->hermitian, 0.45)
                                   : test_matrix<Scalar>(true, 1.2);
  Numbers b;
  for (Count i = 0; i < std::ssize(a); ++i) b.push_back(random_number<Scalar>(i, -1));
  const Numbers expected =
      trial != nullptr ? trial->run(a, b, trial->iterations) : reference::solve_directly(a, b);
  const Numbers found = solve_dense<Scalar>(world, a, b, options).first;
  double difference = 0;
  double largest = 0;
  for (std::size_t i = 0; i < b.size(); ++i) {
    difference = std::max(difference, std::abs(found[i] - expected[i]));
    largest = std::max(largest, std::abs(expected[i]));
  }
  return difference / largest;
}

}  // namespace

template <class Scalar>
HostCsr<Scalar> rows_of(const Communicator& world, const Dense& a) {
  return assemble<Scalar>(world, Partition::even(std::ssize(a), world.size()),
                          [&](Count row, std::vector<Term<Scalar>>& terms) {
                            for (Count j = 0; j < std::ssize(a); ++j) {
                              terms.push_back({j, scalar_from<Scalar>(a[row][j])});
                            }
                          });
}

template <class Scalar>
std::pair<Numbers, Outcome> solve_dense(const Communicator& world, const Dense& a, const Numbers& b,
                                        const SolveOptions& options) {
  System<Scalar> system(rows_of<Scalar>(world, a));
  const HostCsr<Scalar>& rows = system.rows();
  std::vector<Scalar> own;
  for (const Number& value : std::span(b).subspan(rows.first(), rows.count())) {
    own.push_back(scalar_from<Scalar>(value));
  }
  Array<Scalar> x;
  Outcome outcome = solve(system, {"b", own}, x, options);
  std::vector<Count> all(a.size());
  std::iota(all.begin(), all.end(), 0);
  Numbers whole;
  for (const Scalar& value : fetch(world, rows.partition, x.to_host(), all)) {
    whole.push_back(number_of(value));
  }
  return {std::move(whole), std::move(outcome)};
}

std::vector<SolverCheck> verify_solver(const Communicator& world,
                                       const Choice<SolverModule>& solver,
                                       const SetupOptions& options) {
  std::vector<SolverCheck> checks;
  const auto check = [&](const SolveOptions& used, const reference::Trial* trial, std::string what,
                         double tolerance) {
    checks.push_back({.module = used.solvers.front().text(),
                      .what = std::move(what),
                      .tolerance = tolerance,
                      .real_error = error_of<double>(world, used, trial),
                      .complex_error = error_of<Complex>(world, used, trial)});
  };
  for (const reference::Trial& trial : reference::trials()) {
    if (trial.solver != solver->info.name) continue;
    SolveOptions few{.solvers = {Choice(*solver, trial.parameters)},
                     .setup = options,
                     .stop = {.max_iterations = trial.iterations},
                     .keeps_last_x = true};
    few.setup.single_allowed = false;
    check(few, &trial, fmt::format("{} iteration(s)", trial.iterations), 1e-9);
  }
  check({.solvers = {solver},
         .setup = options,
         .stop = {.max_iterations = 10000, .tolerance = 1e-12}},
        nullptr, "solution", 1e-10);
  return checks;
}

#define INSTANTIATE(Scalar)                                                                   \
  template HostCsr<Scalar> rows_of(const Communicator&, const Dense&);                        \
  template std::pair<Numbers, Outcome> solve_dense<Scalar>(const Communicator&, const Dense&, \
                                                           const Numbers&, const SolveOptions&);
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
