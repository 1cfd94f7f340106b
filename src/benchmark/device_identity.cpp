#include "benchmark/device_identity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "strata/core/device.hpp"

namespace strata {

std::string gpu_uuid() {
  if (!device::is_gpu()) return {};
  std::string text = "GPU";
  for (int index = 0; const unsigned char byte : device::identity()) {
    const bool starts_group = index == 0 || (index >= 4 && index <= 10 && index % 2 == 0);
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", byte);
    ++index;
  }
  return text;
}

Communicator ranks_of_device(const Communicator& world) {
  const Communicator node = world.node();
  const std::size_t own = std::hash<std::string>()(device::identity());
  const std::vector<std::size_t> devices = node.gather_all(own);
  return node.split(static_cast<int>(std::ranges::find(devices, own) - devices.begin()));
}

}  // namespace strata
