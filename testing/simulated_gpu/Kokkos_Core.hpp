// Stands in for the calls of a CUDA Kokkos that the project makes, on the simulated device.
#pragma once

#include <cmath>
#include <fstream>
#include <limits>
#include <string>
#include <utility>

#include "simulator.hpp"

#define KOKKOS_ENABLE_CUDA
#define KOKKOS_INLINE_FUNCTION inline
#define KOKKOS_FORCEINLINE_FUNCTION inline
#define KOKKOS_LAMBDA [=]
inline constexpr int KOKKOS_VERSION_MAJOR = 5;
inline constexpr int KOKKOS_VERSION_MINOR = 0;
inline constexpr int KOKKOS_VERSION_PATCH = 0;

// The inner namespace keeps these names apart from those of the real Kokkos, which is linked too.
namespace Kokkos::inline simulation {

// NOLINTBEGIN(misc-unused-using-decls): for those that include this
using std::abs;
using std::clamp;
using std::max;
using std::min;
// NOLINTEND(misc-unused-using-decls)
template <class T, std::size_t N>
using Array = std::array<T, N>;

template <class T>
void kokkos_swap(T& a, T& b) {
  std::swap(a, b);
}
template <class T>
void atomic_store(T* to, std::type_identity_t<T> value) {
  *to = value;
}
template <class T>
T atomic_load(const T* from) {
  return *from;
}
inline void memory_fence() {}
template <class T>
T atomic_fetch_add(T* to, std::type_identity_t<T> value) {
  return std::exchange(*to, *to + value);
}
template <class T>
void atomic_add(T* to, std::type_identity_t<T> value) {
  *to += value;
}
template <class T>
void atomic_max(T* to, std::type_identity_t<T> value) {
  *to = std::max(*to, value);
}

template <class T>
T atomic_compare_exchange(T* to, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return std::exchange(*to, *to == expected ? value : *to);
}

namespace Tools {
inline bool profileLibraryLoaded() { return false; }
inline void pushRegion(const std::string& /*name*/) {}
inline void popRegion() {}
inline void beginParallelFor(const char* /*name*/, int /*device*/, std::uint64_t* /*id*/) {}
inline void endParallelFor(std::uint64_t /*id*/) {}
namespace Experimental {
int device_id(const auto& /*space*/) { return 0; }
}  // namespace Experimental
}  // namespace Tools

template <simulated::Arena simulated::Device::* Which>
struct Space {
  static simulated::Arena& arena() { return simulated::device().*Which; }
};
using SharedHostPinnedSpace = Space<&simulated::Device::pinned>;
using HostSpace = Space<&simulated::Device::host>;

struct Cuda {
  using memory_space = Space<&simulated::Device::memory>;
  static const char* name() { return "SimulatedCuda"; }
  static int concurrency() { return 1; }
  static void fence(const char* /*label*/) { simulated::device().wait(); }
};
using DefaultExecutionSpace = Cuda;

struct InitializationSettings {
  InitializationSettings& set_num_threads(int /*threads*/) { return *this; }
  InitializationSettings& set_disable_warnings(bool /*disable*/) { return *this; }
  InitializationSettings& set_device_id(int /*device*/) { return *this; }
};
inline bool& is_initialized() {
  static bool running = false;
  return running;
}
inline void initialize(const InitializationSettings& /*settings*/) { is_initialized() = true; }

/// Leaves the device's counts in the file that SIMULATED_GPU_COUNTS names.
inline void finalize() {
  simulated::Device& device = simulated::device();
  device.wait();
  is_initialized() = false;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
  if (const char* const path = std::getenv("SIMULATED_GPU_COUNTS")) {
    std::ofstream(path) << R"({"launches":)" << device.launches << R"(,"waits":)" << device.waits
                        << R"(,"copied_bytes":)" << device.copied_bytes << "}\n";
  }
}

template <class In>
void* kokkos_malloc(const std::string& /*label*/, std::size_t bytes) {
  return In::arena().allocate(bytes);
}
template <class In>
void kokkos_free(void* address) {
  simulated::device().wait();
  In::arena().release(address);
}

inline constexpr int Unmanaged = 1;
template <int>
struct MemoryTraits {};
template <class Pointer, class In, class Traits>
struct View {
  View(Pointer address, std::size_t count) : data(address), bytes(count * sizeof(*address)) {}
  Pointer data;
  std::size_t bytes;
};
template <class To, class From>
void deep_copy(const To& to, const From& from) {
  simulated::device().copy(to.data, from.data, to.bytes);
}
template <class To, class From>
void deep_copy(Cuda /*space*/, const To& to, const From& from) {
  simulated::device().launch([=] { std::memcpy(to.data, from.data, to.bytes); });
}

template <class>
struct IndexType {};
template <int, int>
struct LaunchBounds {};
namespace Experimental::WorkItemProperty {
struct HintLightWeight_t {};
}  // namespace Experimental::WorkItemProperty

struct Indices {
  Indices(Cuda /*space*/, std::int64_t first, std::int64_t last) : begin(first), end(last) {
    simulated::require(begin <= end, "a range ends before it begins\n");
  }
  std::int64_t begin;
  std::int64_t end;
};
template <class...>
using RangePolicy = Indices;

template <class Body>
void parallel_for(const char* /*label*/, Indices range, const Body& body) {
  if (range.begin == range.end) return;
  simulated::device().launch([=] {
    simulated::warp().run(range.end - range.begin, [&](std::int64_t i) { body(range.begin + i); });
  });
}

template <class T>
struct Max {
  explicit Max(T& result) : to(&result) {}
  T* to;
};
/// Sets a result to its reduction's identity.
template <class T>
T& started(const Max<T>& result) {
  return *result.to = std::numeric_limits<T>::lowest();
}
template <class T>
  requires std::is_arithmetic_v<T>
T& started(T& result) {
  return result = 0;
}

template <class Body, class... Results>
void parallel_reduce(const char* label, Indices range, const Body& body, Results&&... results) {
  [&](auto&... parts) {
    parallel_for(label, range, [&](std::int64_t i) { body(i, parts...); });
    simulated::device().wait();
  }(started(results)...);
}

template <class Body, class Value>
Value second_parameter(void (Body::*)(std::int64_t, Value&, bool) const);

template <class Body, class... Total>
void parallel_scan(const char* /*label*/, Indices range, const Body& body, Total&... total) {
  simulated::device().launch([=, &total...] {
    for (const bool final : {false, true}) {
      decltype(second_parameter(&Body::operator())) before = 0;
      for (std::int64_t i = range.begin; i < range.end; ++i) body(i, before, final);
      ((total = before), ...);
    }
  });
  if (sizeof...(total) > 0) simulated::device().wait();
}

template <class T>
struct Sum {
  explicit Sum(T& result) : to(&result) {}
  T* to;
};
inline int PerTeam(int bytes) { return bytes; }
struct Teams {
  using member_type = simulated::Member;
  Teams(Cuda /*space*/, int teams, int threads) : count(teams), size(threads) {}
  Teams& set_scratch_size(int /*level*/, int /*bytes*/) { return *this; }
  int count;
  int size;
};
template <class...>
using TeamPolicy = Teams;

template <class Body>
void parallel_for(const char* /*label*/, Teams teams, const Body& body) {
  simulated::device().launch([=] {
    for (int team = teams.count - 1; team >= 0; --team) simulated::run_team(team, teams.size, body);
  });
}

}  // namespace Kokkos::inline simulation
