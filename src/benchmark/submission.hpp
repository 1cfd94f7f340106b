#pragma once

#include <string>
#include <vector>

#include "benchmark/driver.hpp"

namespace strata {

inline constexpr double official_seconds = 1800;
inline constexpr double least_memory_share = 0.25;

/// A sentence for each obstacle to submitting the result.
std::vector<std::string> obstacles(const Plan& plan, const Measurements& measured);

/// Those that are known beforehand, if the timed loop holds `bytes` and runs for `seconds`.
std::vector<std::string> obstacles(const Plan& plan, double bytes, double seconds);

}  // namespace strata
