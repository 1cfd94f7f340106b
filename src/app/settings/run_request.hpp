// A request turns the options of a run into its plan.
#pragma once

#include "app/job.hpp"
#include "app/settings/screening_request.hpp"
#include "benchmark/forecast.hpp"

namespace strata {

/// A request holds what the options say before the machine is known. The constructor checks them.
struct RunRequest {
  static constexpr Triple default_box{104, 104, 104};

  explicit RunRequest(const Settings& settings);

  /// All ranks must call this. The plan keeps the first format, and drops any other that would not
  /// fit in memory.
  [[nodiscard]] Plan plan(const Job& job) const;
  [[nodiscard]] const Choice<FormatModule>& format() const { return candidates.formats.front(); }

  Rules rules;
  Techniques techniques;
  ModuleCandidates candidates;
  double seconds;
  std::optional<ScreeningRequest> screening;
};

/// The bytes are sums over all ranks.
struct Forecast {
  double timed_bytes = 0;
  /// This counts the arrays at their peak and, on a CPU, the processes themselves.
  double peak_bytes = 0;
  /// This time passes before the first phase.
  double start_seconds = 0;
  /// This is zero if nothing is known of the hardware's speed.
  Duration duration;
  /// A screening may run the benchmark twice.
  int stages = 1;

  [[nodiscard]] double seconds() const { return start_seconds + stages * duration.total(); }
};

/// All ranks must call this. `process_bytes` is what a rank holds before it has any arrays.
Forecast forecast_run(const RunRequest& request, const Job& job, const Plan& plan,
                      Forecaster& forecaster, double process_bytes, double start_seconds);

}  // namespace strata
