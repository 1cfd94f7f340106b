#include "strata/core/array.hpp"

#include <sys/mman.h>

#include <atomic>

#include "strata/core/backend.hpp"
#include "strata/core/device.hpp"
#include "strata/core/error.hpp"
#include "strata/core/host_loops.hpp"

namespace strata {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// Returns the count of allocated bytes. It is global because memory belongs to the whole process.
std::atomic<Count>& live_bytes() {
  static std::atomic<Count> bytes = 0;
  return bytes;
}

/// Returns how many bytes past the start of a huge page the next array begins. If all arrays began
/// exactly on one, their elements of equal index would compete for the same cache sets.
std::size_t next_stagger() {
  constexpr std::size_t step = std::size_t{17} * 64;
  constexpr std::size_t positions = 61;
  static std::atomic<std::size_t> arrays = 0;
  return arrays++ % positions * step;
}

void* reserve(const std::string& label, std::size_t bytes, Memory memory) {
  try {
    if (memory == Memory::staging) return Kokkos::kokkos_malloc<StagingMemory>(label, bytes);
    if (memory == Memory::host) return Kokkos::kokkos_malloc<Kokkos::HostSpace>(label, bytes);
    return Kokkos::kokkos_malloc<DeviceMemory>(label, bytes);
  } catch (const std::exception&) {
    // A GPU that has faulted refuses allocations too. The fence then reports that fault instead.
    device::fence();
    throw LocalShortage(fmt::format(
        "out of {} memory: '{}' needs {:.2f} GB beside {:.2f} GB in use; choose a smaller size",
        on_gpu && memory == Memory::device ? "GPU" : "host", label,
        static_cast<double>(bytes) / 1e9, static_cast<double>(live_bytes()) / 1e9));
  }
}

template <class Space, class Byte>
auto bytes_at(Byte* address, std::size_t bytes) {
  return Kokkos::View<Byte*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(address, bytes);
}

template <class To, class From>
void copy(void* to, const void* from, std::size_t bytes) {
  Kokkos::deep_copy(bytes_at<To>(static_cast<char*>(to), bytes),
                    bytes_at<From>(static_cast<const char*>(from), bytes));
}

/// A GPU's driver copies ordinary memory through a pinned buffer, on one thread. Here all threads
/// fill one buffer while the device empties another.
void copy_through_staging(char* to, const char* from, Count bytes) {
  constexpr Count piece = 8'000'000;
  Array<char> buffers("copy buffers", 2 * piece, Memory::staging);
  for (Count done = 0; done < bytes; done += piece) {
    const Count size = std::min(piece, bytes - done);
    char* const buffer = buffers.data() + done % (2 * piece);
    on_host_shares(host_tasks(size), size, [&](int, Count first, Count end) {
      std::copy(from + done + first, from + done + end, buffer + first);
    });
    device::fence();
    Kokkos::deep_copy(execution(), bytes_at<DeviceMemory>(to + done, size),
                      bytes_at<StagingMemory>(buffer, size));
  }
  device::fence();
}

}  // namespace

Count allocated_bytes() { return live_bytes(); }

detail::Allocation detail::allocate(const std::string& label, std::size_t bytes, Memory memory) {
  if (bytes == 0) return {};
  const bool huge = (!on_gpu || memory == Memory::host) && bytes >= huge_page;
  const std::size_t stagger = huge ? next_stagger() : 0;
  const std::size_t used = huge ? divide_up(stagger + bytes, huge_page) * huge_page : bytes;
  std::size_t reserved = huge ? used + huge_page : used;
  void* const allocation = reserve(label, reserved, memory);
  void* start = allocation;
  if (huge) {
    std::align(huge_page, used, start, reserved);
#ifdef MADV_HUGEPAGE
    madvise(start, used, MADV_HUGEPAGE);
#endif
  }
  live_bytes() += static_cast<Count>(bytes);
  return {static_cast<char*>(start) + stagger,
          Release{.allocation = allocation, .bytes = bytes, .memory = memory}};
}

detail::Allocation detail::mirror(const std::string& label, const Allocation& from, Memory memory) {
  if (!from) return {};
  const std::size_t bytes = from.get_deleter().bytes;
  if (!on_gpu || from.get_deleter().memory == memory) {
    return {from.get(), Release{.allocation = nullptr, .bytes = bytes, .memory = memory}};
  }
  Allocation to = allocate(label, bytes, memory);
  (memory == Memory::device ? copy_to_device : copy_to_host)(to.get(), from.get(), bytes);
  return to;
}

void detail::Release::operator()(void* /*aligned*/) const {
  if (allocation == nullptr) return;
  live_bytes() -= static_cast<Count>(bytes);
  if (memory == Memory::device) Kokkos::kokkos_free<DeviceMemory>(allocation);
  if (memory == Memory::staging) Kokkos::kokkos_free<StagingMemory>(allocation);
  if (memory == Memory::host) Kokkos::kokkos_free<Kokkos::HostSpace>(allocation);
}

void detail::copy_to_device(void* to, const void* from, std::size_t bytes) {
  // Less than this would not repay pinning the buffers.
  constexpr std::size_t least_staged = std::size_t{64} << 20U;
  if (on_gpu && bytes >= least_staged) {
    copy_through_staging(static_cast<char*>(to), static_cast<const char*>(from),
                         static_cast<Count>(bytes));
    return;
  }
  copy<DeviceMemory, Kokkos::HostSpace>(to, from, bytes);
}

void detail::copy_to_host(void* to, const void* from, std::size_t bytes) {
  copy<Kokkos::HostSpace, DeviceMemory>(to, from, bytes);
}

}  // namespace strata
