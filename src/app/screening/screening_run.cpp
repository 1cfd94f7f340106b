#include "app/screening/screening_run.hpp"

#include "app/build_info.hpp"
#include "app/console.hpp"
#include "app/system/files.hpp"
#include "benchmark/device_identity.hpp"
#include "benchmark/process_grid.hpp"
#include "strata/parallel/placement.hpp"

namespace strata {

ScreeningRun::ScreeningRun(const Communicator& world, const ScreeningRequest& request,
                           const Plan& plan, std::filesystem::path folder)
    : world_(world),
      host_(request.per_gpu ? ranks_of_device(world) : world.node()),
      coupled_plan_(plan),
      host_plan_(plan),
      folder_(std::move(folder)),
      results_{.request = request, .hosts = {}, .network = {}} {
  if (has_one_host()) return;
  host_plan_.ranks = host_.size();
  host_plan_.geometry.process_grid = default_process_grid(host_.size());
  // The cached result is for another grid, and the reference tests a GPU node's CPUs too.
  host_plan_.known_reference.reset();
}

bool ScreeningRun::run_apart() {
  if (has_one_host()) return true;
  say(world_, "Stage 1: each of {} {}s runs a problem of its own; this is rank 0's",
      world_.total(host_.is_root() ? 1 : 0), results_.request.unit());
  const HostRun own = run_on_host();
  record(own);
  if (!results_.request.coupled) return false;
  const bool any_failed = world_.any(own.sets == 0);
  say(world_, "\nStage 2{}",
      any_failed ? " is left out, because a run has failed" : ": all ranks run one problem");
  return !any_failed;
}

HostRun ScreeningRun::run_on_host() const {
  int waits = 0;
  const ConcurrentRuns others{.wait_for_all =
                                  [&] {
                                    world_.sleep_until_all_arrive();
                                    ++waits;
                                  },
                              .share_node = results_.request.per_gpu};
  HostRun run;
  std::exception_ptr failure;
  try {
    SharedMeasurements log;
    const auto progress = [&](const std::string& line) { say(world_, "{}", line); };
    run_benchmark(host_, host_plan_, progress, log, others);
    run = host_run(host_plan_, log.measured());
  } catch (const Error& error) {
    // One host's failure is a finding, and must not leave the others waiting.
    while (waits < ConcurrentRuns::waits) others.wait_for_all();
    failure = std::current_exception();
    run.problem = FixedText<160>(error.what());
    run.ranks = host_.size();
  }
  // An error that every host meets lies in the request.
  if (!world_.any(!failure)) world_.fail_together([&] { std::rethrow_exception(failure); });
  return run;
}

void ScreeningRun::record(HostRun own) {
  own.host = FixedText<64>(host_name());
  if (results_.request.per_gpu) own.gpu = FixedText<40>(gpu_uuid());
  // A build for another instruction set may round in another way.
  own.arithmetic ^= std::hash<std::string_view>()(build_info::flags);
  const std::vector<HostRun> runs = gather_runs(world_, host_.is_root(), own);
  world_.on_root([&] {
    results_.hosts = screen(runs, results_.request.rule);
    say(world_, "{}", hosts_summary(results_));
    std::string excluded;
    for (const std::string& name : results_.nodes_to_exclude()) excluded += name + '\n';
    write_file(folder_ / nodes_file, nodes_csv(results_));
    write_file(folder_ / exclude_file, excluded);
    say(world_, "Every {}'s figures: {}", results_.request.unit(),
        (folder_ / nodes_file).lexically_normal().string());
  });
}

void ScreeningRun::add_coupled(const Measurements& measured) {
  const HostRun coupled = host_run(coupled_plan_, measured);
  if (has_one_host()) {
    record(coupled);
  } else if (world_.is_root()) {
    results_.network.emplace(results_.hosts, coupled);
  }
}

Json ScreeningRun::json() const {
  return results_.hosts.empty() ? Json::object() : screening_json(results_);
}

Json ScreeningRun::uncoupled_json() const {
  if (!world_.is_root()) return Json::object();
  const auto is_valid = [](const ScreenedHost& host) { return host.run.valid(); };
  return {{"process_grid", host_plan_.geometry.process_grid},
          {"equations", host_plan_.geometry.equations()},
          {"valid", std::ranges::all_of(results_.hosts, is_valid)},
          {"partial", false},
          {"submittable", false},
          {"reasons", Json::array({"The hosts ran only problems of their own."})},
          {"gflops", results_.median_of(&HostRun::gflops)},
          {"stream_gbs", results_.median_of(&HostRun::stream_gbs)}};
}

bool ScreeningRun::conclude() const {
  const Count outliers = results_.outlier_count();
  if (world_.is_root()) {
    // Slurm takes a list with a slash in it for the name of a file.
    say(world_, "{}", screening_verdict(results_, folder_ / exclude_file));
  }
  if (outliers > 0) {
    complain(world_, fmt::format("screening found {} outlier(s) among {} {}(s)", outliers,
                                 results_.hosts.size(), results_.request.unit()));
  }
  return !world_.any(outliers > 0);
}

}  // namespace strata
