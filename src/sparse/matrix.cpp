#include "sparse/matrix.hpp"

#include "core/meter.hpp"
#include "core/primitives.hpp"

namespace strata {

Matrix::Matrix(const Communicator& communicator, const Graph& graph, const Modules& modules)
    : space_(communicator, lay_out(modules.ordering->order(graph), graph.matrix.rows())),
      coarse_positions_(look_up(space_.layout().position, graph.coarse_rows)),
      halo_(communicator,
            {.neighbors = graph.matrix.halo.neighbors,
             .sent_rows = look_up(space_.layout().position, graph.matrix.halo.sent_rows)}) {
  const Layout& layout = space_.layout();
  Index reach = 0;
  {
    SplitMatrix parts = split(graph.matrix, layout, coarse_positions_);
    parts_ = modules.format->pack(parts);
    reach = parts.reach;
    diagonal_ = std::move(parts.diagonal);
    boundary_ = std::move(parts.boundary);
    boundary_count_ = parts.boundary_count;
    boundary_rows_ = std::move(parts.boundary_rows);
  }
  inverse_diagonal_ = {"inverse diagonal", layout.rows};
  space_.invert(inverse_diagonal_, diagonal_);
  ghost_product_ = {"ghost product", boundary_.size()};
  forward_ = plan_sweep(layout, Direction::forward, reach);
  backward_ = plan_sweep(layout, Direction::backward, reach);
  coarse_rows_ = blocks_holding(layout, coarse_positions_);
}

void Matrix::multiply(const Vector& x, Vector& y, double* block_sums) {
  update_ghost_product(x, [&] {
    parts_->run(
        space_.layout().near_rows,
        kernel::Multiply{
            .diagonal = diagonal_.data(), .x = x.data(), .y = y.data(), .block_sums = block_sums});
  });
  add_ghost_product(y, 1);
  counted_bytes() += bytes_of({Part::lower, Part::upper, Part::corrected});
  space_.count_passes(3);
}

LocalSum Matrix::multiply_and_dot(const Vector& x, Vector& y) {
  multiply(x, y, space_.block_sums());
  return {space_.sum_of_blocks().value +
          dot_indexed(boundary_count_, {x.data(), boundary_.data()}, {ghost_product_.data()})};
}

void Matrix::residual(const Vector& b, const Vector& x, Vector& r) {
  residual(space_.layout().near_rows, b, x, r);
}

void Matrix::coarse_residual(const Vector& b, const Vector& x, Vector& r) {
  residual(coarse_rows_, b, x, r);
}

void Matrix::residual(const Schedule& rows, const Vector& b, const Vector& x, Vector& r) {
  update_ghost_product(x, [&] {
    parts_->run(rows,
                kernel::Residual{
                    .diagonal = diagonal_.data(), .b = b.data(), .x = x.data(), .r = r.data()});
  });
  add_ghost_product(r, -1);
  // Some rows read their share of the matrix, the diagonal, b and r, but all of x.
  const Layout& layout = space_.layout();
  const Count whole =
      bytes_of({Part::lower, Part::upper, Part::corrected}) + 3 * layout.vector_bytes();
  counted_bytes() += whole / layout.blocks() * (rows.rows() / block_rows) + layout.vector_bytes();
}

Vector Matrix::replace_diagonal(Vector diagonal) {
  space_.invert(inverse_diagonal_, diagonal);
  return std::exchange(diagonal_, std::move(diagonal));
}

void Matrix::sweep(Direction direction, const kernel::Any& kernel,
                   std::initializer_list<Part> read) const {
  parts_->run(direction == Direction::forward ? forward_ : backward_, kernel);
  counted_bytes() += bytes_of(read);
}

void Matrix::update_ghost_product(const Vector& x, const std::function<void()>& meanwhile) {
  halo_.exchange(x, meanwhile);
  if (!has_ghosts()) return;
  parts_->run(boundary_rows_,
              kernel::GhostProduct{.ghosts = halo_.ghosts().data(), .y = ghost_product_.data()});
  counted_bytes() += bytes_of({Part::ghost}) + halo_.ghosts().bytes() + ghost_product_.bytes();
}

void Matrix::add_ghost_product(Vector& y, double factor) const {
  add_indexed(boundary_count_, {y.data(), boundary_.data()}, factor, {ghost_product_.data()});
}

Count Matrix::bytes_of(std::initializer_list<Part> parts) const {
  Count bytes = 0;
  for (const Part part : parts) bytes += parts_->bytes(part);
  return bytes;
}

}  // namespace strata
