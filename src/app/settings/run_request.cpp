#include "app/settings/run_request.hpp"

namespace strata {
namespace {

constexpr double default_seconds = 60;

Rules choose_rules(const Settings& settings) {
  if (settings.find("rules") == nullptr) return Rules::standard;
  const auto* const name = std::ranges::find(rule_names, settings.text("rules"));
  if (name == rule_names.end()) settings.refuse("rules", "it must be strict, standard or research");
  return static_cast<Rules>(name - rule_names.begin());
}

}  // namespace

RunRequest::RunRequest(const Settings& settings)
    : rules(choose_rules(settings)),
      techniques(settings.interpret("techniques", "", Techniques::named, rules)),
      candidates{.formats = settings.interpret("format", "", Formats::select, "auto", rules),
                 .orderings = settings.interpret("ordering", "", Orderings::select, "auto", rules)},
      seconds(settings.number("rt").value_or(default_seconds)),
      screening(ScreeningRequest::read(settings)) {
  if (settings.find("memory") == nullptr) {
    settings.refuse_any({"gpus-per-node", "bandwidth", "host-bandwidth"},
                        "it describes other hardware, and needs --dry-run and --memory");
  }
}

Plan RunRequest::plan(const Job& job) const {
  ModuleCandidates fitting = candidates;
  const auto too_large = [&](const Choice<FormatModule>& other) {
    return !job.lack_of_room(forecast_footprint(job.box(), other)).empty();
  };
  fitting.formats.erase(
      std::remove_if(fitting.formats.begin() + 1, fitting.formats.end(), too_large),
      fitting.formats.end());
  return {.geometry = job.geometry(),
          .candidates = fitting,
          .techniques = techniques,
          .rules = rules,
          .seconds = seconds,
          .ranks = job.allocation().ranks,
          .threads = job.allocation().threads,
          .memory_bytes = job.allocation().memory_bytes,
          .known_reference = {},
          .build = this_build(),
          .origin = job.origin(),
          .ranks_per_node = job.allocation().ranks_per_node};
}

Forecast forecast_run(const RunRequest& request, const Job& job, const Plan& plan,
                      Forecaster& forecaster, double process_bytes, double start_seconds) {
  Forecast forecast{
      .timed_bytes = total_footprint(plan.geometry, plan.candidates.formats.front()).timed,
      .start_seconds = start_seconds,
      .duration = forecaster.forecast(plan, job.box(), job.allocation().slowdown)};
  if (request.screening) {
    forecast.stages = request.screening->stages(plan, job.allocation().ranks_per_device);
  }
  for (const Choice<FormatModule>& format : plan.candidates.formats) {
    const Footprint total = total_footprint(plan.geometry, format);
    forecast.peak_bytes =
        std::max(forecast.peak_bytes, device::has_own_memory()
                                          ? total.device_peak
                                          : total.host_peak + plan.ranks * process_bytes);
  }
  return forecast;
}

}  // namespace strata
