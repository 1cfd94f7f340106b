#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output/outputs.hpp"
#include "app/page/page.hpp"
#include "app/page/results.hpp"
#include "app/settings/sources.hpp"
#include "app/sweep/journal.hpp"
#include "app/sweep/node_filling.hpp"
#include "app/sweep/point_forecast.hpp"
#include "app/sweep/tables.hpp"

namespace strata {
namespace {

namespace fs = std::filesystem;

/// All ranks must call this. No file that the sweep writes may be one that it reads.
void require_safe_outputs(const Communicator& world, const ParameterSweep& sweep) {
  std::map<fs::path, std::string> origins;
  const auto add_inputs = [&](const Settings& settings) {
    for (const InputFile& file : input_files(settings)) origins.emplace(file.path, file.origin);
  };
  add_inputs(sweep.settings);
  for (const Point& point : sweep.points) add_inputs(point.settings);
  std::vector<InputFile> inputs;
  inputs.reserve(origins.size());
  for (const auto& [path, origin] : origins) inputs.push_back({.path = path, .origin = origin});
  require_writable(world, sweep.settings, inputs);
  world.on_root([&] {
    for (const InputFile& input : inputs) {
      for (const char* name : summary_names) {
        if (!is_same_file(input.path, output_folder(sweep.settings) / name)) continue;
        throw InputError("{} is the sweep's own {}; choose another --output-dir", input.origin,
                         name);
      }
    }
  });
}

/// Throws for the first point that could not run, and otherwise returns each point's cost.
std::vector<PointCost> check_points(const Communicator& self, const ParameterSweep& sweep,
                                    const Launcher& launcher) {
  std::vector<PointCost> costs;
  for (const Point& point : sweep.points) {
    try {
      // A dry run may ask about more ranks than could start here.
      if (!sweep.settings.flag("dry-run") || launcher.runs_in_process()) launcher.check(point);
      for (const auto& [name, value] : point.settings.values()) {
        if (is_input_file(name) && !fs::is_regular_file(value.text)) {
          point.settings.refuse(name, "there is no such file");
        }
      }
      requested_threads(point.settings);
      costs.push_back(sweep.workload().check(self, point.settings, launcher.ranks_of(point)));
    } catch (const InputError& error) {
      if (sweep.axes.empty()) throw;
      throw InputError("{} (at {})", error.what(), sweep.name_of(point));
    }
  }
  return costs;
}

/// Only the root has a recorder. It picks the next run, and keeps the files up to date.
class SweepRecorder {
 public:
  SweepRecorder(const Communicator& world, const ParameterSweep& sweep, const Launcher& launcher,
                std::vector<PointCost> costs)
      : world_(&world),
        sweep_(&sweep),
        origin_(origin_of(world.self())),
        folder_(output_folder(sweep.settings)),
        journal_(sweep, launcher),
        costs_(std::move(costs)) {
    if (const fs::path archive = journal_.archive_earlier_results(); !archive.empty()) {
      say(world, "The earlier results in this folder are now in {}", archive.string());
    }
    runs_to_do_ = journal_.runs_to_do();
    if (std::ssize(runs_to_do_) < sweep.runs()) {
      say(world, "Resuming: {} of {} runs are on disk, made on {}",
          sweep.runs() - std::ssize(runs_to_do_), sweep.runs(), journal_.hosts_and_dates());
    }
    for (const Count run : runs_to_do_) add_cost(cost_left_, run, 1);
    write_summaries();
    on_signal_.emplace([this] {
      write_summaries();
      complain(*world_, "stopped by a signal; the same command resumes the sweep");
    });
  }

  /// Returns the point's index and the run's folder as one text, so that they can be broadcast. The
  /// text is empty when no run is left.
  std::string begin_next() {
    if (done_ == runs_to_do_.size()) return {};
    const auto held = hold_signals();
    run_clock_ = {};
    return fmt::format("{} {}", runs_to_do_[done_] % sweep_->points.size(),
                       journal_.begin(runs_to_do_[done_]).string());
  }

  void end(const ChildExit& child) {
    const auto held = hold_signals();
    const Count run = runs_to_do_[done_++];
    const double seconds = run_clock_.seconds();
    journal_.end(run, child, seconds);
    add_cost(cost_left_, run, -1);
    if (journal_.record(run).contains("result")) {
      add_cost(cost_spent_, run, 1);
      spent_seconds_ += seconds;
    }
    say_progress(run);
    // The summaries grow with the points, so a long sweep of short points rewrites them less often.
    constexpr double work_to_write_ratio = 30;
    if (since_written_.seconds() >= work_to_write_ratio * write_seconds_) write_summaries();
  }

  /// Returns whether every point is ok.
  bool finish(const Launcher& launcher) {
    const auto held = hold_signals();
    const Json results = write_summaries();
    write_results(sweep_->settings, results);
    say(*world_, "\n{}", results_table(sweep_->workload(), results, sweep_->divides_node));
    if (const std::string advice = launch_advice(*sweep_, launcher, results); !advice.empty()) {
      say(*world_, "{}", advice);
    }
    const Json& points = results.at("points");
    const auto failures = std::count_if(
        points.begin(), points.end(), [](const Json& point) { return point.at("status") != "ok"; });
    if (failures > 0) say(*world_, "{} of {} points are not ok", failures, points.size());
    say(*world_, "Results: {}, with results.csv and results.json beside it",
        (folder_ / "report.html").lexically_normal().string());
    return failures == 0;
  }

