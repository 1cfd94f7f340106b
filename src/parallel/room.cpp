#include "parallel/room.hpp"

#include "core/device.hpp"
#include "core/error.hpp"

namespace strata {
namespace {

/// The need and the room of the lowest rank that lacks it, or nothing.
std::string shortage(const Communicator& world, Memory memory, double bytes) {
  // Asking takes longer than solving a small system.
  constexpr double always_fits = 2e7;
  if (world.max(bytes) < always_fits) return {};
  const bool on_gpu = memory == Memory::device && device::is_gpu();
  const double on_node = world.node().sum(bytes);
  const double needed = on_gpu ? bytes : on_node;
  const double free = (on_gpu ? device::memory() : device::host_memory()).free_bytes;
  return world.first_text(
      needed <= free ? ""
                     : fmt::format("{:.3g} GB of {} memory, and {:.3g} GB are free", needed / 1e9,
                                   on_gpu ? "a GPU's" : "a node's", free / 1e9));
}

}  // namespace

bool has_room(const Communicator& world, Memory memory, double bytes) {
  return shortage(world, memory, bytes).empty();
}

void require_room(const Communicator& world, Memory memory, std::string_view what, double bytes,
                  std::string_view remedy) {
  const std::string lack = shortage(world, memory, bytes);
  if (!lack.empty()) throw InputError("{} needs {}; {}", what, lack, remedy);
}

}  // namespace strata
