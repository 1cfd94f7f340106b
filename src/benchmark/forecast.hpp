// How long a run will take, from a few iterations on a small box.
#pragma once

#include <map>
#include <string>

#include "benchmark/driver.hpp"

namespace strata {

inline constexpr double usual_iterations = 51;

struct Duration {
  /// Returns the duration of a run whose sets should last `wanted` seconds. The other arguments are
  /// the seconds of the reference phase, of all that precedes validation, and of one iteration.
  static Duration of(double reference, double setup, double iteration, double wanted);

  double reference = 0;
  /// Preparation is set-up, trials, validation and calibration.
  double preparation = 0;
  double sets = 0;

  [[nodiscard]] double total() const { return reference + preparation + sets; }
};

/// Forecasts a run from *probes*, which are short runs on a smaller box. Every rank probes at once,
/// so that the ranks compete for memory as they will in the run.
class Forecaster {
 public:
  /// A probe has no more than this share of the run's rows.
  Forecaster(Communicator world, double largest_share)
      : world_(std::move(world)), largest_share_(largest_share) {}

  /// Forecasts the run for a rank that has this box, and that takes `slowdown` times as long for a
  /// row as the calling rank does. All ranks must call this.
  Duration forecast(const Plan& plan, const Triple& box, double slowdown);

 private:
  /// The times of a probe, divided by the rows of its finest level.
  struct SecondsPerRow {
    double setup = 0;
    double iteration = 0;
  };

  [[nodiscard]] Triple probe_box(Triple box) const;
  SecondsPerRow reference_pace(const Triple& box);
  SecondsPerRow pace(const Configuration& probe);

  Communicator world_;
  double largest_share_;
  /// Results are kept, so that the points of a parameter sweep share their probes.
  std::map<std::pair<Triple, std::string>, SecondsPerRow> known_;
};

}  // namespace strata