 private:
  Json write_summaries() {
    const Stopwatch writing;
    Json results = sweep_document(sweep_->title, *sweep_->command, sweep_->axes, sweep_->repeats);
    results.update(origin_json(origin_));
    results["study"] = journal_.sweep_digest();
    results["complete"] = done_ == runs_to_do_.size();
    const Count points = std::ssize(sweep_->points);
    for (Count k = 0; k < points; ++k) {
      std::vector<Json> runs;
      for (Count run = k; run < sweep_->runs(); run += points) runs.push_back(journal_.record(run));
      const Point& point = sweep_->points[k];
      add_point(results, sweep_->workload(), point.labels, options_json(point.settings),
                std::move(runs));
    }
    write_file(folder_ / "results.json", json_text(results, 1));
    write_file(folder_ / "results.csv", results_csv(sweep_->workload(), results));
    write_file(folder_ / "report.html", report_page(results));
    write_seconds_ = writing.seconds();
    since_written_ = {};
    return results;
  }

  void add_cost(PointCost& total, Count run, double sign) const {
    // Starting a point costs about as much as this many entries do.
    constexpr double least_entries = 1e6;
    const PointCost& cost = costs_[run % costs_.size()];
    total.fixed_seconds += sign * cost.fixed_seconds;
    total.entries += sign * (cost.entries + least_entries);
  }

  void say_progress(Count run) const {
    const Json& record = journal_.record(run);
    std::string outcome = record.at("status");
    if (record.contains("error")) {
      outcome +=
          fmt::format(": {}; see {}", record.at("error").get<std::string>(),
                      Journal::log_in(folder_ / record.at("folder")).lexically_normal().string());
    } else if (outcome == "ok") {
      const Workload& workload = sweep_->workload();
      outcome = fmt::format("{:.4g} {}", workload.measure(record), workload.metric.unit);
    }
    std::string left;
    if (done_ < runs_to_do_.size() && cost_spent_.entries > 0) {
      const double per_entry =
          std::max(0.0, spent_seconds_ - cost_spent_.fixed_seconds) / cost_spent_.entries;
      left = fmt::format("; about {} left",
                         spoken_time(cost_left_.fixed_seconds + per_entry * cost_left_.entries));
    }
    say(*world_, "[{}/{}] {}: {}{}",
        sweep_->runs() - std::ssize(runs_to_do_) + static_cast<Count>(done_), sweep_->runs(),
        sweep_->name_of(sweep_->points[run % sweep_->points.size()]), outcome, left);
  }

  const Communicator* world_;
  const ParameterSweep* sweep_;
  Origin origin_;
  fs::path folder_;
  Journal journal_;
  std::vector<Count> runs_to_do_;
  std::size_t done_ = 0;
  std::vector<PointCost> costs_;
  PointCost cost_left_;
  PointCost cost_spent_;
  double spent_seconds_ = 0;
  Stopwatch run_clock_;
  Stopwatch since_written_;
  double write_seconds_ = 0;
  std::optional<OnSignal> on_signal_;
};

}  // namespace

int sweep_command(const Communicator& world, const Settings& flags) {
  if (was_launched() && !flags.flag("dry-run") && flags.find("ranks") == nullptr) {
    require_matching_launcher(world);
  }
  const ParameterSweep sweep = read_sweep(world, flags);
  Launcher launcher(world, sweep);
  const Communicator self = world.self();
  std::vector<PointCost> costs;
  world.on_root([&] {
    costs = check_points(self, sweep, launcher);
    require_creatable_folder(output_folder(sweep.settings));
  });
  require_safe_outputs(world, sweep);
  say(world, "{}: {} point(s) of 'xhpcg {}', {} time(s) each{}\n", sweep.title, sweep.points.size(),
      sweep.command->name, sweep.repeats,
      launcher.runs_in_process() ? fmt::format(", within the {} running rank(s)", world.size())
                                 : "");
  if (sweep.settings.flag("dry-run")) {
    say_forecast(world, sweep, launcher);
    return exit_success;
  }

  std::unique_ptr<SweepRecorder> recorder;
  world.on_root([&] {
    recorder = std::make_unique<SweepRecorder>(world, sweep, launcher, std::move(costs));
  });
  while (true) {
    std::string next;
    world.on_root([&] { next = recorder->begin_next(); });
    next = world.broadcast(std::move(next));
    if (next.empty()) break;
    const Point& point = sweep.points[std::stoul(next)];
    const fs::path folder = next.substr(next.find(' ') + 1);
    const ChildExit child =
        launcher.run(point, Journal::settings_in(folder, point), Journal::log_in(folder));
    world.on_root([&] { recorder->end(child); });
  }
  bool failed = false;
  world.on_root([&] { failed = !recorder->finish(launcher); });
  return world.any(failed) ? exit_failure : exit_success;
}

}  // namespace strata
