// How a run would go on hardware that is known only by its memory's bandwidth. HPCG is bound by
// that, so its time follows from the bytes that it moves.
#pragma once

#include "benchmark/forecast.hpp"

namespace strata {

/// Returns the bytes that a rank's kernels count in an iteration with the default ordering.
double iteration_bytes(const Triple& box, const Choice<FormatModule>& format,
                       const Techniques& techniques);

/// The STREAM triads of one node, in GB/s.
struct NodeBandwidth {
  /// This is that of the memory which holds the timed arrays. For GPUs it is the sum of them all.
  double device_gbs = 0;
  /// The reference phase runs on the CPUs.
  double host_gbs = 0;
};

/// The kernels move their counted bytes at about this share of the triad.
inline constexpr double share_of_triad = 0.8;

struct Projection {
  /// The network is taken to cost nothing.
  Projection(const Plan& plan, const NodeBandwidth& bandwidth);

  double gflops;
  Duration duration;
};

}  // namespace strata
