#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace strata {

/// These parts of a node have energy counters. The whole `node` includes the others.
enum class EnergyDomain : std::uint8_t { node, cpu, memory, gpu };

struct DomainEnergy {
  EnergyDomain domain;
  double joules = 0;

  [[nodiscard]] std::string_view name() const {
    constexpr std::array names{"node", "cpu", "memory", "gpu"};
    return names.at(static_cast<std::size_t>(domain));
  }
};

/// What all nodes of a run drew together.
struct Energy {
  /// Only the domains that could be measured are here, in the order of their declaration.
  std::vector<DomainEnergy> domains;
  /// This is false if the processors that ran the kernels are not among them.
  bool includes_the_work = false;

  /// Returns nothing if no domain could be measured.
  [[nodiscard]] std::optional<double> joules() const {
    std::optional<double> total;
    for (const DomainEnergy& part : domains) {
      if (part.domain == EnergyDomain::node) return part.joules;
      total = total.value_or(0) + part.joules;
    }
    return total;
  }
};

}  // namespace strata
