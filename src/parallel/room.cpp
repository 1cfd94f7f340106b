#include "parallel/room.hpp"

#include "core/device.hpp"
#include "core/error.hpp"

namespace strata {
namespace {

/// The need and the room of the lowest rank that lacks it, or nothing.
std::string first_shortage(const Communicator& world, Memory memory, double bytes) {
  if (world.max(bytes) < bytes_that_always_fit) return {};
  const bool on_gpu = memory == Memory::device && device::is_gpu();
  const double on_node = world.node().sum(on_gpu ? 0 : bytes);
  return world.first_text(shortage(memory, on_gpu ? bytes : on_node).value_or(Shortage()).text);
}

}  // namespace

bool has_room(const Communicator& world, Memory memory, double bytes) {
  return first_shortage(world, memory, bytes).empty();
}

void require_room(const Communicator& world, Memory memory, std::string_view what, double bytes,
                  std::string_view remedy) {
  const std::string lack = first_shortage(world, memory, bytes);
  if (!lack.empty()) throw InputError("{} needs {}; {}", what, lack, remedy);
}

}  // namespace strata
