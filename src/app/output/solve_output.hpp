// What a solve prints, and its JSON.
#pragma once

#include "app/output/json.hpp"
#include "strata/solver.hpp"

namespace strata {

struct SolveSummary {
  struct Column {
    Status status;
    Count iterations;
    double residual;
  };

  /// Adds the outcome for one more right-hand side.
  void add(Outcome next);

  /// Iterations, times and bytes are the sums over all columns, and the notes and solvers are those
  /// of all. The status, residual, history and attempts are the worst column's. The rest of the
  /// report is the last column's.
  Outcome outcome;
  std::vector<Column> columns;
  Count rows = 0;
  Count nonzeros = 0;
  double read_seconds = 0;
  /// All ranks together receive so many values for one product.
  Count ghosts = 0;
  /// If b is A·1, this is the largest |x_i - 1|.
  std::optional<double> error;
};

void say_summary(const Communicator& world, const SolveSummary& solved);
Json solve_json(const SolveSummary& solved, const StoppingRule& rule);

}  // namespace strata
