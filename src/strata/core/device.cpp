#include "strata/core/device.hpp"

#include <fmt/core.h>

#include <vector>

#include "strata/core/cuda_check.hpp"
#include "strata/core/host_loops.hpp"

namespace strata::device {
namespace {

/// Returns the execution space instances of all live Runtimes, with the innermost last.
std::vector<Execution>& instances() {
  static std::vector<Execution> stack;
  return stack;
}

/// Each Runtime asks Kokkos once and stores the answer here, because asking takes longer than a
/// small kernel.
bool tool_is_loaded = false;

Execution instance_with([[maybe_unused]] int threads) {
#if defined(KOKKOS_ENABLE_OPENMP) && !defined(KOKKOS_ENABLE_CUDA)
  if (threads != Execution().concurrency()) return Execution(threads);
#endif
  return {};
}

#ifdef KOKKOS_ENABLE_CUDA
__global__ void probe() {}
#endif

/// Throws an InputError if the GPU cannot run this build's kernels. Kokkos would abort in that
/// case, or only warn and compile them again.
void require_matching_gpu([[maybe_unused]] int gpu) {
#ifdef KOKKOS_ENABLE_CUDA
  require_success(cudaSetDevice(gpu), "the GPU cannot be opened");
  cudaFuncAttributes attributes{};
  require_success(
      cudaFuncGetAttributes(&attributes, probe),
      "this program was built for another GPU; rebuild it with a Kokkos whose Kokkos_ARCH option "
      "names this one");
#endif
}

int present_gpu() {
  int gpu = 0;  // NOLINT(misc-const-correctness): CUDA writes it
#ifdef KOKKOS_ENABLE_CUDA
  require_success(cudaGetDevice(&gpu), "the GPU cannot be opened");
#endif
  return gpu;
}

}  // namespace

bool is_gpu() { return on_gpu; }

int gpu_count() {
  int count = 0;  // NOLINT(misc-const-correctness): CUDA writes it
#ifdef KOKKOS_ENABLE_CUDA
  require_success(
      cudaGetDeviceCount(&count),
      "this is the CUDA build and it finds no GPU; check the driver and CUDA_VISIBLE_DEVICES, or "
      "use a CPU build");
#endif
  return count;
}

Runtime::Runtime()
    : Runtime(
          Kokkos::is_initialized() && !on_gpu ? Execution().concurrency() : default_host_threads(),
          present_gpu()) {}

Runtime::Runtime(int threads, int gpu) : starts_kokkos_(!Kokkos::is_initialized()) {
  if (starts_kokkos_) {
    require_matching_gpu(gpu);
    // Kokkos' warnings are about thread binding, which the caller arranges and reports.
    auto settings =
        Kokkos::InitializationSettings().set_num_threads(threads).set_disable_warnings(true);
    if (on_gpu) settings.set_device_id(gpu);
    Kokkos::initialize(settings);
  }
  tool_is_loaded = Kokkos::Tools::profileLibraryLoaded();
  instances().push_back(instance_with(threads));
}

Runtime::~Runtime() {
  instances().pop_back();
  if (starts_kokkos_) Kokkos::finalize();
}

// A CPU's kernels have ended when their launch returns, and a fence there costs locks.
void fence() {
  if constexpr (on_gpu) Execution().fence("strata::fence");
}

bool has_profiling_tool() { return tool_is_loaded; }

Region::Region(std::string_view name) {
  if (has_profiling_tool()) Kokkos::Tools::pushRegion(std::string(name));
}

Region::~Region() {
  if (has_profiling_tool()) Kokkos::Tools::popRegion();
}

int task_count() { return on_gpu ? 1 : execution().concurrency(); }

Capacity memory() {
#ifdef KOKKOS_ENABLE_CUDA
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "the GPU's memory cannot be read");
  return {.total_bytes = static_cast<double>(total), .free_bytes = static_cast<double>(free)};
#else
  return host_memory();
#endif
}

std::string identity() {
#ifdef KOKKOS_ENABLE_CUDA
  const cudaUUID_t uuid = Execution().cuda_device_prop().uuid;
  return {uuid.bytes, sizeof uuid.bytes};
#else
  return "host";
#endif
}

std::string name() {
#ifdef KOKKOS_ENABLE_CUDA
  return Execution().cuda_device_prop().name;
#else
  const std::string model = proc_field("/proc/cpuinfo", "model name");
  return model.empty() ? "CPU" : model;
#endif
}

std::string backend() {
  return fmt::format("Kokkos {}.{}.{} {}", KOKKOS_VERSION_MAJOR, KOKKOS_VERSION_MINOR,
                     KOKKOS_VERSION_PATCH, Execution::name());
}

}  // namespace strata::device

const strata::Execution& strata::execution() { return device::instances().back(); }
