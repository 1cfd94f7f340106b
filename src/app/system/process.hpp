// These functions inspect this process, and start others.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "strata/core/meter.hpp"

namespace strata {

struct ProcessStart {
  Stopwatch clock;
  /// Starting MPI adds variables that would mislead a child's launcher.
  std::vector<std::string> environment;
};
ProcessStart& process_start();
/// Returns the value that the variable had when the process started.
std::optional<std::string_view> environment_variable(std::string_view name);

/// This must come before MPI starts, because it records the `ProcessStart`. In a process that no
/// launcher started, it also spares Open MPI a third of a second of looking for a network.
void prepare_for_mpi();

/// A point that runs in process calls this, so that earlier points do not count towards its
/// figures.
void reset_clock_and_peak_memory();

/// Returns whether mpirun or srun started this process, even as its only rank.
bool was_launched();

struct Launch {
  int processes;
  std::string_view variable;
};
/// Returns nothing unless the environment says that a launcher started several processes together.
std::optional<Launch> multi_process_launch();

/// Throws if the file has been replaced since this process started.
std::filesystem::path program_path();
/// The stamp differs between any two builds.
const std::string& build_stamp();

/// Returns a short hash, which is stable only within one build.
std::string digest(std::string_view text);

/// Returns whether `run_program` would find a program of this name.
bool is_program(const std::string& name);

struct ChildExit {
  int status = 0;
  /// This is the signal that killed the child, or 0.
  int signal = 0;
};

/// Runs the arguments with no shell, and both output streams in `log`. The child gets SIGTERM if
/// this process ends first.
ChildExit run_program(std::vector<std::string> arguments, const std::filesystem::path& log);

/// While a redirection lives, both output streams of this process go to a file.
class Redirection {
 public:
  explicit Redirection(const std::filesystem::path& log);
  ~Redirection();
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;

 private:
  int out_;
  int errors_;
};

}  // namespace strata
