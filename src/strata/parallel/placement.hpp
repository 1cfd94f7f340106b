#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "strata/core/device.hpp"
#include "strata/parallel/communicator.hpp"
#include "strata/parallel/cores.hpp"
#include "strata/parallel/gpu_mpi.hpp"

namespace strata {

/// Gives this rank its cores, threads and GPU, and runs Kokkos on them for as long as it lives.
class Placement {
 public:
  /// Without `threads`, the rank takes OMP_NUM_THREADS threads, but no more than it has hardware
  /// threads. If that variable is not set either, it takes one thread for each of its cores. All
  /// ranks must call this.
  Placement(const Communicator& world, std::optional<int> threads,
            GpuMpi gpu_mpi = GpuMpi::automatic);
  /// Restores the calling thread's binding and OpenMP's number of threads.
  ~Placement();
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

  /// Returns the threads that run the kernels of a CPU, or the host's work beside a GPU.
  [[nodiscard]] int threads() const { return working_threads_; }
  /// Returns how many of the node's cores this rank has. The number may be a fraction if ranks
  /// share cores.
  [[nodiscard]] double cores() const { return cores_; }
  /// Returns how many ranks share the memory in which this rank's arrays live.
  [[nodiscard]] int ranks_sharing_device() const { return ranks_sharing_device_; }
  /// Describes in words where this rank's threads run.
  [[nodiscard]] const std::string& binding() const { return binding_; }
  [[nodiscard]] const MessagePath& messages() const { return *messages_; }
  /// Returns the warnings about the placement. Each comes from the lowest rank to which it applies.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Topology topology_;
  Processors processors_before_ = topology_.own_processors();
  int threads_before_;
  int threads_ = 1;
  int working_threads_ = 1;
  double cores_ = 1;
  int ranks_sharing_device_ = 1;
  std::string binding_;
  std::vector<std::string> warnings_;
  std::optional<device::Runtime> runtime_;
  std::unique_ptr<MessagePath> messages_;
};

/// The processors that the launcher gave all ranks of this node together.
class CorePool {
 public:
  /// All ranks must call this, before any Placement has narrowed their binding.
  explicit CorePool(const Communicator& world);

  /// Lets the calling thread run on all processors of the pool, so that the next Placement or child
  /// process may use them too.
  void claim() const;
  [[nodiscard]] int size() const { return static_cast<int>(processors_.size()); }
  /// Returns how many cores the processors belong to.
  [[nodiscard]] int cores() const {
    return static_cast<int>(topology_.cores_in(processors_).size());
  }

 private:
  Topology topology_;
  Processors processors_;
};

std::string host_name();

}  // namespace strata
