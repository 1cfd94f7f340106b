#include "app/sweep/sweep.hpp"

#include <algorithm>

#include "app/build_info.hpp"
#include "app/machine.hpp"
#include "app/settings/sources.hpp"
#include "app/sweep/flag_axes.hpp"
#include "app/sweep/node_filling.hpp"

namespace strata {
namespace {

/// A flag fixes its own axis, or gives it a list, and removes an axis that it would override. The
/// lists leave the `flags`.
void apply_flags(Settings& flags, std::vector<Axis>& axes) {
  std::erase_if(axes, [&](const Axis& axis) {
    return axis.name != case_axis && flags.decides(axis.name) && flags.find(axis.name) == nullptr;
  });
  for (Axis& listed : take_axes(flags)) {
    const auto same = std::ranges::find(axes, listed.name, &Axis::name);
    (same == axes.end() ? axes.emplace_back() : *same) = std::move(listed);
  }
  for (Axis& axis : axes) {
    if (flags.find(axis.name) != nullptr) {
      axis.steps = {{.label = flags.text(axis.name), .settings = {}}};
    }
  }
}

Settings setting(std::string_view name, int value) {
  Settings settings;
  settings.set(find_option(name), std::to_string(value), fmt::format("the sweep's {}", name));
  return settings;
}

/// Replaces `ranks: auto` by the numbers that fill the node. It returns the node's cores, or 0 if
/// there was nothing to replace. All ranks must call this.
int expand_filling_ranks(const Communicator& world, std::vector<Axis>& axes) {
  for (Axis& axis : axes) {
    const auto is_auto = [&](const Axis::Step& step) { return fills_node(axis.name, step.label); };
    if (std::ranges::none_of(axis.steps, is_auto)) continue;
    if (axis.steps.size() > 1) throw InputError("ranks lists auto beside numbers; keep one kind");
    int gpus = 0;
    world.fail_together([&] { gpus = device::gpu_count(); });
    const auto cores = static_cast<int>(world.min(CorePool(world).cores()));
    // A sweep that a launcher has started cannot start further ranks.
    const auto running = static_cast<int>(world.min(world.node().size()));
    const int most = build_info::has_mpi && !is_under_launcher(world) ? most_ranks : running;
    axis.steps.clear();
    for (const int ranks : filling_rank_counts(cores, static_cast<int>(world.min(gpus)))) {
      if (ranks > most && !axis.steps.empty()) break;
      axis.steps.push_back({.label = std::to_string(ranks), .settings = setting("ranks", ranks)});
    }
    return cores;
  }
  return 0;
}

Count count_points(const std::vector<Axis>& axes) {
  Count product = 1;
  for (const Axis& axis : axes) {
    product *= std::ssize(axis.steps);
    if (product > most_points) {
      throw InputError("the axes make {} points or more, and the limit is {}; split the sweep",
                       product, most_points);
    }
  }
  return product;
}

/// Returns each axis's step for the point with this number. The last axis runs fastest.
std::vector<const Axis::Step*> steps_of(Count number, const std::vector<Axis>& axes) {
  std::vector<const Axis::Step*> steps(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    const Count length = std::ssize(axes[axis].steps);
    steps[axis] = &axes[axis].steps[number % length];
    number /= length;
  }
  return steps;
}

bool is_excluded(const Study& study, const std::vector<const Axis::Step*>& steps) {
  return std::ranges::any_of(study.exclusions, [&](const Exclusion& exclusion) {
    return std::ranges::all_of(exclusion, [&](const auto& condition) {
      const auto axis = std::ranges::find(study.axes, condition.first, &Axis::name);
      return axis != study.axes.end() &&
             condition.second.contains(steps[axis - study.axes.begin()]->label);
    });
  });
}

/// An option that `to` already has keeps its value, because it came from a stronger source.
void move_sweep_wide_options(Settings& from, Settings& to) {
  Settings taken = from;
  for (const Option& option : all_options()) {
    (is_sweep_wide(option.name) ? from : taken).erase(option.name);
  }
  to.fall_back_on(taken);
}

/// Every point holds a copy of each of its values, so long ones could exhaust memory.
void require_short_values(const Settings& settings) {
  constexpr std::size_t longest = 4096;
  for (const auto& [name, value] : settings.values()) {
    if (value.text.size() > longest) {
      throw InputError("{} is over {} characters long", value.origin, longest);
    }
  }
}

}  // namespace

std::string ParameterSweep::name_of(const Point& point) const {
  std::string name;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    name += fmt::format("{}{}={}", axis == 0 ? "" : " ", axes[axis], point.labels[axis]);
  }
  return name.empty() ? title : name;
}

ParameterSweep read_sweep(const Communicator& world, const Settings& flags) {
  const std::filesystem::path path = flags.text("setup");
  if (path.empty()) throw InputError("sweep needs a setup file: xhpcg sweep SETUP.yaml");
  Study study = parse_study(read_for_all(world, path), path);
  ParameterSweep sweep;
  sweep.command = &command_or_default(study.base);
  if (sweep.command->workload == nullptr) {
    throw InputError("{}: the command is '{}', but a sweep's points take run, verify or solve",
                     path.string(), sweep.command->name);
  }
  Settings common = flags;
  common.command = sweep.command;
  move_sweep_wide_options(common, sweep.settings);
  move_sweep_wide_options(study.base, sweep.settings);
  sweep.settings.command = flags.command;
  sweep.title = sweep.settings.text("title", path.stem().string());
  sweep.repeats = sweep.settings.count("repeats", most_runs).value_or(1);

  apply_flags(common, study.axes);
  const int cores = expand_filling_ranks(world, study.axes);
  sweep.divides_node = cores > 0;
  Settings shared = common;
  shared.fall_back_on(study.base);
  const Settings hpcg_dat = read_hpcg_dat(world, shared);
  for (const Axis& axis : study.axes) sweep.axes.push_back(axis.name);
  const Count product = count_points(study.axes);
  for (Count number = 0; number < product; ++number) {
    const std::vector<const Axis::Step*> steps = steps_of(number, study.axes);
    if (is_excluded(study, steps)) continue;
    Point& point = sweep.points.emplace_back();
    Settings from_file = study.base;
    point.settings = common;
    for (std::size_t axis = 0; axis < steps.size(); ++axis) {
      point.labels.push_back(steps[axis]->label);
      const bool is_flag = flags.find(sweep.axes[axis]) != nullptr;
      (is_flag ? point.settings : from_file).overlay(steps[axis]->settings);
    }
    point.settings.fall_back_on(from_file);
    require_applicable(point.settings);
    require_short_values(point.settings);
    point.settings.fall_back_on(point.settings.text("hpcg-dat") == shared.text("hpcg-dat")
                                    ? hpcg_dat
                                    : read_hpcg_dat(world, point.settings));
    point.ranks = requested_ranks(point.settings);
    if (sweep.divides_node) {
      point.settings.fall_back_on(setting("threads", std::max(1, cores / point.ranks.value_or(1))));
    }
  }
  if (sweep.points.empty()) {
    throw InputError("{}: the exclusions leave no point to run", path.string());
  }
  if (sweep.runs() > most_runs) {
    sweep.settings.refuse(
        "repeats", fmt::format("that makes {} runs, and the limit is {}", sweep.runs(), most_runs));
  }
  return sweep;
}

}  // namespace strata
