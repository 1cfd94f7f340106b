#pragma once

#include <string>
#include <vector>

#include "benchmark/driver.hpp"

namespace strata {

inline constexpr double official_seconds = 1800;

/// What a run was asked to do, and on what.
struct Plan {
  Configuration configuration;
  Rules rules = Rules::standard;
  double seconds = 0;
  int ranks = 1;
  int threads = 1;
  /// Where the arrays live, over all ranks.
  double memory_bytes = 0;
};

/// A sentence for each obstacle to submitting the result.
std::vector<std::string> obstacles(const Plan& plan, const Measurements& measured);

/// Those that are known beforehand, if the timed loop holds `bytes` and runs for `seconds`.
std::vector<std::string> obstacles(const Plan& plan, double bytes, double seconds);

}  // namespace strata
