// These functions find a node's energy counters at run time, so the build needs no library for
// them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "benchmark/energy/energy.hpp"

namespace strata {

struct EnergyCounter {
  EnergyDomain domain;
  /// This returns the joules since some time in the past, or nothing if they cannot be read.
  std::function<std::optional<double>()> read;
  /// The counter starts again from 0 after so many joules. If it never does, this is 0.
  double range = 0;
};

/// Returns Cray's counters, and RAPL's for the domains that those lack. It reads sys/ under `root`.
std::vector<EnergyCounter> system_counters(const std::filesystem::path& root = "/");

/// Returns a counter for each GPU that NVML knows.
std::vector<EnergyCounter> nvidia_counters();
/// The counter is unreadable if NVML is missing, or does not know this UUID.
EnergyCounter nvidia_counter(const std::string& uuid);

/// Returns a counter for each GPU that ROCm SMI knows. It looks for their driver under `root`.
std::vector<EnergyCounter> amd_counters(const std::filesystem::path& root = "/");

}  // namespace strata
