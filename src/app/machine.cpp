#include "app/machine.hpp"

#include <fmt/format.h>

#include "app/build_info.hpp"
#include "app/console.hpp"
#include "app/output/json.hpp"
#include "app/output/outputs.hpp"

namespace strata {
namespace {

/// A dry run for other ranks probes with every core.
std::optional<int> threads_to_start(const Communicator& world, const Settings& settings) {
  const std::optional<int> threads = requested_threads(settings);
  const bool other_ranks = requested_ranks(settings).value_or(world.size()) != world.size() ||
                           settings.find("nodes") != nullptr;
  return other_ranks ? std::nullopt : threads;
}

}  // namespace

std::optional<int> requested_threads(const Settings& settings) {
  return settings.count("threads", 4096);
}

std::optional<int> requested_ranks(const Settings& settings) {
  return settings.count("ranks", most_ranks);
}

Build this_build() {
  return {.version = build_info::version,
          .commit = build_info::commit(),
          .compiler = build_info::compiler,
          .mpi = Communicator::library(),
          .processor = device::name()};
}

Json origin_json(const Origin& origin) {
  return {{"started", origin.started},
          {"hosts", origin.hosts},
          {"job_id", origin.job_id.empty() ? Json() : Json(origin.job_id)},
          {"version", build_info::version},
          {"commit", build_info::commit()}};
}

Machine::Machine(const Communicator& world, const Settings& settings)
    : world_(world),
      settings_(&settings),
      origin_(origin_of(world)),
      placement_(world, threads_to_start(world, settings),
                 settings.interpret("gpu-mpi", "auto", gpu_mpi_named)) {}

void Machine::announce(std::string_view arrangement) const {
  for (const std::string& warning : placement_.warnings()) complain(world_, "warning: " + warning);
  say(world_, "Strata HPCG {} on {} ({})", build_info::version, device::name(), device::backend());
  say(world_, "  ranks       {}{}, with {} thread(s) each; rank 0 is {}", world_.size(),
      arrangement, placement_.threads(), placement_.binding());
  const MessagePath& messages = placement_.messages();
  if (messages.name().empty() || world_.size() == 1) return;
  const bool has_reason = !MessagePath::is_direct() && !messages.obstacle().empty();
  say(world_, "  GPU MPI     {}{}", messages.name(),
      has_reason ? ", because " + messages.obstacle() : "");
}

Json Machine::provenance() const {
  const std::string gpu_mpi(placement_.messages().name());
  Json json = origin_json(origin_);
  json.update(Json{{"compiler", build_info::compiler},
                   {"flags", build_info::flags},
                   {"kokkos", device::backend()},
                   {"mpi", Communicator::library()},
                   {"host", host_name()},
                   {"device", device::name()},
                   {"ranks", world_.size()},
                   {"threads", placement_.threads()},
                   {"binding", placement_.binding()},
                   {"gpu_mpi", gpu_mpi.empty() ? Json() : Json(gpu_mpi)},
                   {"warnings", placement_.warnings()},
                   {"options", options_json(*settings_)}});
  return json;
}

}  // namespace strata
