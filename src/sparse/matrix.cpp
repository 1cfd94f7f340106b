#include "sparse/matrix.hpp"

#include <algorithm>

#include "core/meter.hpp"
#include "core/primitives.hpp"

namespace strata {

Layout lay_out(const Graph& graph, const Modules& modules) {
  Ordering ordering = modules.ordering->order(graph, modules.ordering.parameters());
  const Parameters& format = modules.format.parameters();
  if (!format.text("window").empty()) {
    sort_by_length(ordering, graph.matrix, format.whole("window").value_or(graph.matrix.rows()));
  }
  return lay_out(ordering, graph.matrix.rows());
}

Matrix::Matrix(const Communicator& communicator, const Graph& graph, const Vector& values,
               const Modules& modules, const Techniques& techniques)
    : space_(communicator, lay_out(graph, modules)),
      coarse_positions_(look_up(space_.layout().position, graph.coarse_rows)),
      halo_(communicator,
            {.neighbors = graph.matrix.halo.neighbors,
             .sent_rows = look_up(space_.layout().position, graph.matrix.halo.sent_rows)}),
      record_sweeps_(techniques.graphs && space_.layout().independent) {
  const Layout& layout = space_.layout();
  std::optional<Index> reach;
  {
    SplitMatrix parts = split(graph.matrix, layout, coarse_positions_);
    parts_ = modules.format->pack.real({.matrix = parts,
                                        .values = values,
                                        .parameters = modules.format.parameters(),
                                        .hints = techniques.selective_caching});
    if (techniques.wavefront) reach = parts.reach;
    diagonal_ = diagonal_of(parts, values);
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
  return dot_with_product(x);
}

LocalSum Matrix::extend_product(const Vector& upper, const Vector& z, double beta, Vector& y,
                                const Vector& p) {
  update_ghost_product(z, [&] {
    parts_->run(space_.layout().near_rows,
                kernel::ExtendProduct{.upper = upper.data(),
                                      .z = z.data(),
                                      .beta = beta,
                                      .y = y.data(),
                                      .p = p.data(),
                                      .block_sums = space_.block_sums()});
  });
  add_ghost_product(y, 1);
  counted_bytes() += bytes_of({Part::lower});
  space_.count_passes(5);
  return dot_with_product(p);
}

LocalSum Matrix::dot_with_product(const Vector& x) const {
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

void Matrix::sweep(Direction direction, const kernel::Real& kernel,
                   std::initializer_list<Part> read) {
  counted_bytes() += bytes_of(read);
  const auto launch = [&] {
    parts_->run(direction == Direction::forward ? forward_ : backward_, kernel);
  };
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
  known->recording.play(launch);
}

void Matrix::update_ghost_product(const Vector& x, const std::function<void()>& meanwhile) {
  halo_.exchange(x, meanwhile);
  if (!has_ghosts()) return;
  parts_->run(boundary_rows_, kernel::GhostProduct<double>{.ghosts = halo_.ghosts().data(),
                                                           .y = ghost_product_.data()});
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
