#include <mpi.h>
#include <unistd.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <array>
#include <cstdlib>
#include <thread>

#include "strata/core/error.hpp"
#include "strata/parallel/mpi.hpp"

namespace strata {
namespace {

bool all_done(std::span<MPI_Request> requests) {
  int done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
  return done != 0;
}

}  // namespace

struct Communicator::Handle {
  /// Holding the parent keeps MPI running until this communicator has been freed. A communicator
  /// that was copied directly from an MPI_Comm has no parent.
  std::shared_ptr<Handle> parent;
  MPI_Comm comm = MPI_COMM_NULL;
  /// The node's communicator is made once and kept, because a split gathers data from every rank.
  MPI_Comm node = MPI_COMM_NULL;
  bool ends_mpi = false;
  /// A run is crowded if some node has more ranks than processors. Waiting ranks must then yield,
  /// or MPICH would spin away whole time slices while the rank that it waits for has no core.
  bool crowded;

  explicit Handle(std::shared_ptr<Handle> origin)
      : parent(std::move(origin)), crowded(parent && parent->crowded) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended != 0) return;
    if (node != MPI_COMM_NULL) MPI_Comm_free(&node);
    if (comm != MPI_COMM_NULL && (!parent || comm != parent->node)) MPI_Comm_free(&comm);
    if (ends_mpi) MPI_Finalize();
  }

  void wait_for(std::span<MPI_Request> requests) const {
    while (crowded && !all_done(requests)) std::this_thread::yield();
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  /// Starts one of MPI's non-blocking collectives on this communicator, and waits for it.
  template <class Start, class... Arguments>
  void complete(const Start& start, Arguments... arguments) const {
    MPI_Request request = MPI_REQUEST_NULL;
    start(arguments..., comm, &request);
    wait_for({&request, 1});  // NOLINT(*MPI-Checker): it does not see into a span
  }

  /// Calls the first of two forms of a collective, unless the run is crowded. Only the blocking
  /// form gets MPI's fastest algorithms; the other may send a message from every rank to every
  /// other.
  template <class Blocking, class Start, class... Arguments>
  void collective(const Blocking& blocking, const Start& start, Arguments... arguments) const {
    if (crowded) {
      complete(start, arguments...);
    } else {
      blocking(arguments..., comm);
    }
  }
};

struct MpiAccess {
  /// Duplicates `comm`, which keeps our messages apart from those of a program that uses the
  /// library.
  static Communicator copy_of(MPI_Comm comm, bool ends_mpi) {
    auto handle = std::make_shared<Communicator::Handle>(nullptr);
    handle->ends_mpi = ends_mpi;
    MPI_Comm_dup(comm, &handle->comm);
    Communicator copy(handle, std::make_shared<Counters>());
    handle->crowded = copy.any(copy.node().size() > sysconf(_SC_NPROCESSORS_ONLN));
    return copy;
  }
};

Communicator::Communicator(std::shared_ptr<Handle> handle, std::shared_ptr<Counters> counters)
    : handle_(std::move(handle)), counters_(std::move(counters)) {
  MPI_Comm_rank(handle_->comm, &rank_);
  MPI_Comm_size(handle_->comm, &size_);
}

