// These functions tell a node's GPUs apart.
#pragma once

#include <string>

#include "strata/parallel/communicator.hpp"

namespace strata {

/// Returns the UUID of this rank's GPU as nvidia-smi prints it, or an empty text on a CPU.
std::string gpu_uuid();

/// Returns the ranks that use the same GPU as this one. A node's CPU ranks count as one more GPU's.
/// All ranks must call this.
Communicator ranks_of_device(const Communicator& world);

}  // namespace strata
