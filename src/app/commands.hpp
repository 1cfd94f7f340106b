// The commands of xhpcg. Other code asks a Command how to treat it, and does not compare names.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/settings/options.hpp"
#include "strata/parallel/communicator.hpp"

namespace strata {

struct ResultSpeeds;
struct Workload;

inline constexpr int exit_success = 0;
/// This means an invalid or too slow result, a failed verification, or no convergence.
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_internal_error = 3;

/// Prints the error on the root, and returns its exit status.
int report_error(const Communicator& world, const Error& error);

/// All ranks must call an action. It returns the exit status.
using Action = int (*)(const Communicator& world, const Settings& settings);

/// Starts MPI if that is needed, gathers the settings and acts on them. An error becomes one
/// message and a status.
int guarded_main(std::vector<std::string> arguments, Action action);

struct Command {
  CommandId id;
  std::string_view name;
  std::string_view summary;
  Action execute;
  /// This stores the positional arguments that follow the name as options.
  void (*take_arguments)(std::span<const std::string> arguments, Settings& settings);
  /// If this is false, the command gets the command line alone, without a setup file or hpcg.dat.
  bool merges_files = true;
  /// If this is false, the command starts MPI only under a launcher.
  bool needs_mpi = false;
  /// If this is true, each rank may name its own --format and --ordering.
  bool modules_may_differ = false;
  /// `xhpcg compare` reads the command's JSON with this. It is null if there is nothing to compare.
  std::vector<ResultSpeeds> (*read_speeds)(const nlohmann::ordered_json& document) = nullptr;
  /// This is null if the command cannot be a sweep's points.
  const Workload* workload = nullptr;

  [[nodiscard]] bool takes(std::string_view option) const {
    return find_option(option).applies_to(id);
  }
};

std::span<const Command> all_commands();
const Command& command_of(CommandId id);
/// Returns the settings' command, or `run` if they name none.
const Command& command_or_default(const Settings& settings);
/// Returns null for an unknown name.
const Command* find_command(std::string_view name);
/// Throws for an unknown name, with a message that starts with `where`.
const Command& require_command(std::string_view name, std::string_view where = "");

int run_command(const Communicator& world, const Settings& settings);
int verify_command(const Communicator& world, const Settings& settings);
int solve_command(const Communicator& world, const Settings& settings);
int sweep_command(const Communicator& world, const Settings& flags);
int compare_command(const Communicator& world, const Settings& settings);
int list_command(const Communicator& world, const Settings& settings);
int options_command(const Communicator& world, const Settings& settings);
int help_command(const Communicator& world, const Settings& settings);
int version_command(const Communicator& world, const Settings& settings);

}  // namespace strata
