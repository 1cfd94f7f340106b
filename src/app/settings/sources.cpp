#include "app/settings/sources.hpp"

#include "app/machine.hpp"
#include "app/system/files.hpp"

namespace strata {
namespace {

/// Under `mpirun a : b`, ranks that disagreed on the problem would wait for each other forever.
void require_agreement(const Communicator& world, const Settings& flags) {
  std::string own = flags.command.empty() ? "run" : flags.command;
  for (const auto& [name, value] : flags.values()) {
    const bool may_differ = name == "threads" || (own.starts_with("run") && value.text != "auto" &&
                                                  (name == "format" || name == "ordering"));
    if (!may_differ) own += fmt::format(" --{}={}", name, value.text);
  }
  const std::string roots = world.broadcast(own);
  world.fail_together([&] {
    if (own == roots) return;
    throw InputError(
        "rank {} has '{}' where rank 0 has '{}'; ranks may differ only in --threads, and in a "
        "run's --format and --ordering",
        world.rank(), own, roots);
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
  if (settings.find("ranks-per-node") != nullptr) {
    settings.refuse("ranks-per-node", "it is for a dry run; the launcher places the ranks");
  }
}

}  // namespace

std::string read_for_all(const Communicator& world, const std::filesystem::path& path) {
  std::string text;
  world.on_root([&] { text = read_input(path); });
  return world.broadcast(std::move(text));
}

Settings read_hpcg_dat(const Communicator& world, std::string_view command) {
  constexpr const char* path = "hpcg.dat";
  if (!find_option("nx", "", "").applies_to(command) ||
      !world.any(world.is_root() && std::filesystem::exists(path))) {
    return {};
  }
  return parse_hpcg_dat(read_for_all(world, path));
}

void require_applicable(const Settings& settings) {
  for (const auto& [name, value] : settings.values()) {
    if (!find_option(name, "", "").applies_to(settings.command)) {
      throw InputError("{} is not an option of 'xhpcg {}'", value.origin, settings.command);
    }
  }
}

Settings gather_settings(const Communicator& world, std::vector<std::string> arguments) {
  Settings settings;
  world.fail_together([&] { settings = parse_command_line(std::move(arguments)); });
  require_agreement(world, settings);
  if (settings.command == "help" || settings.command == "version" || settings.command == "sweep") {
    return settings;
  }

  if (const std::string path = settings.text("setup"); !path.empty()) {
    const Settings setup = parse_setup(read_for_all(world, path), path);
    if (settings.command.empty()) settings.command = setup.command;
    if (!setup.command.empty() && setup.command != settings.command) {
      throw InputError("{} is a setup for '{}', not for '{}'", path, setup.command,
                       settings.command);
    }
    settings.fall_back_on(setup);
  }
  if (settings.command.empty()) settings.command = "run";
  require_applicable(settings);
  require_running_ranks(world, settings);
  settings.fall_back_on(read_hpcg_dat(world, settings.command));
  return settings;
}

}  // namespace strata
