#include "sparse/smoother.hpp"

namespace strata {

Smoother::Smoother(Matrix<double>& matrix, const Techniques& techniques)
    : matrix_(&matrix), techniques_(techniques), kept_(matrix.space().zeros("kept sums")) {}

void Smoother::smooth(const Vector& b, Vector& x) {
  const VectorSpace<double>& space = matrix_->space();
  const bool ghosts = matrix_->has_ghosts();
  matrix_->update_ghost_product(x, [&] {
    if (ghosts) space.combine(kept_, 1, b, 0, b);
  });
  matrix_->add_ghost_product(kept_, -1);
  const kernel::Relax relax{.inverse_diagonal = matrix_->inverse_diagonal().data(),
                            .b = ghosts ? kept_.data() : b.data(),
                            .x = x.data()};
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    matrix_->sweep(direction, relax, {Part::lower, Part::upper, Part::corrected});
    space.count_passes(4);
  }
}

void Smoother::smooth_from_zero(const Vector& b, Vector& x) {
  if (techniques_.zero_guess) {
    matrix_->sweep_from_zero(b, x, techniques_.kept_sums ? kept_.data() : nullptr);
  } else {
    matrix_->space().set_zero(x);
    smooth(b, x);
  }
}

std::optional<LocalSum> Smoother::smooth_after_correction(const Vector& b, Vector& x,
                                                          bool want_dot) {
  if (!techniques_.kept_sums) {
    smooth(b, x);
    return std::nullopt;
  }
  const VectorSpace<double>& space = matrix_->space();
  const double* const inverse = matrix_->inverse_diagonal().data();
  const bool fuse = want_dot && techniques_.fused_vectors && space.layout().independent;

  matrix_->update_ghost_product(x, [] {});
  matrix_->add_ghost_product(kept_, 1);
  matrix_->sweep(
      Direction::forward,
      kernel::ForwardWithKept{
          .inverse_diagonal = inverse, .b = b.data(), .x = x.data(), .kept = kept_.data()},
      {Part::lower, Part::corrected});
  space.count_passes(5);

  matrix_->add_ghost_product(kept_, -1);
  matrix_->sweep(Direction::backward,
                 kernel::BackwardWithKept{.inverse_diagonal = inverse,
                                          .kept = kept_.data(),
                                          .x = x.data(),
                                          .b = b.data(),
                                          .block_sums = fuse ? space.block_sums() : nullptr},
                 {Part::upper, Part::corrected});
  space.count_passes(fuse ? 4 : 3);
  return fuse ? std::optional(space.sum_of_blocks()) : std::nullopt;
}

}  // namespace strata
