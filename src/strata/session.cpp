#include "strata/session.hpp"

#include "strata/parallel/placement.hpp"

namespace strata {

/// MPI comes first, so that it ends after Kokkos.
struct Session::State {
  std::unique_ptr<Communicator> world;
  /// Exactly one of these two runs Kokkos.
  std::unique_ptr<Placement> placement;
  std::unique_ptr<device::Runtime> runtime;
};

Session::Session(std::optional<int> threads, GpuMpi gpu_mpi) : state_(std::make_unique<State>()) {
  if (threads && *threads < 1) throw InputError("a session needs at least one thread");
  state_->placement = std::make_unique<Placement>(world(), threads, gpu_mpi);
}

Session::Session(HostPlacement /*tag*/) : state_(std::make_unique<State>()) {
  state_->runtime = std::make_unique<device::Runtime>();
}

Session::~Session() = default;

const Communicator& Session::world() const {
  if (!state_->world) state_->world = std::make_unique<Communicator>(Communicator::start());
  return *state_->world;
}

std::vector<std::string> Session::warnings() const {
  return state_->placement ? state_->placement->warnings() : std::vector<std::string>();
}

}  // namespace strata
