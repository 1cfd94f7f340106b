// Shares a node's GPUs among its ranks.
#pragma once

#include <filesystem>

#include "strata/parallel/communicator.hpp"
#include "strata/parallel/cores.hpp"

namespace strata {

/// Returns which of its `visible` GPUs this rank should use, or 0 if it has none. The GPUs get
/// equally many ranks, and within that bound each rank gets one that is attached to its `own`
/// processors. `root` has the system's sys/. All ranks of the node must call this.
int choose_gpu(const Communicator& node, std::span<const Gpu> visible, const Processors& own,
               const std::filesystem::path& root = "/");

}  // namespace strata
