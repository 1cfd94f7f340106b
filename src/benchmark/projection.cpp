#include "benchmark/projection.hpp"

#include <cmath>

#include "benchmark/footprint.hpp"
#include "benchmark/rating.hpp"

namespace strata {
namespace {

/// Set-up and optimisation take as long as so many iterations.
constexpr double setup_iterations = 20;
/// The reference's own set-up takes as long as so many of its iterations.
constexpr double reference_setup_iterations = 5;
/// The reference moves the bytes of HPCG's model at about this share of the triad.
constexpr double reference_share_of_triad = 0.6;

/// How often a step reads the matrix, and how many vectors it reads or writes. The manual's page on
/// the architecture derives the passes.
struct Traffic {
  double passes = 0;
  double vectors = 0;

  [[nodiscard]] double bytes(const PackedLevel& level) const {
    return passes * level.bytes + vectors * sizeof(double) * level.rows;
  }
};

Traffic pre_smooth(const Techniques& techniques) {
  if (!techniques.zero_guess) return {.passes = 2, .vectors = 9};
  return {.passes = 1, .vectors = techniques.carried_sums ? 7.0 : 6.0};
}

Traffic residual(const Techniques& techniques) {
  if (!techniques.restricted_residual) return {.passes = 1, .vectors = 4};
  return {.passes = 1.0 / 8, .vectors = 1 + 3.0 / 8};
}

Traffic post_smooth(const Techniques& techniques) {
  const double forward = techniques.carried_sums ? 5.0 / 8 : 1;
  const double backward = techniques.kept_sums ? 0.5 : 1;
  return {.passes = forward + backward, .vectors = 8};
}

Traffic conjugate_gradients(const Techniques& techniques) {
  const double updates_and_dots = techniques.fused_vectors ? 8 : 14;
  if (!techniques.product_recurrence) return {.passes = 1, .vectors = 3 + updates_and_dots};
  return {.passes = 0.5, .vectors = 5 + updates_and_dots};
}

constexpr Traffic transfers{.passes = 0, .vectors = 7.0 / 8};

/// Returns the sizes of the levels on an average rank. Those of a huge job would not fit in whole
/// numbers.
std::vector<LevelSize> mean_levels(Geometry geometry, int ranks) {
  std::vector<LevelSize> levels;
  for (; std::ssize(levels) < level_count; geometry = geometry.coarsened()) {
    double rows = 1.0 / ranks;
    double entries = 1.0 / ranks;
    for (const Count side : geometry.global_sides()) {
      rows *= static_cast<double>(side);
      entries *= static_cast<double>(3 * side - 2);
    }
    levels.push_back({.equations = std::llround(rows), .nonzeros = std::llround(entries)});
  }
  return levels;
}

}  // namespace

double iteration_bytes(const Triple& box, const Choice<FormatModule>& format,
                       const Techniques& techniques) {
  double bytes = conjugate_gradients(techniques).bytes(packed_level(box, 0, format));
  for (int depth = 0; depth < level_count; ++depth) {
    const PackedLevel level = packed_level(box, depth, format);
    bytes += pre_smooth(techniques).bytes(level);
    if (depth == level_count - 1) break;
    for (const Traffic& step : {residual(techniques), transfers, post_smooth(techniques)}) {
      bytes += step.bytes(level);
    }
  }
  return bytes;
}

Projection::Projection(const Plan& plan, const NodeBandwidth& bandwidth) {
  const double to_gigabytes_a_node = plan.ranks_per_node / 1e9;
  const double iteration = to_gigabytes_a_node / (share_of_triad * bandwidth.device_gbs) *
                           iteration_bytes(plan.geometry.largest_box(),
                                           plan.candidates.formats.front(), plan.techniques);
  const Work set = model_work(mean_levels(plan.geometry, plan.ranks), 1, reference_iterations);
  const double reference_set = to_gigabytes_a_node * (set.bytes_read + set.bytes_written) /
                               (reference_share_of_triad * bandwidth.host_gbs);
  const double setup = setup_iterations * iteration;
  duration = Duration::of(reference_set * (1 + reference_setup_iterations / reference_iterations),
                          setup, iteration, plan.seconds);
  gflops = plan.ranks * set.flops() / (usual_iterations * iteration + setup / 10) / 1e9;
}

}  // namespace strata
