#pragma once

#include "strata/solvers/method.hpp"

namespace strata {

/// One solver's turn in a solve.
struct Attempt {
  std::string solver;
  Count iterations = 0;
  double setup_seconds = 0;
  double solve_seconds = 0;
};

/// This tells how the solve for one right-hand side ended. It is the same on all ranks, except for
/// the times of kernels, stages and attempts.
struct Outcome {
  Status status = Status::limit;
  Count iterations = 0;
  /// This is the true ‖b - A x‖ / ‖b‖ of the x that is returned.
  double residual = 0;
  /// This has the residual before the first iteration and after each one. They are the solver's
  /// estimates, except at restarts.
  std::vector<double> history;
  /// Both times are the slowest rank's. Set-up counts only for the solve that had to do it.
  double setup_seconds = 0;
  double solve_seconds = 0;
  /// All ranks together sent so many bytes of vectors and factors.
  Count bytes_exchanged = 0;
  bool interrupted = false;
  /// These solvers were tried, in this order.
  std::vector<Choice<SolverModule>> solvers;
  std::vector<Attempt> attempts;
  /// Each of these names an option that was given and had no effect.
  std::vector<std::string> warnings;
  SolveReport report;
};

}  // namespace strata
