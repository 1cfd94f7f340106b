#pragma once

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "core/meter.hpp"

namespace strata {

/// Takes a line for the user.
using Progress = std::function<void(const std::string&)>;

/// Gives up on an iteration that has gone a while without gaining a digit.
class Patience {
 public:
  explicit Patience(double iterations = std::numeric_limits<double>::infinity(),
                    double first_norm = 1)
      : limit_(iterations), mark_(first_norm) {}

  bool lasts(double norm, double iterations = 1) {
    waited_ += iterations;
    if (norm < mark_ / 10) {
      mark_ = norm;
      waited_ = 0;
    }
    return waited_ < limit_;
  }

 private:
  double limit_;
  double mark_;
  double waited_ = 0;
};

/// Counts a solve's iterations, keeps their history, and tells a solver when to stop. Residuals are
/// relative to ‖b‖. Every rank passes it the same numbers, and so gets the same answers.
class Monitor {
 public:
  Monitor(double tolerance, Progress progress)
      : tolerance_(tolerance), progress_(std::move(progress)) {}

  /// Records an iteration after which the solver thinks that the residual is `reduction` times what
  /// it was at the start of the pass. Returns whether to go on. One that is not finite is not
  /// counted.
  bool step(double reduction);

  /// Whether that reduction would end the pass.
  [[nodiscard]] bool suffices(double reduction) const {
    return residual_ * reduction <= margin_ * tolerance_;
  }

  /// The true residual at the start of the pass.
  [[nodiscard]] double residual() const { return residual_; }
  /// Whether the last step reached what the pass aims for.
  [[nodiscard]] bool arrived() const { return arrived_; }
  [[nodiscard]] bool exhausted() const { return iterations() >= limit_; }
  [[nodiscard]] Count iterations() const { return std::ssize(history_) - 1; }

  // For the loop around the solver.

  /// Starts a pass from this true residual, which replaces the last estimate.
  void confirm(double residual);
  /// For the count of all iterations so far.
  void set_limit(Count iterations, Patience patience) {
    limit_ = iterations;
    patience_ = patience;
  }
  /// From before the first iteration.
  [[nodiscard]] const std::vector<double>& history() const { return history_; }

 private:
  double tolerance_;
  /// How far under the tolerance estimates must get, as they have proved too hopeful.
  double margin_ = 1;
  double residual_ = 0;
  bool arrived_ = false;
  Count limit_ = 0;
  Patience patience_;
  std::vector<double> history_{0};
  Progress progress_;
  Heartbeat heartbeat_{2};
};

}  // namespace strata
