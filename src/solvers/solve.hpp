#pragma once

#include "solvers/method.hpp"

namespace strata {

struct SolveOptions {
  /// With several, the matrix decides their order, and each takes over if the one before it fails.
  std::vector<Choice<SolverModule>> solvers;
  TaskOptions task;
  /// On the true ‖b - A x‖ / ‖b‖.
  double tolerance = 1e-8;
  Count max_iterations = 10000;
  Progress progress = [](const std::string& /*line*/) {};
};

inline constexpr std::array<std::string_view, 4> status_names{"converged", "breakdown", "diverged",
                                                              "limit"};

constexpr std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

struct Outcome {
  Status status = Status::limit;
  Count iterations = 0;
  /// The true one, of the x that is returned.
  double residual = 0;
  /// Before the first iteration and after each: estimates, and true residuals at restarts.
  std::vector<double> history;
  /// Of the slowest rank.
  double setup_seconds = 0;
  double solve_seconds = 0;
  /// Of vectors, by all ranks.
  Count bytes_exchanged = 0;
  SolveReport report;
};

/// Collective. Improves x, or starts from zero if it is empty on every rank. x stays finite.
template <class Scalar>
Outcome solve(System<Scalar>& system, const Array<Scalar>& b, Array<Scalar>& x,
              const SolveOptions& options);

}  // namespace strata
