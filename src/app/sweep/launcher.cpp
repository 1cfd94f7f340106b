#include "app/sweep/launcher.hpp"

#include <algorithm>

#include "app/build_info.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"

namespace strata {
namespace {

bool mentions(const std::vector<std::string>& words, std::string_view marker) {
  return std::ranges::any_of(
      words, [&](const std::string& word) { return word.find(marker) != std::string::npos; });
}

/// Returns whether the words only put limits or settings around a program, and start no ranks.
bool is_wrapper_only(const std::vector<std::string>& words) {
  constexpr std::array wrappers{"env",     "ionice", "nice",    "nohup", "numactl",
                                "prlimit", "stdbuf", "taskset", "time",  "timeout"};
  const auto is_wrapper = [&](const std::string& word) {
    return std::ranges::count(wrappers, std::filesystem::path(word).filename()) > 0;
  };
  return !mentions(words, "{ranks}") && (words.empty() || is_wrapper(words.front())) &&
         std::ranges::all_of(
             words, [&](const std::string& word) { return is_wrapper(word) || !is_program(word); });
}

void replace_marker(std::vector<std::string>& words, std::string_view marker,
                    const std::string& value) {
  for (std::string& word : words) {
    for (std::size_t at = word.find(marker); at != std::string::npos;
         at = word.find(marker, at + value.size())) {
      word.replace(at, marker.size(), value);
    }
  }
}

}  // namespace

Launcher::Launcher(const Communicator& world, const ParameterSweep& sweep)
    : world_(world), sweep_(&sweep), in_process_(is_under_launcher(world)), cores_(world) {}

int Launcher::ranks_of(const Point& point) const { return point.ranks.value_or(world_.size()); }

std::vector<std::string> Launcher::launch_prefix(const Point& point) const {
  return in_process_ ? std::vector<std::string>() : launcher_words(point);
}

std::vector<std::string> Launcher::launch_line(const Point& point) const {
  std::vector<std::string> words = launcher_words(point);
  words.push_back(program_path());
  return words;
}

std::vector<std::string> Launcher::launcher_words(const Point& point) const {
  std::vector<std::string> words = sweep_->settings.words("launcher");
  const bool wraps = is_wrapper_only(words);
  if (wraps && ranks_of(point) > 1) {
    words.emplace_back(build_info::mpiexec);
    // Open MPI would bind each rank to one core, whatever its threads. Other launchers do not, and
    // some do not know the flag.
    if (Communicator::library().starts_with("Open MPI") && !words.back().ends_with("srun")) {
      words.insert(words.end(), {"--bind-to", "none"});
    }
  }
  if (point.ranks && !mentions(words, "{ranks}") && (!wraps || ranks_of(point) > 1)) {
    words.insert(words.end(), {"-n", "{ranks}"});
  }
  replace_marker(words, "{ranks}", std::to_string(ranks_of(point)));
  replace_marker(words, "{threads}", point.settings.text("threads"));
  return words;
}

void Launcher::check(const Point& point) const {
  const Settings& sweep_settings = sweep_->settings;
  if (ranks_of(point) > 1 && !build_info::has_mpi) {
    point.settings.refuse("ranks", "this build has no MPI");
  }
  if (in_process_) {
    if (ranks_of(point) <= world_.size()) return;
    point.settings.refuse("ranks", fmt::format("the sweep was started on {} rank(s), and launchers "
                                               "cannot nest; start it on more, or without mpirun",
                                               world_.size()));
  }
  if (mentions(sweep_settings.words("launcher"), "{threads}") &&
      point.settings.find("threads") == nullptr) {
    throw InputError("{} has {{threads}}, but no threads are given",
                     sweep_settings.find("launcher")->origin);
  }
  const std::vector<std::string> words = launch_prefix(point);
  if (words.empty() || is_program(words.front())) return;
  const Settings::Value* const given = sweep_settings.find("launcher");
  throw InputError("{}the launcher '{}' is not a program here; set launcher to one that is",
                   given != nullptr ? given->origin + ": " : "", words.front());
}

ChildExit Launcher::run(const Point& point, const Settings& settings,
                        const std::filesystem::path& log) {
  if (in_process_) return run_in_process(point, settings, log);
  std::vector<std::string> arguments = launch_line(point);
  arguments.emplace_back(settings.command->name);
  for (const auto& [name, value] : settings.values()) {
    arguments.push_back(fmt::format("--{}={}", name, value.text));
  }
  cores_.claim();
  return run_program(std::move(arguments), log);
}

ChildExit Launcher::run_in_process(const Point& point, const Settings& settings,
                                   const std::filesystem::path& log) {
  if (!runtime_) runtime_.emplace(world_, 1);
  std::optional<Redirection> redirection;
  world_.on_root([&] { redirection.emplace(log); });
  ChildExit child;
  if (const std::optional<Communicator> participants = world_.lowest(ranks_of(point))) {
    // The ranks that take part share the cores of those that do not.
    cores_.claim();
    reset_clock_and_peak_memory();
    try {
      child.status = settings.command->execute(*participants, settings);
    } catch (const Error& error) {
      child.status = report_error(*participants, error);
    }
  }
  world_.sleep_until_all_arrive();
  return child;
}

}  // namespace strata
