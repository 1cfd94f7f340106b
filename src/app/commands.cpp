#include "app/commands.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "app/compare/speeds.hpp"
#include "app/settings/sources.hpp"
#include "app/sweep/workload.hpp"

namespace strata {
namespace {

using Id = CommandId;

// clang-format off
constexpr std::array commands{
    Command{.id = Id::run, .name = "run", .summary = "The benchmark; the default",
            .execute = run_command, .take_arguments = take_box_and_time, .needs_mpi = true, .modules_may_differ = true,
            .read_speeds = benchmark_speeds, .workload = &run_workload},
    Command{.id = Id::verify, .name = "verify", .summary = "Compare modules with the reference, kernel by kernel",
            .execute = verify_command, .take_arguments = take_box_and_time, .needs_mpi = true,
            .read_speeds = benchmark_speeds, .workload = &verify_workload},
    Command{.id = Id::solve, .name = "solve", .summary = "Solve Ax = b, for a Matrix Market file or a generated matrix",
            .execute = solve_command, .take_arguments = take_matrix, .needs_mpi = true,
            .read_speeds = solve_speeds, .workload = &solve_workload},
    Command{.id = Id::sweep, .name = "sweep", .summary = "Run every combination in a setup file, and plot the results",
            .execute = sweep_command, .take_arguments = take_setup, .merges_files = false,
            .read_speeds = sweep_speeds},
    Command{.id = Id::compare, .name = "compare", .summary = "Compare results or HPCG reports with a baseline, or a folder of them over time",
            .execute = compare_command, .take_arguments = take_results},
    Command{.id = Id::list, .name = "list", .summary = "The modules and techniques, with their rule classes",
            .execute = list_command, .take_arguments = take_box_and_time},
    Command{.id = Id::options, .name = "options", .summary = "The manual's page of options, in Markdown",
            .execute = options_command, .take_arguments = take_box_and_time},
    Command{.id = Id::help, .name = "help", .summary = "This text",
            .execute = help_command, .take_arguments = take_box_and_time, .merges_files = false},
    Command{.id = Id::version, .name = "version", .summary = "The version",
            .execute = version_command, .take_arguments = take_box_and_time, .merges_files = false},
};
// clang-format on

}  // namespace

std::span<const Command> all_commands() { return commands; }

const Command& command_of(CommandId id) { return *std::ranges::find(commands, id, &Command::id); }

const Command& command_or_default(const Settings& settings) {
  return settings.command != nullptr ? *settings.command : command_of(CommandId::run);
}

const Command* find_command(std::string_view name) {
  const auto* const found = std::ranges::find(commands, name, &Command::name);
  return found == commands.end() ? nullptr : found;
}

const Command& require_command(std::string_view name, std::string_view where) {
  if (const Command* const command = find_command(name)) return *command;
  std::array<std::string_view, commands.size()> names;
  std::ranges::transform(commands, names.begin(), &Command::name);
  throw InputError("{}unknown command '{}'; choose from {}", where, name, fmt::join(names, ", "));
}

}  // namespace strata
