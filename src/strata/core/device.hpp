// This header gives access to the Kokkos runtime and its processor without including any Kokkos
// header.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "strata/core/gpu.hpp"
#include "strata/core/host_memory.hpp"

namespace strata::device {

GpuApi gpu_api();
/// Returns whether kernels run on a GPU, whose memory the host cannot address.
inline bool is_gpu() { return gpu_api() != GpuApi::none; }

/// Returns the GPUs that this process can see, of which a CPU build has none. It needs no Runtime.
/// Throws an InputError if a GPU build sees none.
const std::vector<Gpu>& visible_gpus();
inline int gpu_count() { return static_cast<int>(visible_gpus().size()); }
/// Returns the GPU that the Runtime uses. In a CPU build, it has no name.
const Gpu& gpu();
/// Returns whether the device's arrays take nothing of the host's memory.
inline bool has_own_memory() { return is_gpu() && !gpu().shares_host_memory; }
/// Returns whether the device can replay launches. It cannot while a Kokkos Tool is loaded, which
/// waits for every kernel.
bool has_graphs();

/// Kokkos runs for as long as this object lives, and every Array must be destroyed before it. If
/// Kokkos is running already, the object only sets the number of threads.
class Runtime {
 public:
  Runtime(int threads, int gpu);
  /// Keeps the threads and the GPU that the program has chosen through OpenMP, Kokkos or the
  /// GPU's own runtime.
  Runtime();
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

 private:
  bool starts_kokkos_;
};

/// Waits until every kernel launched so far has finished.
void fence();

/// Returns whether a Kokkos Tool has been loaded, for example through KOKKOS_TOOLS_LIBS.
bool has_profiling_tool();

/// While this object lives, a Kokkos Tool lists all kernels under the given name.
class Region {
 public:
  explicit Region(std::string_view name);
  ~Region();
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
};

/// Tells a Kokkos Tool of a kernel that is launched while this object lives, but not by Kokkos.
class KernelEvent {
 public:
  explicit KernelEvent(const char* label);
  ~KernelEvent();
  KernelEvent(const KernelEvent&) = delete;
  KernelEvent& operator=(const KernelEvent&) = delete;

 private:
  std::uint64_t id_ = 0;
};

/// Returns into how many tasks a kernel is divided: one for each thread on a CPU, and 1 on a GPU.
int task_count();

/// Returns the capacity of the device's memory, which on a CPU is the host's.
Capacity memory();

/// Returns a key that is equal on those ranks of a node whose arrays share one memory.
std::string identity();
/// Returns the model name of the GPU or the CPU.
std::string name();
/// Returns the version of Kokkos and the name of its execution space.
std::string backend();

}  // namespace strata::device
