// How much memory a run will need, known before anything is allocated.
#pragma once

#include "benchmark/problem.hpp"
#include "parallel/placement.hpp"

namespace strata {

/// Bytes on one rank.
struct Footprint {
  /// The arrays of the timed loop.
  double timed = 0;
  /// The most that is ever in the memory of the device, and in that of the host. They are one and
  /// the same on a CPU.
  double device_peak = 0;
  double host_peak = 0;
};

Footprint forecast_footprint(const Triple& box, const FormatModule& format);

/// The memory for arrays of all ranks together.
double total_memory(const Communicator& world, const Placement& placement);

/// The side of the smallest cube whose timed arrays hold at least `bytes`.
Index side_filling(double bytes, const FormatModule& format);

/// Collective. Why the footprints do not fit on some node, or nothing.
std::string lack_of_room(const Communicator& world, const Placement& placement,
                         const Footprint& footprint);
/// Throws that on every rank.
void require_room(const Communicator& world, const Placement& placement,
                  const Footprint& footprint);

}  // namespace strata
