#include "solvers/multigrid.hpp"

#include "core/primitives.hpp"

namespace strata {

void Multigrid::add_level(std::shared_ptr<Matrix<double>> matrix, bool coarsest) {
  const VectorSpace<double>& space = matrix->space();
  const bool finest = levels_.empty();

  Smoother smoother(*matrix, techniques_);
  levels_.push_back({.matrix = std::move(matrix),
                     .smoother = std::move(smoother),
                     .residual = coarsest ? Vector() : space.zeros("residual"),
                     .b = finest ? Vector() : space.zeros("coarse b"),
                     .x = finest ? Vector() : space.zeros("coarse x")});
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as there are levels
std::optional<LocalSum> Multigrid::cycle(std::size_t depth, const Vector& b, Vector& x) {
  Level& fine = levels_[depth];
  fine.smoother.smooth_from_zero(b, x);
  if (depth + 1 == levels_.size()) return std::nullopt;

  Level& coarse = levels_[depth + 1];
  const Count points = fine.matrix->coarse_positions().size();
  const Index* const on_fine = fine.matrix->coarse_positions().data();
  const Index* const on_coarse = coarse.matrix->space().layout().position.data();
  if (techniques_.restricted_residual) {
    fine.matrix->coarse_residual(b, x, fine.residual);
  } else {
    fine.matrix->residual(b, x, fine.residual);
  }
  copy_indexed<double>(points, {coarse.b.data(), on_coarse}, {fine.residual.data(), on_fine});
  cycle(depth + 1, coarse.b, coarse.x);
  add_indexed<double>(points, {x.data(), on_fine}, 1, {coarse.x.data(), on_coarse});
  return fine.smoother.smooth_after_correction(b, x, depth == 0);
}

}  // namespace strata
