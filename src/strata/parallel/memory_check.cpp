#include "strata/parallel/memory_check.hpp"

#include "strata/core/device.hpp"
#include "strata/core/error.hpp"

namespace strata {
namespace {

thread_local const MemoryShare* present_share = nullptr;

bool is_gpu_memory(Memory memory) { return memory == Memory::device && device::is_gpu(); }

Capacity capacity_of(Memory memory) {
  return is_gpu_memory(memory) ? device::memory() : host_memory();
}

/// Returns the sum of `value` over the ranks that use the same memory as this one. All ranks must
/// call this.
double sum_over_sharers(const Communicator& world, Memory memory, double value) {
  if (world.size() == 1) return value;
  struct Claim {
    std::size_t memory;
    double value;
  };
  const Claim own{
      .memory = is_gpu_memory(memory) ? std::hash<std::string>()(device::identity()) : 0,
      .value = value};
  double sum = 0;
  for (const Claim& claim : world.node().gather_all(own)) {
    if (claim.memory == own.memory) sum += claim.value;
  }
  return sum;
}

/// Returns the worse of the shortages of memory and of address space, if there is any. This process
/// needs `own` bytes, and all processes that share the `room` need `together`.
std::optional<Shortage> shortage_in(Memory memory, const Capacity& room, double own,
                                    double together) {
  std::optional<Shortage> lack;
  if (together > room.free_bytes) {
    lack = {
        .share = room.free_bytes / together,
        .text = fmt::format("{:.2f} GB of {} memory, and {:.2f} GB are free", together / 1e9,
                            is_gpu_memory(memory) ? "a GPU's" : "a node's", room.free_bytes / 1e9)};
    if (room.limit_bytes > 0) {
      lack->text += fmt::format(" under the cgroup's limit of {:.2f} GB", room.limit_bytes / 1e9);
    }
  }
  // A process maps more memory than it touches, because of the alignment to huge pages and the
  // threads' heaps.
  const double mapped = 1.1 * own + std::min(own, 2e8);
  const double addresses = free_address_space();
  if (!is_gpu_memory(memory) && addresses < mapped * (lack ? lack->share : 1)) {
    lack = {
        .share = addresses / mapped,
        .text = fmt::format("{:.2f} GB of a rank's address space, and 'ulimit' leaves {:.2f} GB",
                            mapped / 1e9, addresses / 1e9)};
  }
  return lack;
}

std::optional<Shortage> shortage_alone(double bytes) {
  return shortage_in(Memory::device, capacity_of(Memory::device), bytes, bytes);
}

std::string first_shortage(const Communicator& world, Memory memory, double bytes) {
  if (world.max(bytes) < bytes_that_always_fit) return {};
  return world.first_text(find_shortage(world, memory, bytes).value_or(Shortage()).text);
}

}  // namespace

std::optional<Shortage> find_shortage(const Communicator& world, Memory memory, double bytes,
                                      std::optional<int> planned_ranks) {
  const double running = sum_over_sharers(world, memory, bytes);
  std::optional<Shortage> lack = shortage_in(memory, capacity_of(memory), bytes,
                                             planned_ranks ? *planned_ranks * bytes : running);
  if (memory != Memory::device || !world.node().any(device::gpu().shares_host_memory)) return lack;
  // All arrays on the node then come out of one memory, which programs on the host use too.
  const double on_node =
      sum_over_sharers(world, Memory::host, device::has_own_memory() ? 0 : bytes);
  return lack ? lack : shortage_in(Memory::host, host_memory(), bytes, on_node);
}

bool has_room(const Communicator& world, Memory memory, double bytes) {
  return first_shortage(world, memory, bytes).empty();
}

void require_room(const Communicator& world, Memory memory, std::string_view what, double bytes,
                  std::string_view remedy) {
  const std::string lack = first_shortage(world, memory, bytes);
  if (!lack.empty()) throw ResourceError("{} needs {}; {}", what, lack, remedy);
}

MemoryShare::MemoryShare(const Communicator& world, Count entries)
    : fraction_(static_cast<double>(entries + 1) /
                sum_over_sharers(world, Memory::device, static_cast<double>(entries + 1))) {
  if (fraction_ < 1) room_ = capacity_of(Memory::device);
  present_share = this;
}

MemoryShare::~MemoryShare() { present_share = nullptr; }

std::optional<Shortage> MemoryShare::shortage(double bytes) const {
  if (!room_) return shortage_alone(bytes);
  const auto taken = static_cast<double>(allocated_bytes() - allocated_before_);
  return shortage_in(Memory::device, *room_, bytes, (taken + bytes) / fraction_);
}

void require_free_memory(std::string_view what, double bytes, std::string_view remedy) {
  if (bytes < bytes_that_always_fit) return;
  const std::optional<Shortage> lack =
      present_share != nullptr ? present_share->shortage(bytes) : shortage_alone(bytes);
  if (lack) throw LocalShortage(fmt::format("{} needs {}; {}", what, lack->text, remedy));
}

}  // namespace strata
