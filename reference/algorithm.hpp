// Multigrid-preconditioned conjugate gradients, as the HPCG specification states them.
#pragma once

#include "reference/problem.hpp"

namespace strata::reference {

struct Message {
  int rank = 0;
  Vector sent;
  Vector received;
};

/// All that the reference needs from other ranks.
struct Network {
  std::function<void(std::vector<Message>&)> swap;
  std::function<double(double)> sum;
};

double dot(const Network& network, const Level& a, const Vector& x, const Vector& y);
/// w = alpha x + beta y
void waxpby(const Level& a, double alpha, const Vector& x, double beta, const Vector& y, Vector& w);
/// Updates the ghosts of x, and then sets y = A x.
void spmv(const Network& network, const Level& a, Vector& x, Vector& y);
/// Updates the ghosts of x, then sweeps forward and backward.
void symgs(const Network& network, const Level& a, const Vector& r, Vector& x);

class Multigrid {
 public:
  Multigrid(Network network, std::vector<Level> levels);

  [[nodiscard]] Level& level(std::size_t depth = 0) { return levels_[depth]; }

  void v_cycle(const Vector& r, Vector& x, std::size_t depth = 0);

  /// Runs CG for exactly so many iterations, and returns ‖r‖ / ‖r₀‖ after each. It calls `progress`
  /// with the number of each iteration.
  Vector cg(const Vector& b, Vector& x, int iterations,
            const std::function<void(int)>& progress = {});

 private:
  struct Work {
    Vector coarse_r;
    Vector coarse_x;
  };

  Network network_;
  std::vector<Level> levels_;
  std::vector<Work> work_;
};

}  // namespace strata::reference
