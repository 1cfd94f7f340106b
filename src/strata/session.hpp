// Starts what the solvers run on.
#pragma once

#include "strata/parallel/gpu_mpi.hpp"
#include "strata/solver.hpp"

namespace strata {

/// With this, a Session leaves threads and device as its host program has set them.
struct HostPlacement {};

/// Runs MPI and Kokkos for as long as it lives, unless the program has started them itself.
class Session {
 public:
  /// Shares each node's cores and GPUs among its ranks, and binds OpenMP's threads to those cores.
  /// All ranks of the job must call this.
  explicit Session(std::optional<int> threads = std::nullopt, GpuMpi gpu_mpi = GpuMpi::automatic);
  /// Binds nothing and changes no number of threads. Any subset of the ranks may call this. A
  /// GPU's messages are staged, unless the program adds a MessagePath for its ranks.
  explicit Session(HostPlacement tag);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Returns all ranks of the job. Under HostPlacement, all of them must make the first call.
  [[nodiscard]] const Communicator& world() const;
  /// Each of these tells of cores that ranks share or leave idle.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Builds a Solver on all ranks, and solves for one right-hand side.
  [[nodiscard]] Outcome solve(const CsrView<double>& a, std::span<const double> b,
                              std::span<double> x, const Options& options = {}) const {
    return Solver<double>(world(), a, options).solve(b, x);
  }
  [[nodiscard]] Outcome solve(const CsrView<std::complex<double>>& a,
                              std::span<const std::complex<double>> b,
                              std::span<std::complex<double>> x,
                              const Options& options = {}) const {
    return Solver<std::complex<double>>(world(), a, options).solve(b, x);
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace strata
