#pragma once

#include "app/settings/options.hpp"
#include "benchmark/projection.hpp"

namespace strata {

/// Nodes that a dry run knows only from its options.
struct PlannedHardware {
  /// The settings must give --memory.
  explicit PlannedHardware(const Settings& settings);

  [[nodiscard]] int nodes() const { return divide_up(ranks, ranks_per_node); }

  /// This is 0 for CPU nodes.
  int gpus_per_node;
  /// A node has this much memory for the timed arrays, in all its GPUs if it has any.
  double node_bytes;
  int ranks_per_node = 1;
  int ranks = 1;
  std::optional<NodeBandwidth> bandwidth;
};

/// Returns the ranks that --nodes asks for, if it is given. It throws unless --ranks agrees.
std::optional<int> ranks_on_nodes(const Settings& settings, int ranks_per_node);
/// Returns --ranks-per-node, or else what --ranks and --nodes make of it, if both are given.
std::optional<int> requested_ranks_per_node(const Settings& settings);

/// Reads a size such as 512GiB or 1.5TB. A unit of one letter is binary, as in Slurm.
std::optional<double> parse_bytes(std::string_view text);

}  // namespace strata
