#include "app/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>

#include "app/build_info.hpp"
#include "app/console.hpp"
#include "app/files.hpp"
#include "benchmark/footprint.hpp"
#include "benchmark/sizing.hpp"
#include "benchmark/submission.hpp"

namespace strata {
namespace {

std::optional<int> requested_threads(const Settings& settings) {
  constexpr Index most = 4096;
  const std::optional<Index> threads = settings.whole("threads");
  if (threads && (*threads < 1 || *threads > most)) {
    settings.refuse("threads", fmt::format("it must be from 1 to {}", most));
  }
  return threads;
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return std::data(system.nodename);
}

}  // namespace

Job::Job(const Communicator& world, const Settings& settings, const Triple& default_box,
         const FormatModule& format)
    : world_(world),
      settings_(&settings),
      placement_(world, requested_threads(settings)),
      memory_bytes_(total_memory(world, placement_)),
      geometry_(choose_geometry(settings, world.size(), box_sources(default_box, format))) {}

BoxSources Job::box_sources(const Triple& default_box, const FormatModule& format) {
  const double per_rank = memory_bytes_ / world_.size();
  const auto best_box = [this, per_rank, &format] {
    // Every rank must come to the same box.
    const Processor processor{
        .cache_bytes = world_.min(device::is_gpu() ? 0 : placement_.cache_per_core()),
        .threads = static_cast<int>(world_.max(device::task_count()))};
    const std::vector<ShapeCost> ranked =
        rank_shapes(least_memory_share * per_rank, format, processor);
    sizing_ = explain(ranked, processor);
    return ranked.front().box;
  };
  return {.fallback = default_box,
          .side_for_share_of_memory =
              [per_rank, &format](double share) { return side_filling(share * per_rank, format); },
          .best_official_box = best_box};
}

void Job::announce() const {
  for (const std::string& warning : placement_.warnings()) complain(world_, "warning: " + warning);
  say(world_, "Strata HPCG {} on {} ({})", build_info::version, device::name(), device::backend());
  say(world_, "  ranks       {} as {}, with {} thread(s) each; rank 0 is {}", world_.size(),
      fmt::join(geometry_.process_grid, " x "), placement_.threads(), placement_.binding());
  say(world_, "  problem     {} per rank{}, {} equations", fmt::join(geometry_.box, " x "),
      geometry_.lower_layers == 0 ? ""
                                  : fmt::format(" (depth {} in the first {} layer(s))",
                                                geometry_.lower_depth, geometry_.lower_layers),
      geometry_.equations());
  for (const std::string& line : sizing_) say(world_, "              {}", line);
}

Json Job::provenance() const {
  Json options = Json::object();
  for (const auto& [name, value] : settings_->values()) options[std::string(name)] = value.text;
  return {{"version", build_info::version},
          {"compiler", build_info::compiler},
          {"flags", build_info::flags},
          {"kokkos", device::backend()},
          {"mpi", Communicator::library()},
          {"host", host_name()},
          {"device", device::name()},
          {"ranks", world_.size()},
          {"threads", placement_.threads()},
          {"binding", placement_.binding()},
          {"warnings", placement_.warnings()},
          {"options", options},
          {"box", geometry_.box},
          {"process_grid", geometry_.process_grid},
          {"equations", geometry_.equations()}};
}

void require_json_writable(const Communicator& world, const Settings& settings) {
  if (settings.find("json") == nullptr) return;
  world.on_root([&] { require_writable_file(settings.text("json")); });
}

void write_json(const Communicator& world, const Settings& settings, const Json& results) {
  if (settings.find("json") == nullptr) return;
  Json document{{"schema", 1}, {"command", settings.command}};
  document.update(results);
  // A path among the options need not be UTF-8.
  const std::string text = document.dump(2, ' ', false, Json::error_handler_t::replace);
  world.on_root([&] { write_file(settings.text("json"), text + '\n'); });
}

}  // namespace strata