Communicator Communicator::start() {
  int started = 0;
  MPI_Initialized(&started);
  int provided = 0;
  if (started == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return MpiAccess::copy_of(MPI_COMM_WORLD, started == 0);
}

Communicator communicator_of(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  return MpiAccess::copy_of(comm, false);
}

Communicator Communicator::duplicate() const {
  if (!handle_) return {};
  auto copy = std::make_shared<Handle>(handle_);
  MPI_Comm_dup(handle_->comm, &copy->comm);
  return {std::move(copy), std::make_shared<Counters>()};
}

std::string Communicator::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

bool Communicator::supports([[maybe_unused]] GpuApi api) {
#ifdef CRAY_MPICH_VERSION
  // With this setting, Cray's MPI does not even start unless its GPU transport has been linked.
  const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");  // NOLINT(*mt-unsafe)
  return enabled != nullptr && std::string_view(enabled) == "1";
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  // MPICH 3.4's shorter queries abort.
  int kind = api == GpuApi::cuda ? MPIX_GPU_SUPPORT_CUDA : -1;
#ifdef MPIX_GPU_SUPPORT_HIP
  if (api == GpuApi::hip) kind = MPIX_GPU_SUPPORT_HIP;
#endif
  if (api == GpuApi::sycl) kind = MPIX_GPU_SUPPORT_ZE;
  int supported = 0;
  return kind >= 0 && MPIX_GPU_query_support(kind, &supported) == MPI_SUCCESS && supported != 0;
#else
#ifdef MPIX_CUDA_AWARE_SUPPORT
  if (api == GpuApi::cuda) return MPIX_Query_cuda_support() != 0;
#endif
#ifdef MPIX_ROCM_AWARE_SUPPORT
  if (api == GpuApi::hip) return MPIX_Query_rocm_support() != 0;
#endif
  return false;
#endif
}

Communicator Communicator::node() const {
  if (!handle_) return *this;
  if (handle_->node == MPI_COMM_NULL) {
    MPI_Comm_split_type(handle_->comm, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &handle_->node);
  }
  auto node = std::make_shared<Handle>(handle_);
  node->comm = handle_->node;
  return {std::move(node), counters_};
}

Communicator Communicator::self() const {
  if (!handle_) return *this;
  auto alone = std::make_shared<Handle>(handle_);
  MPI_Comm_dup(MPI_COMM_SELF, &alone->comm);
  return {std::move(alone), counters_};
}

Communicator Communicator::split(int group) const {
  if (!handle_) return *this;
  auto some = std::make_shared<Handle>(handle_);
  MPI_Comm_split(handle_->comm, group, rank_, &some->comm);
  return {std::move(some), counters_};
}

void Communicator::reduce(std::span<double> values, Reduction reduction) const {
  if (size_ == 1) return;
  const Stopwatch waiting;
  const auto count = static_cast<int>(values.size());
  MPI_Op operation = reduction == Reduction::sum ? MPI_SUM : MPI_MAX;
  handle_->collective(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, values.data(), count, MPI_DOUBLE,
                      operation);
  counters_->waited_seconds += waiting.seconds();
  ++counters_->reductions;
}

void Communicator::gather_on_root(std::span<const std::byte> own, std::span<std::byte> all) const {
  if (size_ == 1) return;
  const auto size = static_cast<int>(own.size());
  handle_->collective(MPI_Gather, MPI_Igather, own.data(), size, MPI_BYTE, all.data(), size,
                      MPI_BYTE, 0);
}

void Communicator::gather_bytes(std::span<std::byte> all) const {
  if (size_ == 1) return;
  handle_->collective(MPI_Allgather, MPI_Iallgather, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(),
                      static_cast<int>(all.size() / size_), MPI_BYTE);
}

void Communicator::swap_counts(std::span<Count> counts) const {
  if (size_ == 1) return;
  const std::vector<Count> sent(counts.begin(), counts.end());
  handle_->collective(MPI_Alltoall, MPI_Ialltoall, sent.data(), 1, MPI_INT64_T, counts.data(), 1,
                      MPI_INT64_T);
}

void Communicator::barrier() const {
  if (size_ > 1) handle_->collective(MPI_Barrier, MPI_Ibarrier);
}

void Communicator::sleep_until_all_arrive() const {
  if (size_ == 1) return;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(handle_->comm, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
  }
}

std::string Communicator::broadcast(std::string text, int from) const {
  if (size_ == 1) return text;
  auto length = static_cast<int>(text.size());
  handle_->collective(MPI_Bcast, MPI_Ibcast, &length, 1, MPI_INT, from);
  text.resize(length);
  handle_->collective(MPI_Bcast, MPI_Ibcast, text.data(), length, MPI_CHAR, from);
  return text;
}

// A synchronous send ends only once it has been received. So when every rank has ended its sends
// and entered the barrier, no message is left on its way.
std::map<int, Count> Communicator::notify(const std::map<int, Count>& outgoing) const {
  if (!handle_) return {};
  constexpr int tag = 1;
  std::vector<MPI_Request> sends;
  sends.reserve(outgoing.size());
  for (const auto& [other, number] : outgoing) {
    MPI_Issend(&number, 1, MPI_INT64_T, other, tag, handle_->comm, &sends.emplace_back());
  }
  std::map<int, Count> incoming;
  const auto receive_until_done = [&](std::span<MPI_Request> requests) {
    while (!all_done(requests)) {
      int found = 0;
      MPI_Status status;
      MPI_Iprobe(MPI_ANY_SOURCE, tag, handle_->comm, &found, &status);
      if (found != 0) {
        MPI_Recv(&incoming[status.MPI_SOURCE], 1, MPI_INT64_T, status.MPI_SOURCE, tag,
                 handle_->comm, MPI_STATUS_IGNORE);
      } else if (handle_->crowded) {
        std::this_thread::yield();
      }
    }
  };
  receive_until_done(sends);
  std::vector<MPI_Request> all_sent(1);
  MPI_Ibarrier(handle_->comm, all_sent.data());
  receive_until_done(all_sent);
  // A rank that is still probing must not meet a message of the next call.
  barrier();
  return incoming;
}

void Communicator::exchange(std::span<const SendReceive> swaps,
                            const OverlappedWork& overlapped) const {
  if (!handle_) {
    if (overlapped) overlapped([] { return true; });
    return;
  }
  constexpr int tag = 0;
  std::vector<MPI_Request> requests;
  requests.reserve(2 * swaps.size());
  // MPI's counts are of type int, so a long message goes in pieces. MPI keeps them in order.
  const auto post = [&](const auto& start, auto bytes, int other) {
    constexpr std::size_t most = std::size_t{1} << 30U;
    for (std::size_t done = 0; done < bytes.size(); done += most) {
      start(bytes.data() + done, static_cast<int>(std::min(most, bytes.size() - done)), MPI_BYTE,
            other, tag, handle_->comm, &requests.emplace_back());
    }
  };
  for (const SendReceive& swap : swaps) post(MPI_Irecv, swap.receive, swap.rank);
  for (const SendReceive& swap : swaps) {
    post(MPI_Isend, swap.send, swap.rank);
    ++counters_->messages;
    counters_->message_bytes += std::ssize(swap.send);
  }
  if (overlapped) overlapped([&] { return all_done(requests); });
  const Stopwatch waiting;
  handle_->wait_for(requests);
  counters_->waited_seconds += waiting.seconds();
}

void Communicator::abort(int status) const {
  if (size_ > 1) MPI_Abort(handle_->comm, status);
  std::_Exit(status);
}

}  // namespace strata
