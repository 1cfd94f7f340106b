#include "strata/parallel/placement.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "strata/parallel/gpu_choice.hpp"

namespace strata {
namespace {

// NOLINTNEXTLINE(concurrency-mt-unsafe): read before any thread starts
bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

bool runtime_binds() { return omp_get_proc_bind() != omp_proc_bind_false; }

/// Returns the processors that the launcher gave this rank. An OpenMP runtime that binds threads
/// has already narrowed this thread to its first place, so in that case the answer is the union of
/// all places.
Processors granted_processors(const Topology& topology) {
  if (!runtime_binds()) return topology.own_processors();
  Processors processors;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    processors.insert(ids.begin(), ids.end());
  }
  return processors.empty() ? topology.own_processors() : processors;
}

struct Sharing {
  int ranks = 0;
  int position = 0;
};

/// Returns how many ranks of the node name the same resource as this rank, and how many of those
/// come before it. All ranks of the node must call this.
Sharing sharing_of(const std::string& resource, const Communicator& node) {
  const std::vector<std::string> all = node.gather_texts(resource);
  return {
      .ranks = static_cast<int>(std::ranges::count(all, resource)),
      .position = static_cast<int>(std::count(all.begin(), all.begin() + node.rank(), resource))};
}

Processors processors_of_others(const Processors& own, const Communicator& node) {
  Processors others;
  for (int rank = 0; const std::string& theirs : node.gather_texts(describe(own))) {
    if (rank++ != node.rank()) others.merge(processors_from(theirs));
  }
  return others;
}

/// Binds each OpenMP thread to its own share of the cores, and returns words for the report that
/// say whether that worked.
std::string bind_threads(const Topology& topology, const std::vector<Processors>& cores) {
  bool bound = true;
#pragma omp parallel default(none) shared(topology, cores) reduction(&& : bound)
  bound =
      topology.bind_thread(united(share_of(cores, omp_get_thread_num(), omp_get_num_threads())));
  return bound ? "bound to" : "not allowed to bind within";
}

}  // namespace

Placement::Placement(const Communicator& world, std::optional<int> threads, GpuMpi gpu_mpi)
    : threads_before_(omp_get_max_threads()) {
  const Communicator node = world.node();
  const Processors granted = granted_processors(topology_);
  const Sharing sharing = sharing_of(describe(granted), node);
  const std::vector<Processors> shared = topology_.cores_in(granted);
  const std::vector<Processors> cores = share_of(shared, sharing.position, sharing.ranks);
  const Processors own = united(cores);
  const auto room = static_cast<int>(own.size());

  cores_ = static_cast<double>(shared.size()) / sharing.ranks;

  // The static keeps OpenMP's own default, from before any Placement changed it.
  static const int openmp_default = threads_before_;
  const bool from_environment = !threads && is_set("OMP_NUM_THREADS");
  const int wanted =
      from_environment ? openmp_default : threads.value_or(static_cast<int>(cores.size()));
  threads_ = from_environment ? std::min(wanted, room) : wanted;

  std::span<const Gpu> gpus;
  world.fail_together([&] { gpus = device::visible_gpus(); });
  const int gpu = choose_gpu(node, gpus, own);
  world.fail_together([&] { runtime_.emplace(threads_, gpu); });
  omp_set_num_threads(threads_);
  working_threads_ = device::is_gpu() ? threads_ : std::min(threads_, device::task_count());
  messages_ = std::make_unique<MessagePath>(world, gpu_mpi);
  ranks_sharing_device_ = sharing_of(device::identity(), node).ranks;

  const bool crowded = sharing.ranks > std::ssize(granted);
  if (runtime_binds() && sharing.ranks == 1) {
    binding_ = "bound by OpenMP's settings within " + describe(granted);
  } else if (crowded || (!runtime_binds() && is_set("OMP_PROC_BIND"))) {
    binding_ = "unbound within " + describe(granted);
  } else {
    // This branch also binds ranks that share their OpenMP places, because OpenMP would start them
    // all on the first place.
    binding_ = bind_threads(topology_, cores) + " " + describe(own);
  }

  const auto warn_if = [&](bool condition, const std::string& text) {
    std::string first = world.first_text(condition ? text : "");
    if (!first.empty()) warnings_.push_back(std::move(first));
  };
  warn_if(crowded, fmt::format("{} ranks share the processors {}, which slows them all",
                               sharing.ranks, describe(granted)));
  // Ranks with equal sets of processors have divided them above. Sets that merely overlap are not
  // divided, so they get a warning.
  const Processors neighbors = processors_of_others(own, node);
  warn_if(!crowded && std::ranges::any_of(own, [&](int id) { return neighbors.contains(id); }),
          fmt::format("rank {} shares some of its processors {} with another rank; check the "
                      "launcher's binding",
                      world.rank(), describe(own)));
  warn_if(
      wanted > room,
      fmt::format(
          "{0} asks for {1} threads, but rank {2} is bound to {3} hardware thread(s) and runs {4} "
          "thread(s); give it more cores with mpirun --map-by slot:PE={1}, mpirun "
          "--bind-to none or srun --cpus-per-task={1}",
          from_environment ? "OMP_NUM_THREADS" : "--threads", wanted, world.rank(), room,
          threads_));
  warn_if(working_threads_ < threads_,
          fmt::format("{} runs the kernels on {} of rank {}'s {} threads; use a Kokkos with its "
                      "OpenMP back end, or start one rank for each core",
                      device::backend(), working_threads_, world.rank(), threads_));
  warn_if(gpu_mpi == GpuMpi::direct && !messages_->obstacle().empty(),
          fmt::format("direct messages may crash, because {}", messages_->obstacle()));
  const double cores_in_use = node.sum(std::min<double>(threads_, cores_));
  const auto allowed = static_cast<double>(topology_.allowed_cores());
  const bool any_gpu = world.any(device::is_gpu());
  warn_if(!any_gpu && !threads && !from_environment && cores_in_use <= allowed / 2,
          fmt::format("the ranks on {} are bound to {:.0f} of its {:.0f} cores; to use all, start "
                      "more ranks or add --bind-to none, or else set --threads",
                      host_name(), cores_in_use, allowed));
  warn_if(device::is_gpu() && threads_ == 1 && !threads && cores_in_use <= allowed / 2,
          fmt::format("rank {} has one core for its work on the host, such as the reference phase; "
                      "give it more with mpirun --bind-to none or srun --cpus-per-task",
                      world.rank()));
  std::error_code unreadable;
  warn_if(!any_gpu && std::filesystem::exists("/dev/nvidiactl", unreadable),
          "this machine has an NVIDIA driver, but this is a CPU build; to use a GPU, set "
          "Kokkos_ROOT to a Kokkos with CUDA and build the preset 'cuda'");
}

Placement::~Placement() {
  runtime_.reset();
  // OpenMP keeps its threads for the program's later loops, so each of them is released.
  if (!runtime_binds()) {
#pragma omp parallel default(none) num_threads(threads_)
    static_cast<void>(topology_.bind_thread(processors_before_));
  }
  omp_set_num_threads(threads_before_);
  static_cast<void>(topology_.bind_thread(processors_before_));
}

CorePool::CorePool(const Communicator& world) : processors_(granted_processors(topology_)) {
  processors_.merge(processors_of_others(processors_, world.node()));
}

// A refusal to bind is ignored here, because the next Placement reports it.
void CorePool::claim() const { static_cast<void>(topology_.bind_thread(processors_)); }

std::string host_name() {
  utsname system{};
  uname(&system);
  return std::data(system.nodename);
}

}  // namespace strata
