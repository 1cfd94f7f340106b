#include <thread>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/hardware_plan.hpp"
#include "app/output/outputs.hpp"
#include "app/output/run_output.hpp"
#include "app/reference_cache.hpp"
#include "app/screening/screening_run.hpp"
#include "app/system/files.hpp"
#include "app/system/process.hpp"
#include "app/system/signals.hpp"
#include "benchmark/rating.hpp"
#include "benchmark/report.hpp"

namespace strata {
namespace {

/// This writes the files of a whole or partial run. Only the root uses it, and it must not call
/// MPI, because a signal handler uses it too.
struct RunFiles {
  const Communicator* world;
  const Settings* settings;
  std::filesystem::path folder;
  const Plan* plan;

  void write(const Measurements& measured, Json json) const {
    attempt_each({[&] { write_report(measured); },
                  [&] {
                    json.update(results_json(*plan, measured));
                    json["wall_seconds"] = process_start().clock.seconds();
                    write_results(*settings, json);
                  },
                  [&] {
                    if (measured.unfinished.empty()) write_for_later_runs(measured);
                  }});
  }

  void write_report(const Measurements& measured) const {
    const std::string report = official_report(*plan, measured);
    try {
      say(*world, "{}: {}", measured.unfinished.empty() ? "Report" : "Partial report",
          write_report_and_log(folder, report, official_log(*plan, measured)).string());
    } catch (const std::exception&) {
      say(*world, "The report cannot be saved, so here it is:\n{}", report);
      throw;
    }
  }

  void write_for_later_runs(const Measurements& measured) const {
    if (settings->find("reference-cache") != nullptr && !plan->known_reference) {
      store_reference(settings->text("reference-cache"), plan->geometry, measured.reference);
    }
    if (!plan->candidates.leave_a_choice()) return;
    const auto setup =
        write_numbered(folder / "tuned.yaml", tuned_setup(*settings, *plan, measured.modules));
    say(*world, "Chose {} with {}. To run without the trials' cost: --setup {}",
        measured.modules.format.text(), measured.modules.ordering.text(), setup.string());
  }
};

/// Runs the plan, and writes its files whether it ends or a signal stops it. The run may be the
/// second stage of a `screening`.
Measurements run_and_write(const RunFiles& files, Json json, ScreeningRun* screening = nullptr) {
  const Communicator& world = *files.world;
  SharedMeasurements log;
  bool written = false;
  const OnSignal on_signal([&, json_so_far = json] {
    // A launcher kills all ranks when the first one ends, and the root needs a moment.
    if (!world.is_root()) std::this_thread::sleep_for(std::chrono::seconds(3));
    if (!world.is_root() || written) return;
    const Measurements measured = log.snapshot();
    complain(world, "stopped by a signal");
    files.write(measured, json_so_far);
  });
  run_benchmark(world, *files.plan, [&](const std::string& line) { say(world, "{}", line); }, log);
  json["peak_bytes"] = world.sum(peak_resident_bytes());
  if (screening != nullptr) {
    screening->add_coupled(log.measured());
    json.update(screening->json());
  }
  world.on_root([&] {
    const auto held = hold_signals();
    written = true;
    say_results(world, *files.plan, log.measured());
    files.write(log.measured(), std::move(json));
  });
  return log.measured();
}

/// Returns whether the rating reaches --min-gflops, and complains if it does not.
bool is_fast_enough(const Communicator& world, const Settings& settings, double gflops) {
  if (gflops >= settings.number("min-gflops").value_or(0)) return true;
  complain(world, fmt::format("the rating of {:.3f} GFLOP/s is below --min-gflops {}", gflops,
                              settings.text("min-gflops")));
  return false;
}

bool succeeded(const RunFiles& files, const Measurements& measured) {
  return is_fast_enough(*files.world, *files.settings, Rating(measured).gflops) && measured.valid();
}

/// Returns whether every host and the coupled run have passed.
bool run_screening(const RunFiles& files, const ScreeningRequest& request, Json json) {
  const Communicator& world = *files.world;
  ScreeningRun screening(world, request, *files.plan, files.folder);
  const bool couples = screening.run_apart();
  json.update(screening.json());
  bool passed = false;
  if (couples) {
    passed = succeeded(files, run_and_write(files, std::move(json), &screening));
  } else {
    json.update(screening.uncoupled_json());
    json["wall_seconds"] = process_start().clock.seconds();
    write_json(world, *files.settings, json);
    passed = is_fast_enough(world, *files.settings, world.max(json.value("gflops", 0.0)));
  }
  return screening.conclude() && passed;
}

/// All ranks must call this. It throws unless every file of the run can be written.
void require_outputs(const Communicator& world, const Settings& settings, bool screens) {
  const std::filesystem::path folder = output_folder(settings);
  std::vector<InputFile> own_files;
  for (const char* name : {nodes_file, exclude_file}) {
    if (screens) own_files.push_back({.path = folder / name, .origin = "the screening's own file"});
  }
  require_writable(world, settings, own_files);
  world.on_root([&] {
    if (settings.flag("dry-run")) {
      require_creatable_folder(folder);
      return;
    }
    require_writable_folder(folder);
    for (const InputFile& file : own_files) require_writable_file(file.path);
    const std::string cache = settings.text("reference-cache");
    if (!cache.empty()) require_writable_folder(cache);
  });
}

}  // namespace

int run_command(const Communicator& world, const Settings& settings) {
  const RunRequest request(settings);
  if (settings.find("memory") != nullptr) {
    plan_for_hardware(world, settings, request);
    return exit_success;
  }
  const bool dry = settings.flag("dry-run");
  const Machine machine(world, settings);
  if (settings.flag("per-gpu") && !world.any(device::is_gpu())) {
    settings.refuse("per-gpu", "this is a CPU build; use --per-node, or a build with GPUs");
  }
  Job job(machine, settings, RunRequest::default_box, request.format());
  job.require_room(forecast_footprint(job.box(), request.format()));
  require_outputs(world, settings, request.screening.has_value());

  if (!dry) job.choose_shape(request.candidates.first(), request.techniques);
  Plan plan = request.plan(job);
  const std::string cache = settings.text("reference-cache");
  if (!cache.empty()) plan.known_reference = load_reference(world, cache, plan.geometry);

  // In a real run, the probes must not add much to a short one.
  Forecaster forecaster(world, dry ? 1 : 1.0 / 8);
  const Forecast forecast = forecast_run(
      request, job, plan, forecaster, world.max(resident_bytes()), process_start().clock.seconds());
  job.announce();
  say_plan(world, plan, forecast);
  Json json = job.provenance();
  json.update(plan_json(plan, forecast));
  if (dry) {
    conclude_dry_run(world, settings, plan, forecast, json);
    return exit_success;
  }

  const RunFiles files{
      .world = &world, .settings = &settings, .folder = output_folder(settings), .plan = &plan};
  const bool passed = request.screening ? run_screening(files, *request.screening, json)
                                        : succeeded(files, run_and_write(files, json));
  return passed ? exit_success : exit_failure;
}

}  // namespace strata
