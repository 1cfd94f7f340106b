#include "app/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "app/build_info.hpp"
#include "app/console.hpp"
#include "app/sources.hpp"
#include "core/error.hpp"

namespace strata {
namespace {

int help_command(const Communicator& world, const Settings& /*settings*/);

int version_command(const Communicator& world, const Settings& /*settings*/) {
  say(world, "Strata HPCG {}", build_info::version);
  return exit_success;
}

constexpr std::array commands{
    Command{"run", "The benchmark; the default", run_command},
    Command{"verify", "Compare modules with the reference, kernel by kernel", verify_command},
    Command{"solve", "Solve Ax = b, for a Matrix Market file or a generated matrix", solve_command},
    Command{"list", "The modules and techniques, with their rule classes", list_command},
    Command{"help", "This text", help_command},
    Command{"version", "The version", version_command},
};

int help_command(const Communicator& world, const Settings& /*settings*/) {
  say(world,
      "Usage: [mpirun -np N] xhpcg [run|verify] [NX NY NZ [RT]] [options]\n"
      "       [mpirun -np N] xhpcg solve [MATRIX] [options]\n\nCommands:");
  for (const Command& command : commands) say(world, "  {:<9}{}", command.name, command.summary);
  say(world, "\nOptions override a setup file, which overrides hpcg.dat.");
  std::string_view commands_so_far;
  for (const Option& option : all_options()) {
    if (std::exchange(commands_so_far, option.commands) != option.commands) {
      say(world, "\nFor {}:", fmt::join(pieces(option.commands, ' '), ", "));
    }
    say(world, "  {:<28}{}",
        fmt::format("{}--{} {}", option.name == "rt" ? "-t, " : "", option.name,
                    option.placeholder),
        option.help);
  }
  say(world,
      "\nExit status: 0 success; 1 an invalid result, a failed verification or no convergence; 2 "
      "bad input.");
  return exit_success;
}

}  // namespace

int guarded_main(std::vector<std::string> arguments, Action action) {
  const Communicator world = Communicator::start();
  try {
    return action(world, gather_settings(world, std::move(arguments)));
  } catch (const InputError& error) {
    complain(world, error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    put_line(stderr, fmt::format("xhpcg: rank {}: {}", world.rank(), error.what()));
    world.abort(exit_failure);
  }
}

const Command& find_command(std::string_view name, std::string_view where) {
  const auto* const found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  std::array<std::string_view, commands.size()> names;
  std::ranges::transform(commands, names.begin(), &Command::name);
  throw InputError("{}unknown command '{}'; choose from {}", where, name, fmt::join(names, ", "));
}

}  // namespace strata
