#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/files.hpp"
#include "app/job.hpp"
#include "benchmark/footprint.hpp"
#include "benchmark/rating.hpp"
#include "benchmark/report.hpp"

namespace strata {
namespace {

constexpr Triple default_box{104, 104, 104};
constexpr double default_seconds = 60;

Rules choose_rules(const Settings& settings) {
  if (settings.find("rules") == nullptr) return Rules::standard;
  const auto* const name = std::ranges::find(rule_names, settings.text("rules"));
  if (name == rule_names.end()) settings.refuse("rules", "it must be strict, standard or research");
  return static_cast<Rules>(name - rule_names.begin());
}

template <class Module>
std::string planned(const std::vector<Choice<Module>>& candidates) {
  return candidates.size() > 1 ? "auto" : candidates.front().text();
}

/// A setup that repeats the run with the modules that its trials chose.
std::string tuned_setup(const Settings& settings, const Plan& plan, const Modules& modules) {
  const Geometry& geometry = plan.geometry;
  std::string text = fmt::format(
      "# Chosen by trials on {} rank(s) of {} thread(s).\ncommand: run\nformat: {}\nordering: "
      "{}\nrules: {}\ntechniques: {}\nnx: {}\nny: {}\nnz: {}\n",
      plan.ranks, plan.threads, modules.format.text(), modules.ordering.text(), name_of(plan.rules),
      plan.techniques.listed(), geometry.box[0], geometry.box[1], geometry.box[2]);
  for (const char* name : {"npx", "npy", "npz", "pz", "zl", "zu", "threads"}) {
    if (settings.find(name) != nullptr) text += fmt::format("{}: {}\n", name, settings.text(name));
  }
  return text;
}

struct Forecast {
  double timed_bytes = 0;
  double peak_bytes = 0;
};

void announce(const Communicator& world, const Plan& plan, const Forecast& forecast) {
  say(world, "  modules     {} format, {} ordering", planned(plan.candidates.formats),
      planned(plan.candidates.orderings));
  say(world, "  rules       {}; techniques: {}", name_of(plan.rules), plan.techniques.listed());
  say(world,
      "  memory      {:.3g} GB in the timed loop ({:.1f}% of {:.0f} GB), {:.3g} GB at the peak",
      forecast.timed_bytes / 1e9, 100 * forecast.timed_bytes / plan.memory_bytes,
      plan.memory_bytes / 1e9, forecast.peak_bytes / 1e9);
  say(world, "  timed sets  {}\n",
      plan.seconds == 0 ? "one (QuickPath)" : fmt::format("{:g} s", plan.seconds));
}

void say_obstacles(const Communicator& world, const std::vector<std::string>& reasons) {
  say(world, "{}", reasons.empty() ? "Fit for submission." : "Not for submission:");
  for (const std::string& reason : reasons) say(world, "  {}", reason);
}

void summarize(const Communicator& world, const Plan& plan, const Measurements& measured) {
  const Rating rating(measured);
  say(world, "\n  {:<8}{:>10}{:>10}{:>10}", "kernel", "seconds", "GFLOP/s", "GB/s");
  for (const Rating::Kernel& kernel : rating.kernels) {
    say(world, "  {:<8}{:>10.3f}{:>10.2f}{:>10.1f}", kernel.name, kernel.cost.seconds,
        kernel.flops / kernel.cost.seconds / 1e9, kernel.gbs());
  }
  say(world, "  {:<8}{:>10.3f}{:>10.2f}{:>10.1f}  ({:.0f}% of the STREAM triad, {:.1f} GB/s)\n",
      "all", measured.sets.seconds, rating.work.flops() / measured.sets.seconds / 1e9,
      rating.achieved_gbs, 100 * rating.achieved_gbs / measured.stream_gbs, measured.stream_gbs);
  if (measured.valid()) {
    say(world, "{} with a rating of {:.3f} GFLOP/s",
        plan.rules == Rules::research ? "The research result passed validation"
                                      : "HPCG result is VALID",
        rating.gflops);
  } else {
    say(world, "HPCG result is INVALID");
  }
  say(world, "{} set(s) of {} iterations; set-up and optimisation cost {:.1f}% of the rating",
      measured.sets.count(), measured.calibration.iterations,
      100 * (1 - measured.sets.seconds / rating.charged_seconds));
  say_obstacles(world, obstacles(plan, measured));
}

Json plan_json(const Job& job, const Plan& plan, const Forecast& forecast) {
  Json json = job.provenance();
  json.update(Json{{"rules", name_of(plan.rules)},
                   {"format", planned(plan.candidates.formats)},
                   {"ordering", planned(plan.candidates.orderings)},
                   {"techniques", plan.techniques.names()},
                   {"requested_seconds", plan.seconds},
                   {"forecast_bytes", forecast.timed_bytes},
                   {"forecast_peak_bytes", forecast.peak_bytes}});
  return json;
}

Json results_json(const Plan& plan, const Measurements& measured) {
  const Rating rating(measured);
  const std::vector<std::string> reasons = obstacles(plan, measured);
  Json kernels;
  for (const Rating::Kernel& kernel : rating.kernels) {
    kernels[std::string(kernel.name)] = {{"seconds", kernel.cost.seconds},
                                         {"flops", kernel.flops},
                                         {"bytes", kernel.cost.bytes},
                                         {"gbs", kernel.gbs()}};
  }
  return {{"format", measured.modules.format.text()},
          {"ordering", measured.modules.ordering.text()},
          {"valid", measured.valid()},
          {"submittable", reasons.empty()},
          {"reasons", reasons},
          {"gflops", rating.gflops},
          {"iterations", measured.calibration.iterations},
          {"sets", measured.sets.count()},
          {"seconds", measured.sets.seconds},
          {"setup_seconds", measured.setup_seconds},
          {"optimization_seconds", measured.optimization_seconds},
          {"nonzeros", measured.levels.front().nonzeros},
          {"flops_per_set", model_work(measured.levels, 1, reference_iterations).flops()},
          {"bytes", measured.bytes()},
          {"achieved_gbs", rating.achieved_gbs},
          {"stream_gbs", measured.stream_gbs},
          {"kernels", kernels},
          {"residual", measured.sets.residuals.back()},
          {"reference_residuals", measured.reference.residuals}};
}

}  // namespace

int run_command(const Communicator& world, const Settings& settings) {
  const Rules rules = choose_rules(settings);
  const Techniques techniques = Techniques::named(settings.text("techniques"), rules);
  Candidates candidates{.formats = Formats::select(settings.text("format"), "auto", rules),
                        .orderings = Orderings::select(settings.text("ordering"), "auto", rules)};
  const Job job(world, settings, default_box, *candidates.formats.front());

  const Triple box = job.geometry().box_of(world.rank());
  const Footprint footprint = forecast_footprint(box, *candidates.formats.front());
  require_room(world, job.placement(), footprint);
  const auto too_large = [&](const Choice<FormatModule>& format) {
    return !lack_of_room(world, job.placement(), forecast_footprint(box, *format)).empty();
  };
  candidates.formats.erase(
      std::remove_if(candidates.formats.begin() + 1, candidates.formats.end(), too_large),
      candidates.formats.end());
  const Plan plan{.geometry = job.geometry(),
                  .candidates = candidates,
                  .techniques = techniques,
                  .rules = rules,
                  .seconds = settings.number("rt").value_or(default_seconds),
                  .ranks = world.size(),
                  .threads = job.placement().threads(),
                  .memory_bytes = job.memory_bytes()};
  require_writable(world, settings, "json");
  const std::filesystem::path folder = std::filesystem::path(".") / settings.text("output-dir");
  if (!settings.flag("dry-run")) world.on_root([&] { require_writable_folder(folder); });

  const Forecast forecast{.timed_bytes = world.sum(footprint.timed),
                          .peak_bytes = world.sum(footprint.device_peak)};
  job.announce();
  announce(world, plan, forecast);
  Json json = plan_json(job, plan, forecast);
  if (settings.flag("dry-run")) {
    say_obstacles(world, obstacles(plan, forecast.timed_bytes, plan.seconds));
    write_json(world, settings, json);
    return exit_success;
  }

  const Measurements measured =
      run_benchmark(world, plan, [&](const std::string& line) { say(world, "{}", line); });
  summarize(world, plan, measured);
  world.on_root([&] {
    const auto report =
        write_report_and_log(folder, official_report(plan, measured), official_log(plan, measured));
    say(world, "Report: {}", report.string());
    if (!plan.candidates.leave_a_choice()) return;
    const auto setup =
        write_new_setup(folder / "tuned", tuned_setup(settings, plan, measured.modules));
    say(world, "Chose {} with {}. To run without the trials' cost: --setup {}",
        measured.modules.format.text(), measured.modules.ordering.text(), setup.string());
  });
  json.update(results_json(plan, measured));
  write_json(world, settings, json);

  const double gflops = Rating(measured).gflops;
  const bool too_slow = gflops < settings.number("min-gflops").value_or(0);
  if (too_slow) {
    complain(world, fmt::format("the rating of {:.3f} GFLOP/s is below --min-gflops {}", gflops,
                                settings.text("min-gflops")));
  }
  return measured.valid() && !too_slow ? exit_success : exit_failure;
}

}  // namespace strata
