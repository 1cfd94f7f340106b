#pragma once

#include "app/machine.hpp"
#include "app/settings/geometry_options.hpp"
#include "benchmark/footprint.hpp"

namespace strata {

/// An allocation describes the ranks that a job is for. They are the running ones, or those that a
/// dry run plans on nodes like this one.
struct Allocation {
  /// All ranks must call this.
  Allocation(const Machine& machine, const Settings& settings);

  /// This is false if the ranks are only planned.
  bool running = true;
  int ranks;
  int ranks_per_node;
  int threads;
  /// This many ranks share the memory that holds one rank's arrays.
  int ranks_per_device;
  /// The devices that hold the arrays have this much memory, summed over all ranks.
  double memory_bytes = 0;
  /// A planned rank takes this many times as long for a row as a running rank does.
  double slowdown = 1;
  /// This is set if the planned ranks would have more threads than a node has cores.
  std::optional<std::string> warning;
};

/// A job fits the benchmark's geometry to an allocation. All ranks must call the constructor, and
/// every method that takes a footprint.
class Job {
 public:
  /// A size that is given as a share of memory is computed for `format`.
  Job(const Machine& machine, const Settings& settings, const Triple& default_box,
      const Choice<FormatModule>& format);

  /// All ranks must call this. Under --size auto, it times the candidate shapes and takes the
  /// fastest. Until then the box is the one nearest to a cube.
  void choose_shape(const Modules& modules, const Techniques& techniques);

  [[nodiscard]] const Allocation& allocation() const { return allocation_; }
  [[nodiscard]] const Origin& origin() const { return machine_->origin(); }
  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  /// Returns this rank's box, or the largest box if the ranks are only planned.
  [[nodiscard]] Triple box() const;

  /// Returns why a rank's footprint does not fit on some node, or an empty text if it fits.
  [[nodiscard]] std::string lack_of_room(const Footprint& footprint) const;
  void require_room(const Footprint& footprint) const;

  /// Prints the machine and the problem, and warns of trouble with cores.
  void announce() const;
  /// Returns the machine's provenance with this job's ranks and geometry.
  [[nodiscard]] Json provenance() const;

 private:
  BoxSources box_sources(const Triple& default_box, const Choice<FormatModule>& format);

  const Machine* machine_;
  Allocation allocation_;
  /// --size auto has yet to choose among these boxes.
  std::vector<Triple> candidate_shapes_;
  Geometry geometry_;
};

void say_problem(const Communicator& world, const Geometry& geometry);
Json geometry_json(const Geometry& geometry);

}  // namespace strata
