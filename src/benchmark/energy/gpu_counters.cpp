#include <dlfcn.h>

#include <memory>
#include <set>

#include "benchmark/energy/counters.hpp"

namespace strata {
namespace {

/// A vendor's management library, whose functions return 0 for success. It is never unloaded,
/// because CUDA and MPI may use it too.
class ManagementLibrary {
 public:
  ManagementLibrary(std::initializer_list<const char*> files, const char* shut_down)
      : shut_down_(shut_down) {
    for (const char* file : files) {
      if (handle_ == nullptr) handle_ = dlopen(file, RTLD_LAZY);
    }
  }
  ~ManagementLibrary() {
    if (started_) static_cast<void>(call(shut_down_));
  }
  ManagementLibrary(const ManagementLibrary&) = delete;
  ManagementLibrary& operator=(const ManagementLibrary&) = delete;

  /// If the library does not start, every later call fails.
  template <class... Arguments>
  void start(const char* function, Arguments... arguments) {
    started_ = call(function, arguments...);
    if (!started_) handle_ = nullptr;
  }

  /// Returns whether the function exists and has succeeded.
  template <class... Arguments>
  [[nodiscard]] bool call(const char* function, Arguments... arguments) const {
    void* const address = handle_ != nullptr ? dlsym(handle_, function) : nullptr;
    return address != nullptr &&
           reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) == 0;
  }

 private:
  void* handle_ = nullptr;
  const char* shut_down_;
  bool started_ = false;
};

std::shared_ptr<ManagementLibrary> start_nvml() {
  auto nvml = std::make_shared<ManagementLibrary>(
      std::initializer_list<const char*>{"libnvidia-ml.so.1"}, "nvmlShutdown");
  nvml->start("nvmlInit_v2");
  return nvml;
}

/// `find_gpu` is one of NVML's functions that turn a `key` into a device.
template <class Key>
EnergyCounter nvml_counter(const std::shared_ptr<ManagementLibrary>& nvml, const char* find_gpu,
                           Key key) {
  void* gpu = nullptr;
  const bool found = nvml->call(find_gpu, key, &gpu);
  const auto read = [=]() -> std::optional<double> {
    unsigned long long millijoules = 0;
    if (!found || !nvml->call("nvmlDeviceGetTotalEnergyConsumption", gpu, &millijoules)) return {};
    return 1e-3 * static_cast<double>(millijoules);
  };
  return {.domain = EnergyDomain::gpu, .read = read};
}

}  // namespace

std::vector<EnergyCounter> nvidia_counters() {
  const auto nvml = start_nvml();
  unsigned int gpus = 0;
  if (!nvml->call("nvmlDeviceGetCount_v2", &gpus)) return {};
  std::vector<EnergyCounter> counters;
  counters.reserve(gpus);
  for (unsigned int gpu = 0; gpu < gpus; ++gpu) {
    counters.push_back(nvml_counter(nvml, "nvmlDeviceGetHandleByIndex_v2", gpu));
  }
  return counters;
}

EnergyCounter nvidia_counter(const std::string& uuid) {
  return nvml_counter(start_nvml(), "nvmlDeviceGetHandleByUUID", uuid.c_str());
}

std::vector<EnergyCounter> amd_counters(const std::filesystem::path& root) {
  // Without its driver the library prints errors, and would do so on every node.
  std::error_code unreadable;
  if (!std::filesystem::exists(root / "sys/module/amdgpu", unreadable)) return {};
  // The library's version changes with ROCm's, and Debian's has no plain name without its headers.
  const auto smi = std::make_shared<ManagementLibrary>(
      std::initializer_list<const char*>{"librocm_smi64.so", "/opt/rocm/lib/librocm_smi64.so",
                                         "librocm_smi64.so.1"},
      "rsmi_shut_down");
  smi->start("rsmi_init", std::uint64_t{0});
  std::uint32_t gpus = 0;
  if (!smi->call("rsmi_num_monitor_devices", &gpus)) return {};
  std::vector<EnergyCounter> counters;
  std::set<std::uint64_t> seen;
  for (std::uint32_t gpu = 0; gpu < gpus; ++gpu) {
    const auto read = [=]() -> std::optional<double> {
      std::uint64_t ticks = 0;
      float microjoules_per_tick = 0;
      std::uint64_t time = 0;
      if (!smi->call("rsmi_dev_energy_count_get", gpu, &ticks, &microjoules_per_tick, &time)) {
        return {};
      }
      return 1e-6 * microjoules_per_tick * static_cast<double>(ticks);
    };
    // A package of two dies may count all its energy on the first, and none on the second.
    if (read() == 0.0) continue;
    // The partitions of one GPU are listed as devices with the same identifier.
    std::uint64_t id = 0;
    if (smi->call("rsmi_dev_unique_id_get", gpu, &id) && !seen.insert(id).second) continue;
    counters.push_back({.domain = EnergyDomain::gpu, .read = read});
  }
  return counters;
}

}  // namespace strata
