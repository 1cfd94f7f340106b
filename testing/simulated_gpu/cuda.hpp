// The calls of CUDA that the project makes, on the simulated device.
#pragma once

#include <sstream>

#include "simulator.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, modernize-avoid-c-arrays): CUDA's own names and types

#define __CUDA_ARCH__
#define __global__

struct float2 {
  float x, y;
};
struct double2 {
  double x, y;
};

template <class T>
T __ldcs(const T* address) {
  simulated::require(reinterpret_cast<std::uintptr_t>(address) % sizeof(T) == 0,
                     "a load is misaligned\n");
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}
inline unsigned __activemask() { return 0; }
inline void __syncwarp(unsigned /*mask*/) {}
inline double __shfl_down_sync(unsigned /*mask*/, double value, int distance) {
  const simulated::Member* const member = simulated::Member::running();
  return member != nullptr ? member->shuffle_down(value, distance)
                           : simulated::warp().shuffle_down(value, distance);
}

struct cudaUUID_t {
  char bytes[16];
};

// NOLINTEND(bugprone-reserved-identifier, modernize-avoid-c-arrays)

namespace simulated {

inline int chosen_gpu = 0;

/// Each entry of CUDA_VISIBLE_DEVICES is a GPU, whose UUID starts with that entry's letters.
inline std::vector<cudaUUID_t> visible_gpus() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  std::istringstream list(visible != nullptr ? visible : "0");
  std::vector<cudaUUID_t> gpus;
  for (std::string entry; std::getline(list, entry, ',');) {
    entry.copy(gpus.emplace_back().bytes, sizeof(cudaUUID_t));
  }
  return gpus;
}

}  // namespace simulated

enum cudaError_t : std::uint8_t { cudaSuccess, cudaErrorNoDevice };
enum cudaStreamCaptureMode : std::uint8_t { cudaStreamCaptureModeRelaxed };
struct cudaFuncAttributes {};
struct cudaStream_t {};
using cudaGraph_t = simulated::Kernels*;
using cudaGraphExec_t = simulated::Kernels*;

inline const char* cudaGetErrorString(cudaError_t /*error*/) { return "no simulated device"; }
inline cudaError_t cudaSetDevice(int device) {
  simulated::chosen_gpu = device;
  return cudaSuccess;
}
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/,
                                         void (* /*kernel*/)()) {
  return cudaSuccess;
}

inline cudaError_t cudaGetDevice(int* device) {
  *device = simulated::chosen_gpu;
  return cudaSuccess;
}
inline cudaError_t cudaGetDeviceCount(int* count) {
  *count = static_cast<int>(simulated::visible_gpus().size());
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

inline cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = simulated::device().memory.capacity();
  *free = *total - simulated::device().memory.used();
  return cudaSuccess;
}

inline cudaError_t cudaStreamBeginCapture(cudaStream_t /*stream*/, cudaStreamCaptureMode /*mode*/) {
  simulated::device().recording = true;
  return cudaSuccess;
}
inline cudaError_t cudaStreamEndCapture(cudaStream_t /*stream*/, cudaGraph_t* graph) {
  simulated::device().recording = false;
  *graph = new simulated::Kernels(std::exchange(simulated::device().recorded, {}));
  return cudaSuccess;
}
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph) {
  *runnable = new simulated::Kernels(*graph);
  return cudaSuccess;
}
inline cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t /*stream*/) {
  simulated::device().launch([kernels = *runnable] {
    for (const auto& kernel : kernels) kernel();
  });
  return cudaSuccess;
}
inline void cudaGraphDestroy(cudaGraph_t graph) { delete graph; }
inline void cudaGraphExecDestroy(cudaGraphExec_t runnable) { delete runnable; }
