#include "strata/parallel/gpu_mpi.hpp"

#include <link.h>

#include <algorithm>
#include <filesystem>

#include "strata/core/device.hpp"
#include "strata/core/error.hpp"

namespace strata {
namespace {

bool messages_are_direct = false;

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->push_back(
            std::filesystem::path(library->dlpi_name).filename());
        return 0;
      },
      &names);
  return names;
}

/// All ranks of the node must call this.
bool misses_a_neighbors_gpu(const Communicator& node) {
  bool misses = false;
  for (const std::string& uuid : node.gather_texts(device::gpu().uuid)) {
    misses |= !uuid.empty() && std::ranges::count(device::visible_gpus(), uuid, &Gpu::uuid) == 0;
  }
  return misses && device::is_gpu();
}

}  // namespace

GpuMpi gpu_mpi_named(std::string_view name) {
  if (name == "auto") return GpuMpi::automatic;
  if (name == "direct") return GpuMpi::direct;
  if (name == "staged") return GpuMpi::staged;
  throw InputError("'{}' is not one of auto, direct and staged", name);
}

std::string obstacle_to_direct_messages(GpuApi api, const GpuMpiFacts& facts) {
  const auto has_loaded = [&](std::string_view start) {
    return std::ranges::any_of(facts.loaded_libraries,
                               [&](const std::string& name) { return name.starts_with(start); });
  };
  if (!facts.library_supports) return "MPI reports no support for this GPU";
  // Open MPI answers for itself alone. MPICH can copy for a UCX that does not know the GPU.
  const char* const transport = api == GpuApi::cuda ? "libuct_cuda." : "libuct_rocm.";
  if (has_loaded("libopen-pal.") && has_loaded("libucp.") && !has_loaded(transport)) {
    return "Open MPI has loaded a UCX without support for this GPU";
  }
  // Between the ranks of a node, MPI opens the other's GPU, and aborts if it cannot.
  if (facts.gpus_hidden) return "a node's ranks cannot see each other's GPUs";
  return {};
}

MessagePath::MessagePath(const Communicator& world, GpuMpi wanted) {
  if (!world.any(device::is_gpu())) return;
  if (wanted != GpuMpi::staged && world.size() > 1) {
    const GpuMpiFacts facts{.library_supports = Communicator::supports(device::gpu_api()),
                            .loaded_libraries = loaded_libraries(),
                            .gpus_hidden = misses_a_neighbors_gpu(world.node())};
    obstacle_ = world.first_text(
        device::is_gpu() ? obstacle_to_direct_messages(device::gpu_api(), facts) : "");
  }
  messages_are_direct = wanted == GpuMpi::automatic ? world.size() > 1 && obstacle_.empty()
                                                    : wanted == GpuMpi::direct;
  name_ = messages_are_direct ? "direct" : "staged";
}

MessagePath::~MessagePath() { messages_are_direct = was_direct_; }

bool MessagePath::is_direct() { return messages_are_direct; }

}  // namespace strata
