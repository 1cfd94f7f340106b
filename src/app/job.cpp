#include "app/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "app/console.hpp"
#include "app/settings/planned_hardware.hpp"
#include "benchmark/sizing.hpp"
#include "benchmark/submission.hpp"

namespace strata {

Allocation::Allocation(const Machine& machine, const Settings& settings)
    : ranks(requested_ranks(settings).value_or(machine.world().size())),
      ranks_per_node(static_cast<int>(machine.world().max(machine.world().node().size()))),
      threads(machine.placement().threads()),
      ranks_per_device(machine.placement().ranks_sharing_device()) {
  const Communicator& world = machine.world();
  const int devices = std::max(1, device::gpu_count());
  // Each partition of a GPU that shares the host's memory may report all that they have together.
  const double device_bytes =
      std::min(device::memory().total_bytes,
               device::has_own_memory() ? HUGE_VAL : host_memory().total_bytes / devices);
  const std::optional<int> wanted_threads = requested_threads(settings);
  const std::optional<int> wanted_per_node = requested_ranks_per_node(settings);
  running = ranks == world.size() && wanted_threads.value_or(threads) == threads &&
            wanted_per_node.value_or(ranks_per_node) == ranks_per_node &&
            settings.find("nodes") == nullptr;
  if (running) {
    memory_bytes = world.sum(device_bytes / ranks_per_device);
    return;
  }
  const double cores = std::round(world.min(world.node().sum(machine.placement().cores())));
  const int ranks_filling_node =
      device::is_gpu() ? devices
                       : std::max(1, static_cast<int>(cores) / wanted_threads.value_or(1));
  ranks_per_node = wanted_per_node.value_or(world.size() > 1 ? ranks_per_node : ranks_filling_node);
  ranks = ranks_on_nodes(settings, ranks_per_node).value_or(ranks);
  ranks_per_node = std::min(ranks, ranks_per_node);
  ranks_per_device = divide_up(ranks_per_node, devices);
  const double own_cores = std::min<double>(threads, machine.placement().cores());
  threads = wanted_threads.value_or(std::max(1, static_cast<int>(cores) / ranks_per_node));
  if (static_cast<double>(ranks_per_node) * threads > cores) {
    warning = fmt::format(
        "{} rank(s) of {} thread(s) would share the {:.0f} cores of a node like this one, which "
        "slows them all",
        ranks_per_node, threads, cores);
  }
  slowdown = device::is_gpu() ? static_cast<double>(ranks_per_device) /
                                    machine.placement().ranks_sharing_device()
                              : own_cores / std::min<double>(threads, cores / ranks_per_node);
  memory_bytes = world.min(device_bytes) * divide_up(ranks, ranks_per_node) *
                 std::min(devices, ranks_per_node);
}

Job::Job(const Machine& machine, const Settings& settings, const Triple& default_box,
         const Choice<FormatModule>& format)
    : machine_(&machine),
      allocation_(machine, settings),
      geometry_(choose_geometry(settings, allocation_.ranks, box_sources(default_box, format))) {
  // Uneven layers have depths of their own, so other shapes would not fill the same memory.
  if (geometry_.lower_layers > 0) candidate_shapes_.clear();
}

BoxSources Job::box_sources(const Triple& default_box, const Choice<FormatModule>& format) {
  const double per_rank = allocation_.memory_bytes / allocation_.ranks;
  // Every rank must come to the same box, even if their processors or formats differ.
  const auto agreed_side = [this](Index side) {
    return static_cast<Index>(machine_->world().max(side));
  };
  const auto first_shape = [=, this, &format] {
    candidate_shapes_ = official_shapes(least_memory_share * per_rank, format);
    for (Triple& shape : candidate_shapes_) {
      std::ranges::transform(shape, shape.begin(), agreed_side);
    }
    return candidate_shapes_.front();
  };
  return {.fallback = default_box,
          .side_for_share_of_memory =
              [=, &format](double share) {
                return agreed_side(side_filling(share * per_rank, format));
              },
          .official_box = first_shape};
}

void Job::choose_shape(const Modules& modules, const Techniques& techniques) {
  if (candidate_shapes_.empty()) return;
  const Communicator& world = machine_->world();
  std::vector<Triple> shapes = std::exchange(candidate_shapes_, {});
  const auto too_large = [&](const Triple& shape) {
    return !lack_of_room(forecast_footprint(shape, modules.format)).empty();
  };
  shapes.erase(std::remove_if(shapes.begin() + 1, shapes.end(), too_large), shapes.end());
  say(world, "Trials of shapes for --size auto");
  const device::Region region("trials of shapes");
  const auto gflops_of = [&](const Triple& shape) {
    return trial_gflops(world, {.geometry = {.process_grid = geometry_.process_grid, .box = shape},
                                .modules = modules,
                                .techniques = techniques});
  };
  geometry_.box =
      fastest_shape(shapes, gflops_of, [&](const std::string& line) { say(world, "{}", line); });
}

Triple Job::box() const {
  if (allocation_.running) return geometry_.box_of(machine_->world().rank());
  return geometry_.largest_box();
}

std::string Job::lack_of_room(const Footprint& footprint) const {
  const Communicator& world = machine_->world();
  const auto planned = [&](int ranks) {
    return allocation_.running ? std::nullopt : std::optional(ranks);
  };
  std::optional<Shortage> shortage =
      find_shortage(world, Memory::host, footprint.host_peak, planned(allocation_.ranks_per_node));
  // CPU ranks take part too, as the job may also have GPU ranks.
  const std::optional<Shortage> on_gpu =
      find_shortage(world, Memory::device, device::is_gpu() ? footprint.device_peak : 0,
                    planned(allocation_.ranks_per_device));
  if (!shortage) shortage = on_gpu;
  if (!shortage) return world.first_text("");
  const auto side =
      static_cast<Index>(std::cbrt(shortage->share * static_cast<double>(volume(box()))));
  return world.first_text(fmt::format(
      "at its peak on {}, this size needs {}; choose a smaller one, such as --size {}", host_name(),
      shortage->text, std::max(smallest_side, side - side % side_multiple)));
}

void Job::require_room(const Footprint& footprint) const {
  const std::string shortage = lack_of_room(footprint);
  if (!shortage.empty()) throw ResourceError("{}", shortage);
}

void Job::announce() const {
  const Communicator& world = machine_->world();
  const std::string grid = fmt::format(" as {}", fmt::join(geometry_.process_grid, " x "));
  if (allocation_.warning) complain(world, "warning: " + *allocation_.warning);
  machine_->announce(allocation_.running ? grid : "");
  if (!allocation_.running) {
    say(world, "  planned     {} rank(s){}, with {} thread(s) each and {} on a node like this one",
        allocation_.ranks, grid, allocation_.threads, allocation_.ranks_per_node);
  }
  say_problem(world, geometry_);
  if (candidate_shapes_.empty()) return;
  say(world, "              a run times these shapes and takes the fastest:");
  for (const Triple& shape : candidate_shapes_) {
    say(world, "                {}", fmt::join(shape, " x "));
  }
}

Json Job::provenance() const {
  Json json = machine_->provenance();
  json.update(Json{{"ranks", allocation_.ranks},
                   {"threads", allocation_.threads},
                   {"ranks_per_node", allocation_.ranks_per_node}});
  json.update(geometry_json(geometry_));
  if (allocation_.warning) json["warnings"].push_back(*allocation_.warning);
  return json;
}

void say_problem(const Communicator& world, const Geometry& geometry) {
  say(world, "  problem     {} per rank{}, {} equations", fmt::join(geometry.box, " x "),
      geometry.lower_layers == 0 ? ""
                                 : fmt::format(" (depth {} in the first {} layer(s))",
                                               geometry.lower_depth, geometry.lower_layers),
      geometry.equations());
}

Json geometry_json(const Geometry& geometry) {
  return {{"box", geometry.box},
          {"process_grid", geometry.process_grid},
          {"equations", geometry.equations()}};
}

}  // namespace strata
