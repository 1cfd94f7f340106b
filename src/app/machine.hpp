#pragma once

#include <nlohmann/json_fwd.hpp>

#include "app/options.hpp"
#include "parallel/placement.hpp"

namespace strata {

using Json = nlohmann::ordered_json;

/// The ranks on their cores and devices. Construction is collective, and starts Kokkos.
class Machine {
 public:
  Machine(const Communicator& world, const Settings& settings);

  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }

  /// Prints the processor and the ranks, and warns of trouble with cores.
  void announce(std::string_view arrangement = "") const;
  /// The build, the machine and the options.
  [[nodiscard]] Json provenance() const;

 private:
  Communicator world_;
  const Settings* settings_;
  Placement placement_;
};

/// Collective. Throws now, and not after the work, if the option names a file that cannot be
/// written, or one that another option names.
void require_writable(const Communicator& world, const Settings& settings, std::string_view option);
/// Collective. Does nothing without --json.
void write_json(const Communicator& world, const Settings& settings, const Json& results);

}  // namespace strata
