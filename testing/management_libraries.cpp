// This stands in for NVML and ROCm SMI in the tests. A GPU's counter advances by a fixed
// amount whenever it is read, so a run's joules show how often each GPU was counted.
#include <array>
#include <cstdint>
#include <cstdlib>

namespace {

constexpr int success = 0;
constexpr int not_supported = 3;

/// NVIDIA's two GPUs use 100 J and 20 J.
struct NvidiaGpu {
  unsigned long long step;
  unsigned long long millijoules;
};
std::array<NvidiaGpu, 2> nvidia_gpus{{{100'000, 7}, {20'000, 1ULL << 50U}}};

/// AMD's first two devices are partitions of one GPU, which uses 3 J. The third never counts.
std::uint64_t amd_ticks = 0;

}  // namespace

extern "C" {
int nvmlInit_v2() { return success; }
int nvmlShutdown() { return success; }
int nvmlDeviceGetCount_v2(unsigned int* count) {
  *count = nvidia_gpus.size();
  return success;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned int index, void** gpu) {
  *gpu = &nvidia_gpus.at(index);
  return success;
}
int nvmlDeviceGetHandleByUUID(const char* /*uuid*/, void** gpu) {
  return nvmlDeviceGetHandleByIndex_v2(0, gpu);
}
int nvmlDeviceGetTotalEnergyConsumption(void* handle, unsigned long long* millijoules) {
  auto* const gpu = static_cast<NvidiaGpu*>(handle);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
  if (std::getenv("OLD_GPU") != nullptr && gpu == nvidia_gpus.data()) return not_supported;
  *millijoules = gpu->millijoules += gpu->step;
  return success;
}

int rsmi_init(std::uint64_t /*flags*/) { return success; }
int rsmi_shut_down() { return success; }
int rsmi_num_monitor_devices(std::uint32_t* count) {
  *count = 3;
  return success;
}
int rsmi_dev_unique_id_get(std::uint32_t device, std::uint64_t* id) {
  *id = device / 2;
  return success;
}
int rsmi_dev_energy_count_get(std::uint32_t device, std::uint64_t* ticks,
                              float* microjoules_per_tick, std::uint64_t* time) {
  *ticks = device < 2 ? amd_ticks += 200'000 : 0;
  *microjoules_per_tick = 15;
  *time = 0;
  return success;
}
}
