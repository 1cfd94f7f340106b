#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <array>
#include <cstdlib>

#include "parallel/communicator.hpp"

namespace strata {

struct Communicator::Handle {
  MPI_Comm comm = MPI_COMM_WORLD;
  /// Keeps MPI running until this communicator has been freed. The world has none.
  std::shared_ptr<Handle> parent;

  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (parent) {
      MPI_Comm_free(&comm);
    } else {
      MPI_Finalize();
    }
  }
};

Communicator::Communicator(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {
  MPI_Comm_rank(handle_->comm, &rank_);
  MPI_Comm_size(handle_->comm, &size_);
}

Communicator Communicator::start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return Communicator(std::make_shared<Handle>());
}

std::string Communicator::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

bool Communicator::reaches_gpu_memory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

Communicator Communicator::node() const {
  auto node = std::make_shared<Handle>();
  node->parent = handle_;
  MPI_Comm_split_type(handle_->comm, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node->comm);
  return Communicator(std::move(node));
}

Communicator Communicator::self() const {
  auto alone = std::make_shared<Handle>();
  alone->parent = handle_;
  MPI_Comm_dup(MPI_COMM_SELF, &alone->comm);
  return Communicator(std::move(alone));
}

void Communicator::reduce(std::span<double> values, Reduction reduction) const {
  if (size_ == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE,
                reduction == Reduction::sum ? MPI_SUM : MPI_MAX, handle_->comm);
}

void Communicator::gather_bytes(std::span<std::byte> all) const {
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(),
                static_cast<int>(all.size() / size_), MPI_BYTE, handle_->comm);
}

void Communicator::swap_counts(std::span<Count> counts) const {
  const std::vector<Count> sent(counts.begin(), counts.end());
  MPI_Alltoall(sent.data(), 1, MPI_INT64_T, counts.data(), 1, MPI_INT64_T, handle_->comm);
}

void Communicator::barrier() const { MPI_Barrier(handle_->comm); }

std::string Communicator::broadcast(std::string text, int from) const {
  auto length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, from, handle_->comm);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, from, handle_->comm);
  return text;
}

void Communicator::exchange(std::span<const Swap> swaps,
                            const std::function<void()>& meanwhile) const {
  constexpr int tag = 0;
  std::vector<MPI_Request> requests;
  requests.reserve(2 * swaps.size());
  // MPI counts in int, and keeps the order of the pieces.
  const auto post = [&](const auto& start, auto bytes, int other) {
    constexpr std::size_t most = std::size_t{1} << 30U;
    for (std::size_t done = 0; done < bytes.size(); done += most) {
      start(bytes.data() + done, static_cast<int>(std::min(most, bytes.size() - done)), MPI_BYTE,
            other, tag, handle_->comm, &requests.emplace_back());
    }
  };
  for (const Swap& swap : swaps) post(MPI_Irecv, swap.receive, swap.rank);
  for (const Swap& swap : swaps) post(MPI_Isend, swap.send, swap.rank);
  meanwhile();
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void Communicator::abort(int status) const {
  if (size_ > 1) MPI_Abort(handle_->comm, status);
  std::_Exit(status);
}

}  // namespace strata
