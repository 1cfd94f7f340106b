// MPI may take halo messages straight from a GPU's memory. If it cannot, they are staged: a kernel
// copies them through pinned host memory.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "strata/parallel/communicator.hpp"

namespace strata {

enum class GpuMpi : std::uint8_t { automatic, direct, staged };

/// Reads "auto", "direct" or "staged", and throws an InputError for anything else.
GpuMpi gpu_mpi_named(std::string_view name);

/// What decides whether direct messages would work.
struct GpuMpiFacts {
  bool library_supports = false;
  /// These are the file names of the shared libraries that MPI has loaded, among others.
  std::vector<std::string> loaded_libraries;
  /// This says that some rank cannot see a GPU that another rank of its node uses.
  bool gpus_hidden = false;
};

/// Returns why direct messages from such a GPU would fail, or an empty text if they would not.
std::string obstacle_to_direct_messages(GpuApi api, const GpuMpiFacts& facts);

/// Decides how halo messages travel, for as long as it lives. Without one, they are staged.
class MessagePath {
 public:
  /// All ranks must call this, while a device::Runtime lives.
  MessagePath(const Communicator& world, GpuMpi wanted);
  ~MessagePath();
  MessagePath(const MessagePath&) = delete;
  MessagePath& operator=(const MessagePath&) = delete;

  /// Returns whether the innermost MessagePath lets MPI address the device's memory.
  static bool is_direct();

  /// Returns "direct" or "staged", or an empty text if no rank has a GPU.
  [[nodiscard]] std::string_view name() const { return name_; }
  /// Returns what speaks against direct messages on any rank, unless staging was asked for.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

 private:
  std::string_view name_;
  std::string obstacle_;
  bool was_direct_ = is_direct();
};

}  // namespace strata
