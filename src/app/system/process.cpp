#include "app/system/process.hpp"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <optional>

#include "app/system/files.hpp"
#include "strata/core/error.hpp"
#include "strata/core/parameters.hpp"

namespace strata {
namespace {

namespace fs = std::filesystem;

constexpr const char* own_program = "/proc/self/exe";

/// An installation that carries its own C library has a script run that library's loader. The
/// process's file is then the loader, and the program has the script's name.
bool is_started_by_loader() { return getauxval(AT_BASE) == 0; }

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

int open_log(const fs::path& log) {
  const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) fail_to("write", log);
  return file;
}

void send_output_to(int out, int errors) {
  dup2(out, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
}

}  // namespace

ProcessStart& process_start() {
  static ProcessStart first = [] {
    ProcessStart now;
    for (char* const* entry = environ; *entry != nullptr; ++entry) {
      now.environment.emplace_back(*entry);
    }
    return now;
  }();
  return first;
}

std::optional<std::string_view> environment_variable(std::string_view name) {
  for (const std::string_view entry : process_start().environment) {
    if (entry.substr(0, entry.find('=')) == name) return entry.substr(entry.find('=') + 1);
  }
  return std::nullopt;
}

void prepare_for_mpi() {
  if (was_launched() || environment_variable("SLURM_PROCID") ||
      environment_variable("ALPS_APP_PE")) {
    return;
  }
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread has started
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // Isolated processes would all make and remove the same session folder.
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  // NOLINTEND(concurrency-mt-unsafe)
}

void reset_clock_and_peak_memory() {
  process_start().clock = {};
  // Writing 5 resets the peak of resident memory; see proc(5).
  std::ofstream("/proc/self/clear_refs") << 5;
}

bool was_launched() {
  return environment_variable("OMPI_COMM_WORLD_RANK") || environment_variable("PMIX_RANK") ||
         environment_variable("PMI_RANK");
}

std::optional<Launch> multi_process_launch() {
  // The innermost launcher counts. SLURM_NTASKS would not do, as a batch script has it too.
  for (const std::string_view name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PALS_LOCAL_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const std::optional<Index> processes = parse_whole(environment_variable(name).value_or(""));
    if (!processes) continue;
    return *processes > 1 ? std::optional(Launch{.processes = *processes, .variable = name})
                          : std::nullopt;
  }
  return std::nullopt;
}

fs::path program_path() {
  if (is_started_by_loader()) return program_invocation_name;
  fs::path path = fs::read_symlink(own_program);
  std::error_code gone;
  if (!fs::equivalent(path, own_program, gone)) {
    throw InputError("this program has been rebuilt or removed while it ran; start it again");
  }
  return path;
}

const std::string& build_stamp() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): this entry is an address
  const auto* const loaded = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  static const std::string stamp = digest(read_file(is_started_by_loader() ? loaded : own_program));
  return stamp;
}

std::string digest(std::string_view text) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(text));
}

bool is_program(const std::string& name) {
  const auto runs = [](const fs::path& path) {
    return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path);
  };
  if (name.find('/') != std::string::npos) return runs(name);
  return std::ranges::any_of(
      pieces(environment_variable("PATH").value_or("/bin:/usr/bin"), ':'),
      [&](std::string_view folder) { return runs(fs::path(folder) / name); });
}

ChildExit run_program(std::vector<std::string> arguments, const fs::path& log) {
  std::vector<std::string> environment = process_start().environment;
  const std::vector<char*> argv = null_terminated(arguments);
  const std::vector<char*> envp = null_terminated(environment);
  const int output = open_log(log);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
    // A launcher would otherwise swallow the input of the script around us.
    if (const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC); nothing >= 0) {
      dup2(nothing, STDIN_FILENO);
    }
    send_output_to(output, output);
    execvpe(argv.front(), argv.data(), envp.data());
    _exit(127);
  }
  close(output);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) fail_to("run", arguments.front());
  if (WIFSIGNALED(status)) return {.status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.status = WEXITSTATUS(status)};
}

Redirection::Redirection(const fs::path& log)
    : out_(dup(STDOUT_FILENO)), errors_(dup(STDERR_FILENO)) {
  const int file = open_log(log);
  send_output_to(file, file);
  close(file);
}

Redirection::~Redirection() {
  send_output_to(out_, errors_);
  close(out_);
  close(errors_);
}

}  // namespace strata
