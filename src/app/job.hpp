#pragma once

#include "app/geometry_options.hpp"
#include "app/machine.hpp"
#include "sparse/format.hpp"

namespace strata {

/// The machine, and the benchmark's geometry on it. Construction is collective.
class Job {
 public:
  /// `format` is what a size given as a share of memory is reckoned with.
  Job(const Communicator& world, const Settings& settings, const Triple& default_box,
      const FormatModule& format);

  [[nodiscard]] const Placement& placement() const { return machine_.placement(); }
  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  /// Where the arrays live, over all ranks.
  [[nodiscard]] double memory_bytes() const { return memory_bytes_; }

  /// Prints the machine and the problem, and warns of trouble with cores.
  void announce() const;
  /// The build, the machine and the options.
  [[nodiscard]] Json provenance() const;

 private:
  BoxSources box_sources(const Triple& default_box, const FormatModule& format);

  Communicator world_;
  Machine machine_;
  double memory_bytes_;
  /// Why --size auto chose its box.
  std::vector<std::string> sizing_;
  Geometry geometry_;
};

}  // namespace strata
