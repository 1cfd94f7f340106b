#include "app/output/run_output.hpp"

#include <fmt/ranges.h>

#include "app/console.hpp"
#include "app/output/outputs.hpp"
#include "benchmark/iso_time.hpp"
#include "benchmark/rating.hpp"
#include "benchmark/submission.hpp"

namespace strata {
namespace {

template <class Module>
std::string planned(const std::vector<Choice<Module>>& candidates) {
  return candidates.size() > 1 ? "auto" : candidates.front().text();
}

void say_obstacles(const Communicator& world, const std::vector<std::string>& reasons) {
  say(world, "{}", reasons.empty() ? "Fit for submission." : "Not for submission:");
  for (const std::string& reason : reasons) say(world, "  {}", reason);
}

/// Prints how the speed varied among the sets and among the ranks, if there are several.
void say_spread(const Communicator& world, const TimedSets& sets, const Rating& rating) {
  if (sets.count() > 1) {
    const auto [least, most] = std::ranges::minmax(rating.set_gflops);
    say(world, "  sets ran at {:.2f} to {:.2f} GFLOP/s; the last tenth at {:.0f}% of the first\n",
        least, most, 100 * rating.last_over_first());
  }
  if (sets.ranks.size() < 2) return;
  const double median = median_compute_seconds(sets.ranks);
  say(world, "  {:<14}{:>12}{:>10}{:>13}  host", "slowest ranks", "compute (s)", "wait (s)",
      "over median");
  for (const RankTimes& times : slowest(sets.ranks)) {
    say(world, "  {:<14}{:>12.3f}{:>10.3f}{:>+12.1f}%  {}", times.rank, times.compute_seconds,
        times.wait_seconds, 100 * (times.compute_seconds / median - 1), times.host());
  }
  say(world, "");
}

void say_levels(const Communicator& world, const std::vector<LevelCosts>& levels) {
  std::string line = "  MG level";
  for (const LevelStep& step : level_steps) line += fmt::format("{:>12} s{:>7}", step.name, "GB/s");
  say(world, "{}", line);
  for (int depth = 0; const LevelCosts& level : levels) {
    line = fmt::format("  {:<8}", depth++);
    for (const LevelStep& step : level_steps) {
      const Cost& cost = level.*step.cost;
      line += cost.bytes > 0 ? fmt::format("{:>14.3f}{:>7.1f}", cost.seconds, cost.gbs())
                             : fmt::format("{:>14}{:>7}", "-", "-");
    }
    say(world, "{}", line);
  }
  say(world, "");
}

void say_energy(const Communicator& world, const TimedSets& sets, const Rating& rating) {
  say(world, "  timed sets  from {} to {}", iso_time(sets.start_time), iso_time(sets.end_time));
  const std::optional<double> joules = sets.energy.joules();
  if (!joules || !rating.watts) {
    say(world, "  energy      not measured, as no counter can be read on every node\n");
    return;
  }
  std::vector<std::string> parts;
  parts.reserve(sets.energy.domains.size());
  for (const DomainEnergy& part : sets.energy.domains) {
    parts.push_back(fmt::format("{} {:.1f} J", part.name(), part.joules));
  }
  say(world, "  energy      {:.1f} J at {:.1f} W, {}; measured: {}\n", *joules, *rating.watts,
      rating.gflops_per_watt ? fmt::format("{:.3g} GFLOP/s per watt", *rating.gflops_per_watt)
                             : "without the processors that did the work",
      fmt::join(parts, ", "));
}

Json energy_json(const TimedSets& sets, const Rating& rating) {
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json parts = Json::object();
  for (const DomainEnergy& part : sets.energy.domains) {
    parts[std::string(part.name())] = part.joules;
  }
  return {{"timed_start", iso_time(sets.start_time)},
          {"timed_end", iso_time(sets.end_time)},
          {"joules", or_null(sets.energy.joules())},
          {"watts", or_null(rating.watts)},
          {"gflops_per_watt", or_null(rating.gflops_per_watt)},
          {"joules_by_part", parts}};
}

Json cost_json(const Cost& cost) {
  return {{"seconds", cost.seconds}, {"bytes", cost.bytes}, {"gbs", cost.gbs()}};
}

Json levels_json(const Measurements& measured) {
  Json list = Json::array();
  for (std::size_t depth = 0; const LevelCosts& level : measured.sets.levels) {
    Json entry{{"level", depth},
               {"equations", measured.levels.at(depth).equations},
               {"nonzeros", measured.levels.at(depth).nonzeros},
               {"colors", measured.levels.at(depth).colors},
               {"padding", measured.levels.at(depth).padding}};
    Cost whole;
    for (const LevelStep& step : level_steps) whole += level.*step.cost;
    entry.update(cost_json(whole));
    for (const LevelStep& step : level_steps) entry[step.name] = cost_json(level.*step.cost);
    list.push_back(std::move(entry));
    ++depth;
  }
  return list;
}

Json rank_groups_json(const std::vector<RankGroup>& groups) {
  Json list = Json::array();
  for (const RankGroup& group : groups) {
    list.push_back({{"ranks", group.ranks},
                    {"format", group.format},
                    {"ordering", group.ordering},
                    {"techniques", group.techniques},
                    {"device", group.processor},
                    {"compiler", group.compiler},
                    {"commit", group.commit}});
  }
  return list;
}

Json rank_json(const std::vector<RankTimes>& ranks) {
  Json list = Json::array();
  for (const RankTimes& times : ranks) {
    list.push_back({{"rank", times.rank},
                    {"host", times.host()},
                    {"compute_seconds", times.compute_seconds},
                    {"wait_seconds", times.wait_seconds},
                    {"messages", times.messages},
                    {"message_bytes", times.message_bytes},
                    {"reductions", times.reductions}});
  }
  return list;
}

}  // namespace

void say_plan(const Communicator& world, const Plan& plan, const Forecast& forecast) {
  say(world, "  modules     {} format, {} ordering", planned(plan.candidates.formats),
      planned(plan.candidates.orderings));
  say(world, "  rules       {}; techniques: {}", name_of(plan.rules), plan.techniques.listed());
  const auto [unit, bytes] =
      forecast.timed_bytes < 1e13 ? std::pair("GB", 1e9) : std::pair("TB", 1e12);
  say(world,
      "  memory      {1:.3f} {0} in the timed loop ({2:.1f}% of {3:.0f} {0}), {4:.3f} {0} at the "
      "peak",
      unit, forecast.timed_bytes / bytes, 100 * forecast.timed_bytes / plan.memory_bytes,
      plan.memory_bytes / bytes, forecast.peak_bytes / bytes);
  say(world, "  timed sets  {}",
      plan.seconds == 0 ? "one (QuickPath)" : fmt::format("{:g} s", plan.seconds));
  if (forecast.stages > 1) say(world, "  screening   each host alone, and then all together");
  if (forecast.seconds() > 0) {
    say(world, "  forecast    {} of wall time in all, with {} for the reference",
        spoken_time(forecast.seconds()),
        spoken_time(forecast.stages * forecast.duration.reference));
  }
  say(world, "");
}

void conclude_dry_run(const Communicator& world, const Settings& settings, const Plan& plan,
                      const Forecast& forecast, Json json) {
  const std::vector<std::string> reasons = obstacles(plan, forecast.timed_bytes, plan.seconds);
  say_obstacles(world, reasons);
  json.update(Json{{"submittable", reasons.empty()}, {"reasons", reasons}});
  write_json(world, settings, json);
}

void say_results(const Communicator& world, const Plan& plan, const Measurements& measured) {
  const Rating rating(measured);
  say(world, "\n  {:<8}{:>10}{:>10}{:>10}{:>10}", "kernel", "seconds", "GFLOP/s", "GB", "GB/s");
  for (const Rating::Kernel& kernel : rating.kernels) {
    say(world, "  {:<8}{:>10.3f}{:>10.2f}{:>10.2f}{:>10.1f}", kernel.name, kernel.cost.seconds,
        kernel.flops / kernel.cost.seconds / 1e9, kernel.cost.bytes / 1e9, kernel.cost.gbs());
  }
  const double seconds = measured.sets.seconds;
  say(world,
      "  {:<8}{:>10.3f}{:>10.2f}{:>10.2f}{:>10.1f}  ({:.0f}% of the STREAM triad, {:.1f} GB/s)\n",
      "all", seconds, rating.work.flops() / seconds / 1e9, rating.achieved_gbs * seconds,
      rating.achieved_gbs, 100 * rating.achieved_gbs / measured.stream_gbs, measured.stream_gbs);
  say_levels(world, measured.sets.levels);
  say_spread(world, measured.sets, rating);
  say_energy(world, measured.sets, rating);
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

Json plan_json(const Plan& plan, const Forecast& forecast) {
  Json json = geometry_json(plan.geometry);
  json.update(
      Json{{"rules", name_of(plan.rules)},
           {"format", planned(plan.candidates.formats)},
           {"ordering", planned(plan.candidates.orderings)},
           {"techniques", plan.techniques.names()},
           {"requested_seconds", plan.seconds},
           {"memory_bytes", plan.memory_bytes},
           {"forecast_bytes", forecast.timed_bytes},
           {"forecast_peak_bytes", forecast.peak_bytes},
           {"forecast_seconds", forecast.seconds() > 0 ? Json(forecast.seconds()) : Json()}});
  return json;
}

Json results_json(const Plan& plan, const Measurements& measured) {
  const std::vector<std::string> reasons = obstacles(plan, measured);
  Json json{{"format", measured.modules.format.text()},
            {"ordering", measured.modules.ordering.text()},
            {"rank_modules", rank_groups_json(measured.rank_groups)},
            {"valid", measured.valid()},
            {"partial", !measured.unfinished.empty()},
            {"submittable", reasons.empty()},
            {"reasons", reasons},
            {"sets", measured.sets.count()},
            {"reference_cached", plan.known_reference.has_value()},
            {"reference_residuals", measured.reference.residuals}};
  if (measured.sets.count() == 0) return json;

  const Rating rating(measured);
  if (measured.unfinished.empty()) {
    json["gflops"] = rating.gflops;
    json["stream_gbs"] = measured.stream_gbs;
    json["true_residual"] = measured.proof.true_residual;
  }
  json["drift"] = measured.sets.count() > 1 ? Json(rating.last_over_first() - 1) : Json();
  if (!measured.sets.ranks.empty()) {
    json["median_compute_seconds"] = median_compute_seconds(measured.sets.ranks);
  }
  Json kernels;
  for (const Rating::Kernel& kernel : rating.kernels) {
    Json& entry = kernels[std::string(kernel.name)] = cost_json(kernel.cost);
    entry["flops"] = kernel.flops;
  }
  json.update(Json{{"iterations", measured.calibration.iterations},
                   {"seconds", measured.sets.seconds},
                   {"setup_seconds", measured.setup_seconds},
                   {"optimization_seconds", measured.optimization_seconds},
                   {"nonzeros", measured.levels.front().nonzeros},
                   {"flops_per_set", model_work(measured.levels, 1, reference_iterations).flops()},
                   {"bytes", measured.bytes()},
                   {"achieved_gbs", rating.achieved_gbs},
                   {"kernels", kernels},
                   {"levels", levels_json(measured)},
                   {"residual", measured.sets.residuals.back()},
                   {"residuals", measured.calibration.residuals},
                   {"set_gflops", rating.set_gflops},
                   {"slowest_ranks", rank_json(slowest(measured.sets.ranks))},
                   {"rank_times", rank_json(measured.sets.ranks)}});
  json.update(energy_json(measured.sets, rating));
  return json;
}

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

}  // namespace strata
