// These commands describe the program itself.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

#include "app/build_info.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"

namespace strata {
namespace {

/// Visits the options in the table's order, and starts a section wherever their commands change.
void for_each_option(
    const std::function<void(const std::string& heading)>& start_section,
    const std::function<void(const std::string& usage, std::string_view help)>& add) {
  std::vector<CommandId> previous;
  for (const Option& option : all_options()) {
    if (std::exchange(previous, option.commands) != option.commands) {
      std::string heading;
      for (const CommandId id : option.commands) {
        heading.append(heading.empty() ? "For " : ", ").append(command_of(id).name);
      }
      start_section(heading);
    }
    add(fmt::format("{}--{}{}{}", option.name == "rt" ? "-t, " : "", option.name,
                    option.placeholder.empty() ? "" : " ", option.placeholder),
        option.help);
  }
}

}  // namespace

int options_command(const Communicator& world, const Settings& /*settings*/) {
  const auto cell = [](std::string_view text) {
    return fmt::format("{}", fmt::join(pieces(text, '|'), "\\|"));
  };
  say(world,
      "# Options\n\n`xhpcg options` writes this page. Each option is also a key of a setup file.");
  for_each_option(
      [&](const std::string& heading) {
        say(world, "\n## {}\n\n| Option | Meaning |\n|---|---|", heading);
      },
      [&](const std::string& usage, std::string_view help) {
        say(world, "| `{}` | {} |", cell(usage), cell(help));
      });
  return exit_success;
}

int help_command(const Communicator& world, const Settings& /*settings*/) {
  say(world,
      "Usage: [mpirun -np N] xhpcg [run|verify] [NX NY NZ [RT]] [options]\n"
      "       [mpirun -np N] xhpcg solve [MATRIX] [options]\n"
      "       [mpirun -np N] xhpcg sweep SETUP.yaml [options]\n"
      "       xhpcg compare FOLDER | BASELINE RESULT... [options]\n\nCommands:");
  for (const Command& command : all_commands()) {
    say(world, "  {:<9}{}", command.name, command.summary);
  }
  say(world, "\nOptions override a setup file, which overrides hpcg.dat.");
  for_each_option([&](const std::string& heading) { say(world, "\n{}:", heading); },
                  [&](const std::string& usage, std::string_view help) {
                    say(world, "  {:<30}{}", usage, help);
                  });
  say(world,
      "\nExit status: 0 success; 1 an invalid result, a failed verification or no convergence; 2 "
      "bad input; 3 an internal error.");
  return exit_success;
}

int version_command(const Communicator& world, const Settings& /*settings*/) {
  say(world, "Strata HPCG {}", build_info::version);
  return exit_success;
}

}  // namespace strata
