#include "app/sources.hpp"

#include "app/files.hpp"
#include "core/error.hpp"

namespace strata {
namespace {

std::string read_for_all(const Communicator& world, const std::filesystem::path& path) {
  std::string text;
  world.on_root([&] { text = read_input(path); });
  return world.broadcast(std::move(text));
}

}  // namespace

Settings gather_settings(const Communicator& world, std::vector<std::string> arguments) {
  Settings settings;
  world.fail_together([&] { settings = parse_command_line(std::move(arguments)); });
  if (settings.command == "help" || settings.command == "version") return settings;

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
  for (const auto& [name, value] : settings.values()) {
    if (!find_option(name, "", "").applies_to(settings.command)) {
      throw InputError("{} is not an option of 'xhpcg {}'", value.origin, settings.command);
    }
  }

  if (find_option("nx", "", "").applies_to(settings.command)) {
    constexpr const char* path = "hpcg.dat";
    if (world.any(world.is_root() && std::filesystem::exists(path))) {
      settings.fall_back_on(parse_hpcg_dat(read_for_all(world, path)));
    }
  }
  return settings;
}

}  // namespace strata
