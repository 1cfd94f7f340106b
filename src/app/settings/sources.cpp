#include "app/settings/sources.hpp"

#include "app/commands.hpp"
#include "app/machine.hpp"
#include "app/system/files.hpp"
#include "app/system/process.hpp"

namespace strata {
namespace {

/// Under `mpirun a : b`, ranks that disagreed on the problem would wait for each other forever.
void require_agreement(const Communicator& world, const Settings& flags) {
  const Command& command = command_or_default(flags);
  std::string own(command.name);
  // HPCG 3.1 wants each layer's own depth as its nz. Here zl and zu alone decide.
  const bool layered = flags.whole("pz").value_or(0) > 0 && flags.find("nx") != nullptr &&
                       flags.find("ny") != nullptr;
  for (const auto& [name, value] : flags.values()) {
    const bool may_differ = name == "threads" || (name == "nz" && layered) ||
                            (command.modules_may_differ && value.text != "auto" &&
                             (name == "format" || name == "ordering"));
    if (!may_differ) own += fmt::format(" --{}={}", name, value.text);
  }
  const std::string on_root = world.broadcast(own);
  world.fail_together([&] {
    if (own == on_root) return;
    throw InputError(
        "rank {} has '{}' where rank 0 has '{}'; ranks may differ only in --threads, and in a "
        "run's --format and --ordering",
        world.rank(), own, on_root);
  });
}

void require_running_ranks(const Communicator& world, const Settings& settings) {
  if (settings.flag("dry-run")) return;
  if (requested_ranks(settings).value_or(world.size()) != world.size()) {
    settings.refuse(
        "ranks",
        fmt::format(
            "{} rank(s) are running; start that many with the mpirun of {}, or add --dry-run",
            world.size(), Communicator::library()));
  }
  if (settings.find("ranks") == nullptr && settings.command->takes("ranks")) {
    require_matching_launcher(world);
  }
  settings.refuse_any({"ranks-per-node", "nodes", "memory"},
                      "it is for a plan, and the launcher places a run's ranks; add --dry-run");
}

}  // namespace

std::string read_for_all(const Communicator& world, const std::filesystem::path& path) {
  std::string text;
  world.on_root([&] { text = read_input(path); });
  return world.broadcast(std::move(text));
}

Settings read_hpcg_dat(const Communicator& world, const Settings& settings) {
  const std::string path = settings.text("hpcg-dat", "hpcg.dat");
  if (!settings.command->takes("hpcg-dat") ||
      (settings.find("hpcg-dat") == nullptr &&
       !world.any(world.is_root() && std::filesystem::exists(path)))) {
    return {};
  }
  return parse_hpcg_dat(read_for_all(world, path), path);
}

void require_applicable(const Settings& settings) {
  for (const auto& [name, value] : settings.values()) {
    if (!settings.command->takes(name)) {
      throw InputError("{} is not an option of 'xhpcg {}'", value.origin, settings.command->name);
    }
  }
}

void require_matching_launcher(const Communicator& world) {
  const std::optional<Launch> launch = multi_process_launch();
  if (world.size() > 1 || !launch) return;
  throw InputError(
      "the launcher started {} processes ({}), but they have not joined in one job. Use the mpirun "
      "of {}, or srun --mpi=pmix. To run each alone, add --ranks 1",
      launch->processes, launch->variable, Communicator::library());
}

Settings gather_settings(const Communicator& world, std::vector<std::string> arguments) {
  Settings settings;
  world.fail_together([&] { settings = parse_command_line(std::move(arguments)); });
  require_agreement(world, settings);
  if (!command_or_default(settings).merges_files) return settings;

  if (const std::string path = settings.text("setup"); !path.empty()) {
    const Settings setup = parse_setup(read_for_all(world, path), path);
    if (settings.command == nullptr) settings.command = setup.command;
    if (setup.command != nullptr && setup.command != settings.command) {
      throw InputError("{} is a setup for '{}', not for '{}'", path, setup.command->name,
                       settings.command->name);
    }
    settings.fall_back_on(setup);
  }
  settings.command = &command_or_default(settings);
  require_applicable(settings);
  require_running_ranks(world, settings);
  settings.fall_back_on(read_hpcg_dat(world, settings));
  return settings;
}

}  // namespace strata
