#include "benchmark/footprint.hpp"

#include "strata/solvers/multigrid.hpp"
#include "strata/systems/stencil.hpp"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

// These are bytes per row. Vectors that only some techniques have are left out, so that a share of
// memory is certain to be filled.
constexpr double level_vectors = 3 * 8 + 2 * 4;  // diagonal and inverse, residual; layout
constexpr double cg_vectors = 6 * 8;             // b, x, r, z, p, Ap
constexpr double coarse_vectors = 2 * 8 + 4;     // b, x; the row's place on the finer level
constexpr double generated_rows = Stencil::most_points * 12 + 8;
constexpr double while_packing = 56;
constexpr double reference_rows = 447;  // per finest row, with coarse levels and vectors

}  // namespace

PackedLevel packed_level(const Triple& box, int depth, const Choice<FormatModule>& format) {
  double bytes_per_entry = format->bytes_per_entry;
  if (format->more_bytes_per_entry != nullptr) {
    bytes_per_entry += format->more_bytes_per_entry(format.parameters());
  }
  double rows = 1;
  double entries = 1;
  for (const Index finest_side : box) {
    const double side = std::ldexp(finest_side, -depth);
    rows *= side;
    entries *= 3 * side - 2;
  }
  return {.rows = rows, .bytes = (entries - rows) * bytes_per_entry};
}

Footprint forecast_footprint(const Triple& box, const Choice<FormatModule>& format,
                             bool device_has_own_memory) {
  const auto finest_rows = static_cast<double>(volume(box));
  Footprint footprint{.timed = finest_rows * cg_vectors};
  for (int depth = 0; depth < level_count; ++depth) {
    const auto [rows, packed] = packed_level(box, depth, format);
    footprint.timed += packed + rows * (level_vectors + (depth > 0 ? coarse_vectors : 0));
    if (depth == 0) footprint.device_peak = packed + rows * (generated_rows + while_packing);
  }
  footprint.host_peak =
      std::max(finest_rows * reference_rows, device_has_own_memory ? 0 : footprint.device_peak);
  // The slack covers code that is yet to be loaded, the ends of huge pages, and what the allocator
  // keeps.
  footprint.host_peak += 6e6 + std::min(0.15 * footprint.host_peak, 3e7);
  return footprint;
}

Footprint total_footprint(const Geometry& geometry, const Choice<FormatModule>& format) {
  const auto [npx, npy, npz] = geometry.process_grid;
  const Footprint lower = forecast_footprint(geometry.box_of(0), format);
  const Footprint upper = forecast_footprint(geometry.box, format);
  const double per_layer = static_cast<double>(npx) * npy;
  const double lower_ranks = per_layer * geometry.lower_layers;
  const double upper_ranks = per_layer * npz - lower_ranks;
  const auto total = [&](double Footprint::* part) {
    return lower_ranks * lower.*part + upper_ranks * upper.*part;
  };
  return {.timed = total(&Footprint::timed),
          .device_peak = total(&Footprint::device_peak),
          .host_peak = total(&Footprint::host_peak)};
}

Index side_filling(double bytes, const Choice<FormatModule>& format) {
  Index side = smallest_side;
  while (forecast_footprint({side, side, side}, format).timed < bytes) side += side_multiple;
  return side;
}

}  // namespace strata
