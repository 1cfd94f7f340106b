#pragma once

#include <string_view>

#include "core/array.hpp"
#include "parallel/communicator.hpp"

namespace strata {

/// Collective. Whether every rank can have this many more bytes, beside the others of its node.
bool has_room(const Communicator& world, Memory memory, double bytes);

/// Collective. Throws otherwise, naming `what` and the `remedy`.
void require_room(const Communicator& world, Memory memory, std::string_view what, double bytes,
                  std::string_view remedy);

}  // namespace strata
