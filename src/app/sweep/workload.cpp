#include "app/sweep/workload.hpp"

#include "app/output/json.hpp"
#include "app/reference_cache.hpp"
#include "app/settings/run_request.hpp"
#include "app/settings/solve_inputs.hpp"
#include "app/settings/verify_request.hpp"
#include "app/system/process.hpp"
#include "benchmark/stream.hpp"
#include "strata/systems/stencil.hpp"

namespace strata {
namespace {

/// A large cube stands in for a size that depends on the machine.
double entries_of_box(const Settings& settings, int ranks, const Triple& fallback) {
  constexpr Index side = 256;
  const Geometry geometry =
      choose_geometry(settings, ranks,
                      {.fallback = fallback,
                       .side_for_share_of_memory = [](double /*share*/) { return side; },
                       .official_box = [] { return Triple{side, side, side}; }});
  return Stencil::most_points * static_cast<double>(volume(geometry.box));
}

PointCost check_run_point(const Communicator& /*self*/, const Settings& settings, int ranks) {
  settings.refuse_any({"nodes", "memory"}, "it is for the dry run of a single run");
  return {.fixed_seconds = RunRequest(settings).seconds,
          .entries = entries_of_box(settings, ranks, RunRequest::default_box)};
}

PointForecast forecast_run_point(SharedProbes& probes, const Settings& settings,
                                 double start_seconds) {
  const RunRequest request(settings);
  const Job job(probes.machine, settings, RunRequest::default_box, request.format());
  const Plan plan = request.plan(job);
  const Forecast forecast =
      forecast_run(request, job, plan, probes.forecaster, probes.process_bytes, start_seconds);
  const bool runs_reference = probes.cached_references.insert(reference_key(plan.geometry)).second;
  const double without_reference = forecast.seconds() - forecast.duration.reference;
  return {.bytes = forecast.peak_bytes,
          .first_seconds = runs_reference ? forecast.seconds() : without_reference,
          .repeat_seconds = without_reference,
          .shortage = job.lack_of_room(forecast_footprint(job.box(), request.format()))};
}

PointCost check_verify_point(const Communicator& /*self*/, const Settings& settings, int ranks) {
  const VerifyRequest request(settings);
  return {.entries = entries_of_box(settings, ranks, VerifyRequest::default_box)};
}

PointForecast forecast_verify_point(SharedProbes& probes, const Settings& settings,
                                    double /*start_seconds*/) {
  const VerifyRequest request(settings);
  const Job job(probes.machine, settings, VerifyRequest::default_box, request.largest_format());
  const Footprint footprint = request.footprint(job.box());
  return {.bytes = job.allocation().ranks * (probes.process_bytes + footprint.host_peak),
          .shortage = job.lack_of_room(footprint)};
}

PointCost check_solve_point(const Communicator& self, const Settings& settings, int ranks) {
  solve_options(settings);
  distribution_of(self, settings);
  return {.entries = Inputs(self, settings).entries() / ranks};
}

// The caveat must state the same number of iterations.
constexpr double assumed_iterations = 100;
constexpr const char* solve_caveat = ", if a solve takes 100 iterations and no factors";

PointForecast forecast_solve_point(SharedProbes& probes, const Settings& settings,
                                   double start_seconds) {
  // Reading or generating and packing take about as long as this many passes over the system.
  constexpr double setup_passes = 60;
  constexpr Count triad_bytes_per_thread = 50'000'000;
  const Communicator& world = probes.machine.world();
  if (probes.triad_gbs == 0) {
    const Count triad_bytes = triad_bytes_per_thread * probes.machine.placement().threads();
    probes.triad_gbs = measure_triad(world, triad_bytes) / world.size();
  }
  const Inputs inputs(world, settings);
  const Allocation allocation(probes.machine, settings);
  const double bytes = inputs.bytes();
  const double seconds = start_seconds + (setup_passes + assumed_iterations) * allocation.slowdown *
                                             bytes / 2 / allocation.ranks /
                                             (1e9 * probes.triad_gbs);
  const std::optional<Shortage> shortage =
      find_shortage(world, Memory::host, bytes / allocation.ranks, allocation.ranks_per_node);
  return {.bytes = bytes + allocation.ranks * probes.process_bytes,
          .first_seconds = seconds,
          .repeat_seconds = seconds,
          .shortage = shortage ? "it needs " + shortage->text : ""};
}

double measure_run(const Json& run) { return run.at("result").at("gflops"); }

double measure_verify(const Json& run) { return run.at("wall_seconds"); }

double measure_solve(const Json& run) {
  const Json& result = run.at("result");
  return result.at("setup_seconds").get<double>() + result.at("solve_seconds").get<double>();
}

constexpr Metric rating{.key = "gflops", .unit = "GFLOP/s", .label = "rating", .is_gflops = true};
constexpr Metric whole_time{.key = "seconds", .unit = "s", .label = "all", .is_gflops = false};

constexpr std::array iterations_column{"iterations"};
constexpr std::array run_columns{"iterations", "achieved_gbs", "stream_gbs",
                                 "equations",  "ranks",        "threads"};
constexpr std::array verify_columns{"ranks", "threads"};
constexpr std::array solve_columns{
    "iterations", "residual", "setup_seconds", "solve_seconds", "bytes_exchanged",
    "rows",       "nonzeros", "ranks",         "threads",       "solution_error"};

}  // namespace

SharedProbes::SharedProbes(const Communicator& world, const Settings& settings)
    : machine(world, settings), forecaster(world, 1), process_bytes(world.max(resident_bytes())) {}

constexpr Workload run_workload{.metric = rating,
                                .measure = measure_run,
                                .table_columns = iterations_column,
                                .csv_columns = run_columns,
                                .writes_report = true,
                                .check = check_run_point,
                                .forecast = forecast_run_point,
                                .forecast_caveat = ""};

constexpr Workload verify_workload{.metric = whole_time,
                                   .measure = measure_verify,
                                   .table_columns = {},
                                   .csv_columns = verify_columns,
                                   .writes_report = false,
                                   .check = check_verify_point,
                                   .forecast = forecast_verify_point,
                                   .forecast_caveat = ""};

constexpr Workload solve_workload{.metric = whole_time,
                                  .measure = measure_solve,
                                  .table_columns = iterations_column,
                                  .csv_columns = solve_columns,
                                  .writes_report = false,
                                  .check = check_solve_point,
                                  .forecast = forecast_solve_point,
                                  .forecast_caveat = solve_caveat};

}  // namespace strata
