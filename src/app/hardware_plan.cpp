#include "app/hardware_plan.hpp"

#include <fmt/ranges.h>

#include "app/build_info.hpp"
#include "app/console.hpp"
#include "app/output/outputs.hpp"
#include "app/output/run_output.hpp"
#include "app/settings/planned_hardware.hpp"
#include "benchmark/sizing.hpp"
#include "benchmark/submission.hpp"

namespace strata {
namespace {

/// A rank's code, MPI's buffers and a GPU's context take about this much beside the arrays.
constexpr double cpu_process_bytes = 1e8;
constexpr double gpu_context_bytes = 6e8;

Plan plan_on(const PlannedHardware& hardware, const Settings& settings, const RunRequest& request) {
  const double memory_bytes = hardware.node_bytes * hardware.nodes();
  const double per_rank = memory_bytes / hardware.ranks;
  const BoxSources sources{
      .fallback = RunRequest::default_box,
      .side_for_share_of_memory =
          [&](double share) { return side_filling(share * per_rank, request.format()); },
      .official_box =
          [&] { return official_shapes(least_memory_share * per_rank, request.format()).front(); }};
  Plan plan;
  plan.geometry = choose_geometry(settings, hardware.ranks, sources);
  plan.candidates = request.candidates;
  // The defaults follow the planned nodes, and not this build.
  plan.techniques = settings.find("techniques") != nullptr
                        ? request.techniques
                        : Techniques::allowed_by(request.rules, hardware.gpus_per_node > 0);
  plan.rules = request.rules;
  plan.seconds = request.seconds;
  plan.ranks = hardware.ranks;
  plan.ranks_per_node = hardware.ranks_per_node;
  plan.memory_bytes = memory_bytes;
  return plan;
}

/// Returns what a rank needs at its peak of the memory that --memory gives.
double peak_bytes(const PlannedHardware& hardware, const Footprint& footprint) {
  return hardware.gpus_per_node > 0 ? footprint.device_peak + gpu_context_bytes
                                    : footprint.host_peak + cpu_process_bytes;
}

void require_room(const PlannedHardware& hardware, const Triple& box, const Footprint& footprint) {
  const double needed = hardware.ranks_per_node * peak_bytes(hardware, footprint);
  if (needed <= hardware.node_bytes) return;
  throw ResourceError(
      "at its peak, the box {} needs {:.2f} GB on a node, and --memory gives {:.2f} GB; choose a "
      "smaller one, such as --size 25%, or fewer ranks on a node",
      fmt::join(box, " x "), needed / 1e9, hardware.node_bytes / 1e9);
}

void announce(const Communicator& world, const PlannedHardware& hardware, const Plan& plan) {
  say(world, "Strata HPCG {}: a plan for {} node(s), each with {:.1f} GB{}", build_info::version,
      hardware.nodes(), hardware.node_bytes / 1e9,
      hardware.gpus_per_node > 0 ? fmt::format(" in {} GPU(s)", hardware.gpus_per_node)
                                 : " and no GPU");
  say(world, "  ranks       {} as {}, with {} on a node", plan.ranks,
      fmt::join(plan.geometry.process_grid, " x "), plan.ranks_per_node);
  say_problem(world, plan.geometry);
}

}  // namespace

void plan_for_hardware(const Communicator& world, const Settings& settings,
                       const RunRequest& request) {
  const PlannedHardware hardware(settings);
  const bool on_gpus = hardware.gpus_per_node > 0;
  const Plan plan = plan_on(hardware, settings, request);
  const Triple box = plan.geometry.largest_box();
  const Footprint footprint = forecast_footprint(box, request.format(), on_gpus);
  require_room(hardware, box, footprint);
  require_writable(world, settings);

  Forecast forecast{.timed_bytes = total_footprint(plan.geometry, request.format()).timed,
                    .peak_bytes = plan.ranks * peak_bytes(hardware, footprint),
                    .duration = {}};
  if (request.screening) {
    const int per_device = plan.ranks_per_node / std::max(1, hardware.gpus_per_node);
    forecast.stages = request.screening->stages(plan, per_device);
  }
  std::optional<Projection> projection;
  if (hardware.bandwidth) {
    forecast.duration = projection.emplace(plan, *hardware.bandwidth).duration;
  }
  const double host_bytes = plan.ranks_per_node * (footprint.host_peak + cpu_process_bytes);

  announce(world, hardware, plan);
  if (on_gpus) {
    say(world, "  host memory {:.1f} GB on each node, for the reference phase", host_bytes / 1e9);
  }
  say_plan(world, plan, forecast);
  if (hardware.bandwidth && projection) {
    say(world,
        "Expected rating: {:.0f} GFLOP/s, or {:.1f} a node. This is a model: the kernels reach "
        "{:g}% of\n{:g} GB/s, the reference has {:g} GB/s, and the network costs nothing.",
        projection->gflops, projection->gflops / hardware.nodes(), 100 * share_of_triad,
        hardware.bandwidth->device_gbs, hardware.bandwidth->host_gbs);
  } else {
    say(world, "For the rating and the wall time, add --bandwidth with a node's triad in GB/s.");
  }

  Json json = origin_json(origin_of(world));
  json.update(Json{{"options", options_json(settings)},
                   {"node_count", hardware.nodes()},
                   {"gpus_per_node", hardware.gpus_per_node},
                   {"ranks", plan.ranks},
                   {"ranks_per_node", plan.ranks_per_node},
                   {"forecast_host_bytes_per_node", host_bytes},
                   {"forecast_gflops", projection ? Json(projection->gflops) : Json()}});
  json.update(plan_json(plan, forecast));
  conclude_dry_run(world, settings, plan, forecast, json);
}

}  // namespace strata
