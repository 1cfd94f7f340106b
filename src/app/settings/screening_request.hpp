#pragma once

#include "app/settings/options.hpp"
#include "benchmark/screening.hpp"

namespace strata {

/// What --per-node or --per-gpu and their options ask for.
struct ScreeningRequest {
  /// Returns nothing if the run is no screening. It throws for options that do not go together.
  static std::optional<ScreeningRequest> read(const Settings& settings);

  /// Returns the word for what gets a problem of its own.
  [[nodiscard]] std::string_view unit() const { return per_gpu ? "GPU" : "node"; }
  /// Returns how often the benchmark runs. A single host's own run is the coupled one too.
  [[nodiscard]] int stages(const Plan& plan, int ranks_per_device) const;

  bool per_gpu = false;
  /// If this is set, a run of one problem on all ranks follows.
  bool coupled = true;
  OutlierRule rule;
};

}  // namespace strata
