#include "strata/core/device.hpp"

#include "strata/core/backend.hpp"
#include "strata/core/error.hpp"
#include "strata/core/host_loops.hpp"
#include "strata/core/processor_check.hpp"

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
#if defined(KOKKOS_ENABLE_OPENMP) && !defined(STRATA_GPU)
  if (threads != Execution().concurrency()) return Execution(threads);
#endif
  return {};
}

Gpu& gpu_in_use() {
  static Gpu only;
  return only;
}

/// Throws an InputError if the GPU cannot run this build's kernels. Kokkos would abort in that
/// case, or only warn and compile them again.
void require_matching_gpu(int gpu) {
  std::string architecture;
  try {
    architecture = vendor::open(gpu);
  } catch (const std::exception& error) {
    throw InputError("{}", error.what());
  }
  if (architecture.empty()) return;
  throw InputError(
      "this program was built for another GPU; rebuild it with a Kokkos whose Kokkos_ARCH option "
      "is for {}",
      architecture);
}

}  // namespace

GpuApi gpu_api() { return vendor::api; }

const std::vector<Gpu>& visible_gpus() {
  try {
    static const std::vector<Gpu> gpus = vendor::visible_gpus();
    return gpus;
  } catch (const std::exception& error) {
    throw InputError("this {} build finds no GPU: {}, or use a CPU build", Execution::name(),
                     error.what());
  }
}

const Gpu& gpu() { return gpu_in_use(); }

bool has_graphs() {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  // Such a Kokkos waits for every kernel too.
  return false;
#else
  return vendor::has_graphs && !has_profiling_tool();
#endif
}

Runtime::Runtime()
    : Runtime(
          Kokkos::is_initialized() && !on_gpu ? Execution().concurrency() : default_host_threads(),
          gpu_count() > 0 ? vendor::present_gpu() : 0) {}

Runtime::Runtime(int threads, int gpu) : starts_kokkos_(!Kokkos::is_initialized()) {
  if (const char* const lack = processor_lacks()) throw InputError("{}{}", lack, processor_remedy);
  if (starts_kokkos_) {
    require_matching_gpu(gpu);
    // Kokkos' warnings are about thread binding, which the caller arranges and reports.
    auto settings =
        Kokkos::InitializationSettings().set_num_threads(threads).set_disable_warnings(true);
    if (on_gpu) settings.set_device_id(gpu);
    Kokkos::initialize(settings);
  }
  if (on_gpu) gpu_in_use() = visible_gpus().at(vendor::present_gpu());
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

KernelEvent::KernelEvent(const char* label) {
  if (!has_profiling_tool()) return;
  Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(execution()), &id_);
}

KernelEvent::~KernelEvent() {
  if (has_profiling_tool()) Kokkos::Tools::endParallelFor(id_);
}

int task_count() { return on_gpu ? 1 : execution().concurrency(); }

Capacity memory() { return vendor::memory(Execution()); }

std::string identity() { return on_gpu ? gpu().uuid : "host"; }

std::string name() {
  if (on_gpu) return gpu().name;
  const std::string model = proc_field("/proc/cpuinfo", "model name");
  return model.empty() ? "CPU" : model;
}

std::string backend() {
  return fmt::format("Kokkos {}.{}.{} {}", KOKKOS_VERSION_MAJOR, KOKKOS_VERSION_MINOR,
                     KOKKOS_VERSION_PATCH, Execution::name());
}

}  // namespace strata::device

const strata::Execution& strata::execution() { return device::instances().back(); }
