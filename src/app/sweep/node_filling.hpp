// A sweep over `ranks: auto` finds the best way to divide a node into ranks and threads.
#pragma once

#include "app/output/json.hpp"
#include "app/sweep/launcher.hpp"

namespace strata {

/// Returns the numbers of ranks that divide the cores equally. If the node has `gpus`, each gets
/// one rank or two instead.
std::vector<int> filling_rank_counts(int cores, int gpus);

/// Returns the lines that name the sweep's fastest ranks and threads, and say how to launch them.
/// The text is empty if the sweep compared something else, or has no good point.
std::string launch_advice(const ParameterSweep& sweep, const Launcher& launcher,
                          const Json& results);

}  // namespace strata
