#include "benchmark/sizing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "benchmark/footprint.hpp"
#include "benchmark/process_grid.hpp"

namespace strata {
namespace {

// Of the default path, for a row of the finest level with the coarse ones' share.
constexpr double matrix_passes = 3.57;
constexpr double vector_bytes = 280;
/// If every colour of every half sweep reads its neighbours' x from memory.
constexpr double most_rereads = 135;
/// What a half sweep leaves in cache for a row, which is not the matrix that streams past it, and
/// the slabs of x that its wavefront spans.
constexpr double half_sweep_bytes = 32;
constexpr double wavefront_slabs = 8;
constexpr double planes_per_slab = 2;
constexpr Count page = 4096;
constexpr double conflict_share = 0.01;

/// The entries of an average row along one axis.
double reach(Index side) { return 3 - 2.0 / side; }

}  // namespace

ShapeCost model_shape(const Triple& box, const FormatModule& format, const Processor& processor) {
  const auto [nx, ny, nz] = box;
  const auto traffic = [&](double stored) {
    return matrix_passes * format.bytes_per_entry * (stored - 1) + vector_bytes;
  };
  const double rows_per_full_row = 27 / (reach(nx) * reach(ny) * reach(nz));
  ShapeCost cost{.box = box, .least = traffic(27)};
  cost.boundary = traffic(3 * reach(ny) * reach(nz)) * rows_per_full_row - cost.least;

  const Count plane = Count{nx} * ny;
  const double window = planes_per_slab * static_cast<double>(plane) *
                        (half_sweep_bytes + wavefront_slabs * sizeof(double));
  const double evicted = std::max(0.0, 1 - processor.cache_bytes / window);
  const double wedges =
      std::min(1.0, (processor.threads - 1) * (wavefront_slabs - 1) * planes_per_slab / nz);
  cost.rereads = most_rereads * (wedges + (1 - wedges) * evicted);

  const Count plane_of_color = plane / 4 * Count{sizeof(double)};
  cost.conflicts = plane_of_color % page == 0 ? conflict_share * cost.least : 0;
  return cost;
}

std::vector<ShapeCost> rank_shapes(double bytes, const FormatModule& format,
                                   const Processor& processor) {
  // No official box has a side over four times the cube's, or under a quarter of it.
  const Index longest = 4 * side_filling(bytes, format);
  std::vector<ShapeCost> shapes;
  for (Index nx = smallest_side; nx <= longest; nx += side_multiple) {
    Index nz = longest;
    for (Index ny = smallest_side; ny <= longest; ny += side_multiple) {
      const auto fills = [&](Index depth) {
        return forecast_footprint({nx, ny, depth}, format).timed >= bytes;
      };
      while (nz > smallest_side && fills(nz - side_multiple)) nz -= side_multiple;
      if (fills(nz) && aspect_ratio({nx, ny, nz}) >= least_aspect_ratio) {
        shapes.push_back(model_shape({nx, ny, nz}, format, processor));
      }
    }
  }
  const Count least_volume = volume(
      std::ranges::min(shapes, {}, [](const ShapeCost& shape) { return volume(shape.box); }).box);
  std::erase_if(shapes, [&](const ShapeCost& shape) {
    return volume(shape.box) > least_volume + least_volume / 10;
  });
  std::ranges::sort(shapes, {},
                    [](const ShapeCost& shape) { return std::pair(shape.total(), shape.box); });
  return shapes;
}

std::vector<std::string> explain(const std::vector<ShapeCost>& ranked, const Processor& processor) {
  std::vector<std::string> lines{
      fmt::format("{} official shapes fill a quarter of memory; modelled bytes a row, for {} "
                  "thread(s) with {:.1f} MB of cache each:",
                  ranked.size(), processor.threads, processor.cache_bytes / 1e6)};
  const auto add = [&](const ShapeCost& shape, const char* role) {
    lines.push_back(
        fmt::format("{}: {:.0f} = {:.0f} + {:.0f} at boundaries + {:.0f} of x again + {:.0f} for "
                    "conflicts ({})",
                    fmt::join(shape.box, " x "), shape.total(), shape.least, shape.boundary,
                    shape.rereads, shape.conflicts, role));
  };
  add(ranked.front(), "chosen");
  add(std::ranges::max(ranked, {}, [](const ShapeCost& shape) { return aspect_ratio(shape.box); }),
      "nearest a cube");
  add(ranked.back(), "worst");
  return lines;
}

}  // namespace strata
