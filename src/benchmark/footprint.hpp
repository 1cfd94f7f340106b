// How much memory a run will need, known before anything is allocated.
#pragma once

#include "benchmark/problem.hpp"

namespace strata {

/// The bytes that one rank needs.
struct Footprint {
  /// The arrays of the timed loop take so many.
  double timed = 0;
  /// These are the most that the device's memory and the host's ever hold. If the two
  /// memories are the same, as on a CPU or an MI300A, `host_peak` covers both.
  double device_peak = 0;
  double host_peak = 0;
};

/// One multigrid level of a box has these rows, and its matrix takes these bytes in a format.
struct PackedLevel {
  double rows = 0;
  double bytes = 0;
};

PackedLevel packed_level(const Triple& box, int depth, const Choice<FormatModule>& format);

Footprint forecast_footprint(const Triple& box, const Choice<FormatModule>& format,
                             bool device_has_own_memory = device::has_own_memory());
/// Returns the sum of all ranks' footprints.
Footprint total_footprint(const Geometry& geometry, const Choice<FormatModule>& format);

/// Returns the side of the smallest cube whose timed arrays hold at least `bytes`.
Index side_filling(double bytes, const Choice<FormatModule>& format);

}  // namespace strata
