#pragma once

#include <cstdint>
#include <string>

namespace strata {

/// The programming model through which a build reaches its GPU.
enum class GpuApi : std::uint8_t { none, cuda, hip, sycl };

/// One of the GPUs that a process can see.
struct Gpu {
  std::string name;
  /// The 16 bytes of its UUID tell it from the node's other GPUs. Its number cannot, because a
  /// batch system may show each rank its own GPU as number 0.
  std::string uuid;
  /// The address is written as Linux does, such as "0000:3b:00.0". It is empty if it is not known.
  std::string pci_address;
  int multiprocessors = 1;
  /// The arrays of such a GPU come out of the host's memory.
  bool shares_host_memory = false;
};

}  // namespace strata
