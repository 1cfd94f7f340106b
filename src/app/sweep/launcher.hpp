#pragma once

#include <filesystem>
#include <optional>

#include "app/sweep/sweep.hpp"
#include "app/system/process.hpp"
#include "strata/parallel/placement.hpp"

namespace strata {

/// Returns whether a launcher has started the sweep itself.
inline bool is_under_launcher(const Communicator& world) {
  return world.size() > 1 || was_launched();
}

/// A launcher runs each point of a sweep as a child process. Calls of mpirun cannot nest, so a
/// sweep that was started by one runs its points in process, on the lowest of the running ranks.
class Launcher {
 public:
  /// All ranks must call this.
  Launcher(const Communicator& world, const ParameterSweep& sweep);

  [[nodiscard]] bool runs_in_process() const { return in_process_; }
  /// The points on this node may use this many processors.
  [[nodiscard]] int processors() const { return cores_.size(); }
  [[nodiscard]] int ranks_of(const Point& point) const;
  /// Throws if the point could not be started.
  void check(const Point& point) const;
  /// Returns the words in front of the program on a command line, such as "mpiexec -n 4". There are
  /// none if the point starts directly or runs in process.
  [[nodiscard]] std::vector<std::string> launch_prefix(const Point& point) const;
  /// Returns the words, up to the program, that start the point as a job of its own.
  [[nodiscard]] std::vector<std::string> launch_line(const Point& point) const;

  /// All ranks must call this, but only the root's result counts. All output goes to `log`.
  ChildExit run(const Point& point, const Settings& settings, const std::filesystem::path& log);

 private:
  [[nodiscard]] std::vector<std::string> launcher_words(const Point& point) const;
  ChildExit run_in_process(const Point& point, const Settings& settings,
                           const std::filesystem::path& log);

  Communicator world_;
  const ParameterSweep* sweep_;
  bool in_process_;
  CorePool cores_;
  /// Kokkos can start only once in a process, so this keeps it running between points.
  std::optional<Placement> runtime_;
};

}  // namespace strata
