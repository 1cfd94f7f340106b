#pragma once

#include <memory>
#include <vector>

#include "solvers/preconditioner.hpp"
#include "sparse/smoother.hpp"

namespace strata {

/// HPCG's V-cycle: smooth once before and once after a correction by injection.
class Multigrid final : public Preconditioner<double> {
 public:
  explicit Multigrid(const Techniques& techniques) : techniques_(techniques) {}

  /// Levels come finest first. Row i of a matrix is coarse row i of the one before it.
  void add_level(std::shared_ptr<Matrix<double>> matrix, bool coarsest);

  [[nodiscard]] Matrix<double>& matrix(std::size_t depth = 0) { return *levels_.at(depth).matrix; }

  std::optional<LocalSum> apply(const Vector& r, Vector& z) override { return cycle(0, r, z); }
  [[nodiscard]] const Vector* upper_product() const override {
    return techniques_.kept_sums && levels_.size() > 1 ? &levels_.front().smoother.upper_product()
                                                       : nullptr;
  }

 private:
  struct Level {
    std::shared_ptr<Matrix<double>> matrix;
    Smoother smoother;
    Vector residual;
    /// The finest level works on its caller's vectors.
    Vector b;
    Vector x;
  };

  std::optional<LocalSum> cycle(std::size_t depth, const Vector& b, Vector& x);

  Techniques techniques_;
  std::vector<Level> levels_;
};

}  // namespace strata
