// The Kokkos runtime and the processor that it drives, for files that include no Kokkos header.
#pragma once

#include <string>

namespace strata::device {

/// Whether kernels run on a GPU, whose memory the host cannot address.
bool is_gpu();

/// The GPUs that this process can see. Needs no Session. Throws if a GPU build sees none.
int gpu_count();

/// Kokkos runs for as long as this lives. Every Array must be gone before it is.
class Session {
 public:
  Session(int threads, int gpu);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
};

/// Waits until every kernel launched so far has finished.
void fence();

/// The host threads that run kernels; 1 on a GPU.
int task_count();

struct Capacity {
  double total_bytes = 0;
  double free_bytes = 0;
};
Capacity host_memory();
/// The memory that Arrays live in.
Capacity memory();

/// Equal on the ranks of a node whose arrays share one memory.
std::string identity();
/// The processor's model.
std::string name();
/// The Kokkos version and execution space.
std::string backend();

}  // namespace strata::device
