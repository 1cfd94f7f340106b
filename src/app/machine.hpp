#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "app/settings/options.hpp"
#include "benchmark/provenance.hpp"
#include "strata/parallel/placement.hpp"

namespace strata {

using Json = nlohmann::ordered_json;

inline constexpr int most_ranks = 100'000'000;

std::optional<int> requested_ranks(const Settings& settings);
std::optional<int> requested_threads(const Settings& settings);

/// A Machine must be alive, because this asks the device for its name.
Build this_build();

/// Returns the keys that say when, where and by which build a result was made.
Json origin_json(const Origin& origin);

/// A Machine places the ranks on their cores and devices, and starts Kokkos. All ranks must
/// construct it together.
class Machine {
 public:
  Machine(const Communicator& world, const Settings& settings);

  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }

  /// Prints the processor and the ranks, and warns of trouble with cores.
  void announce(std::string_view arrangement = "") const;
  /// Returns the origin, the build, the machine and the options, which every JSON result records.
  [[nodiscard]] Json provenance() const;

 private:
  Communicator world_;
  const Settings* settings_;
  Origin origin_;
  Placement placement_;
};

}  // namespace strata
