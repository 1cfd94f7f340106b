// Greedy colouring and level scheduling both give each row a number that depends only on those of
// its earlier neighbours. A GPU finds these numbers in rounds. Each round takes the frontier: the
// rows whose earlier neighbours all have their numbers. The result is that of a serial pass.
#pragma once

#include "strata/core/device.hpp"
#include "strata/sparse/ordering.hpp"

namespace strata {

/// The rounds are given up once they are more than `free_rounds` plus one for every
/// `least_mean_rows` rows that they have numbered. With the defaults, a serial pass on the host is
/// faster from there on.
struct FrontierLimits {
  Count free_rounds = 512;
  Count least_mean_rows = 128;
};

// Both return nothing if they give up, or if a row has so many neighbours that it would hold up its
// round.

/// Gives each row the lowest colour that no earlier neighbour has. The coarse rows go first.
std::optional<Coloring> color_by_frontiers(const Graph& graph, FrontierLimits limits = {});
/// Gives each row the level after the highest one of its earlier neighbours.
std::optional<Coloring> level_by_frontiers(const Pattern& matrix, FrontierLimits limits = {});

/// Returns whether the rounds are worth trying.
inline bool suits_frontiers(const Pattern& matrix) {
  constexpr Index least_rows = 100'000;
  return device::is_gpu() && matrix.rows() >= least_rows;
}

}  // namespace strata
