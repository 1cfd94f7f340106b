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

double Communicator::reduce(double value, Reduction reduction) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE,
                reduction == Reduction::sum ? MPI_SUM : MPI_MAX, handle_->comm);
  return value;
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
  for (const Swap& swap : swaps) {
    MPI_Irecv(swap.receive.data(), static_cast<int>(swap.receive.size()), MPI_DOUBLE, swap.rank,
              tag, handle_->comm, &requests.emplace_back());
  }
  for (const Swap& swap : swaps) {
    MPI_Isend(swap.send.data(), static_cast<int>(swap.send.size()), MPI_DOUBLE, swap.rank, tag,
              handle_->comm, &requests.emplace_back());
  }
  meanwhile();
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void Communicator::abort(int status) const {
  if (size_ > 1) MPI_Abort(handle_->comm, status);
  std::_Exit(status);
}

}  // namespace strata
