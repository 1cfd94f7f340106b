// What the commands that run kernels have in common.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "app/geometry_options.hpp"
#include "parallel/placement.hpp"
#include "sparse/format.hpp"

namespace strata {

using Json = nlohmann::ordered_json;

/// The ranks on their cores and devices, and the problem's geometry. Construction is collective.
class Job {
 public:
  /// `format` is what a size given as a share of memory is reckoned with.
  Job(const Communicator& world, const Settings& settings, const Triple& default_box,
      const FormatModule& format);

  [[nodiscard]] const Placement& placement() const { return placement_; }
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
  const Settings* settings_;
  Placement placement_;
  double memory_bytes_;
  /// Why --size auto chose its box.
  std::vector<std::string> sizing_;
  Geometry geometry_;
};

/// Collective. Throws now, and not after the work, if --json names a file that cannot be written.
void require_json_writable(const Communicator& world, const Settings& settings);
/// Collective. Does nothing without --json.
void write_json(const Communicator& world, const Settings& settings, const Json& results);

}  // namespace strata
