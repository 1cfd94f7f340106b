#pragma once

#include "app/settings/run_request.hpp"

namespace strata {

/// This is the dry run for nodes that --memory describes. It starts no device and times nothing, so
/// every build gives the same answer on every machine. All ranks must call it.
void plan_for_hardware(const Communicator& world, const Settings& settings,
                       const RunRequest& request);

}  // namespace strata
