#include "strata/sparse/swept_matrix.hpp"

#include <algorithm>

namespace strata {

std::shared_ptr<const Layout> lay_out(const Graph& graph, const Modules& modules) {
  Ordering ordering = modules.ordering->order(graph, modules.ordering.parameters());
  sort_for_format(modules.format, ordering, graph.matrix);
  return std::make_shared<Layout>(lay_out(ordering, graph.matrix.rows()));
}

template <class Scalar>
SweptMatrix<Scalar>::SweptMatrix(const Communicator& communicator,
                                 const std::shared_ptr<const Layout>& shared_layout,
                                 const Pattern& pattern, Array<Index> coarse_positions,
                                 const Array<DoubleOf<Scalar>>& values,
                                 const Choice<FormatModule>& format, const Techniques& techniques)
    : Matrix<Scalar>(communicator, shared_layout, split(pattern, *shared_layout, coarse_positions),
                     values, format, techniques),
      coarse_positions_(std::move(coarse_positions)),
      sweep_schedules_(plan_sweeps(pattern, *shared_layout, techniques)),
      record_sweeps_(techniques.graphs && sweep_schedules_.forward.stages.size() > 1) {
  const Layout& layout = *shared_layout;
  if (this->overlap_) portion_of_block_ = portions_of_blocks(layout.matrix_schedule);
  coarse_rows_ = flagged_blocks(
      layout, flag_blocks(layout, coarse_positions_.data(), coarse_positions_.size()));
}

template <class Scalar>
LocalSum SweptMatrix<Scalar>::extend_product(const Values& upper, const Values& z, double beta,
                                             Values& y, const Values& p)
  requires std::is_same_v<Scalar, double>
{
  this->run_beside_exchange(z, this->space().layout().matrix_schedule,
                            kernel::ExtendProduct{.upper = upper.data(),
                                                  .z = z.data(),
                                                  .beta = beta,
                                                  .y = y.data(),
                                                  .p = p.data(),
                                                  .block_sums = this->space().block_sums()});
  this->add_ghost_product(y, 1);
  return this->dot_with_product(p);
}

template <class Scalar>
Array<Scalar> SweptMatrix<Scalar>::replace_diagonal(Values diagonal) {
  this->space().invert(this->inverse_diagonal_, diagonal);
  return std::exchange(this->diagonal_, std::move(diagonal));
}

template <class Scalar>
void SweptMatrix<Scalar>::sweep(Direction direction, const kernel::Any<Scalar>& kernel) {
  this->count(kernel, this->space().layout().blocks());
  const auto launch = [&] { this->parts_->run(sweep_schedules_.of(direction), kernel, {}); };
  if (!record_sweeps_) {
    launch();
    return;
  }
  auto known = std::ranges::find_if(sweeps_, [&](const RecordedSweep& other) {
    return other.direction == direction && other.kernel == kernel;
  });
  if (known == sweeps_.end()) {
    constexpr std::size_t most = 16;
    if (sweeps_.size() == most) sweeps_.pop_back();
    known = sweeps_.insert(sweeps_.begin(),
                           {.direction = direction, .kernel = kernel, .recording = {}});
  }
  recording_seconds_ += known->recording.play(launch);
}

// The other ranks start from zero too, so there is nothing to exchange.
template <class Scalar>
void SweptMatrix<Scalar>::sweep_from_zero(const Values& inverses, const Values& b, Values& x,
                                          Scalar* carried) {
  const Scalar* const inverse = inverses.data();
  sweep(Direction::forward,
        kernel::ForwardFromZero<Scalar>{.inverse_diagonal = inverse, .b = b.data(), .x = x.data()});
  sweep(Direction::backward, kernel::BackwardFromZero<Scalar>{
                                 .inverse_diagonal = inverse, .x = x.data(), .carried = carried});
}

template <class Scalar>
kernel::EarlySums SweptMatrix<Scalar>::exchange_before_sweep(const Values& x,
                                                             const kernel::UpperSums& sums)
  requires std::is_same_v<Scalar, double>
{
  const Layout& layout = this->space().layout();
  kernel::EarlySums early{.sums = sums.sums, .portion_of_block = portion_of_block_.data()};
  this->update_ghost_product(x, [&](const Poll& through) {
    if (!this->overlap_ || !this->has_ghosts()) return;
    // A serial sweep may round these sums differently from UpperSums. All of them are then formed
    // here, so that the result does not depend on how long the messages took.
    const Poll stop = [&] { return through() && layout.independent; };
    early.portions = this->run_while_waiting(layout.matrix_schedule, sums, stop);
    this->count(sums, Count{layout.blocks()} * early.portions / Portion::whole);
  });
  return early;
}

#define INSTANTIATE(Scalar) template class SweptMatrix<Scalar>;
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
