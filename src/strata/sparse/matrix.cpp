#include "strata/sparse/matrix.hpp"

#include <algorithm>
#include <cmath>

#include "strata/core/primitives.hpp"
#include "strata/sparse/row_lengths.hpp"

namespace strata {

void sort_for_format(const Choice<FormatModule>& format, Ordering& ordering,
                     const Pattern& matrix) {
  const std::string window = format.parameters().text(sorting_window("").name);
  if (!window.empty()) {
    sort_by_length(ordering, matrix, parse_whole(window).value_or(matrix.rows()));
  }
}

std::shared_ptr<const Layout> lay_out(const Pattern& matrix, const Choice<FormatModule>& format) {
  Ordering ordering{.rows = counting(matrix.rows()), .group_starts = {0, matrix.rows()}};
  sort_for_format(format, ordering, matrix);
  return std::make_shared<Layout>(lay_out_for_products(ordering, matrix));
}

template <class Scalar>
Matrix<Scalar>::Matrix(const Communicator& communicator,
                       std::shared_ptr<const Layout> shared_layout, SplitMatrix parts,
                       const Array<DoubleOf<Scalar>>& values, const Choice<FormatModule>& format,
                       const Techniques& techniques)
    : parts_(format->pack.of<Scalar>()({.matrix = parts,
                                        .values = values,
                                        .parameters = format.parameters(),
                                        .hints = techniques.selective_caching,
                                        .contiguous_loads = techniques.contiguous_loads})),
      diagonal_(diagonal_of<Scalar>(parts, values)),
      overlap_(techniques.overlap && !parts.source->halo.neighbors.empty()),
      space_(communicator, std::move(shared_layout)),
      halo_(communicator,
            {.neighbors = parts.source->halo.neighbors,
             .sent_rows = look_up(space_.layout().position, parts.source->halo.sent_rows)}),
      nonzeros_(values.size()),
      boundary_(std::move(parts.boundary)),
      boundary_count_(parts.boundary_count),
      boundary_rows_(std::move(parts.boundary_rows)),
      ghost_product_("ghost product", boundary_.size()) {
  const Layout& layout = space_.layout();
  if (has_ghosts()) {
    boundary_flags_ = flag_blocks(layout, boundary_.data(), boundary_count_);
    boundary_blocks_ = flagged_blocks(layout, boundary_flags_);
  }
  if (layout.swept) {
    inverse_diagonal_ = {"inverse diagonal", layout.rows};
    space_.invert(inverse_diagonal_, diagonal_);
    return;
  }
  space_.invert(diagonal_, diagonal_);
  inverse_diagonal_ = std::exchange(diagonal_, {});
  if (techniques.selective_caching && values.bytes() > cached_bytes) lead_ = parts.reach;
  if (parts_->scatters()) scattering_ = plan_scatter(layout, parts.reach);
}

template <class Scalar>
void Matrix<Scalar>::count(const kernel::Any<Scalar>& kernel, Count blocks) const {
  const kernel::Passes passes = std::visit([](const auto& k) { return k.passes(); }, kernel);
  const Count parts = (passes.lower ? parts_->bytes(Part::lower) : 0) +
                      (passes.upper ? parts_->bytes(Part::upper) : 0) +
                      (passes.corrected ? parts_->bytes(Part::corrected) : 0);
  const double share = static_cast<double>(blocks) / std::max(1, space_.layout().blocks());
  space_.counters().memory_bytes += std::llround(share * static_cast<double>(parts)) +
                                    passes.vectors * blocks * block_rows * Count{sizeof(Scalar)};
}

template <class Scalar>
int Matrix<Scalar>::run_while_waiting(const Schedule& rows, const kernel::Any<Scalar>& kernel,
                                      const Poll& through) {
  // The work between two polls must be long compared with a launch and a poll. A GPU gets all its
  // work at once, because its host is then free to wait in MPI.
  constexpr Count least_rows = 2048;
  const Count portions = device::is_gpu() ? 1 : rows.rows() / space_.layout().tasks() / least_rows;
  const int step =
      Portion::whole / static_cast<int>(std::clamp<Count>(portions, 1, Portion::whole));
  int done = 0;
  do {
    const int end = std::min(done + step, Portion::whole);
    parts_->run(rows, kernel, {.first = std::exchange(done, end), .end = end});
  } while (done < Portion::whole && !through());
  return done;
}

template <class Scalar>
void Matrix<Scalar>::run_beside_exchange(const Values& x, const Schedule& rows,
                                         const kernel::Any<Scalar>& kernel) {
  update_ghost_product(x, [&](const Poll& through) {
    const int done = overlap_ ? run_while_waiting(rows, kernel, through) : 0;
    if (done < Portion::whole) parts_->run(rows, kernel, {.first = done});
    count(kernel, rows.rows() / block_rows);
  });
}

template <class Scalar>
void Matrix<Scalar>::product(const Schedule& rows, const Values* b, const Values& x, Values& y,
                             const kernel::Finish<Scalar>& finish, const Index* deferred) {
  run_beside_exchange(x, rows,
                      kernel::Product<Scalar>{.diagonal = diagonal_.data(),
                                              .b = b != nullptr ? b->data() : nullptr,
                                              .x = x.data(),
                                              .y = y.data(),
                                              .finish = finish,
                                              .deferred = deferred,
                                              .lead = lead_});
  add_ghost_product(y, b != nullptr ? -1 : 1);
  // A product for only some of the rows still reads all of x, so the rest of x is counted here.
  space_.counters().memory_bytes += x.bytes() - rows.rows() * Count{sizeof(Scalar)};
}

template <class Scalar>
LocalSum Matrix<Scalar>::apply(const Values* b, const Values& x, Values& y,
                               kernel::Finish<Scalar> finish) {
  const bool defer = has_ghosts() && finish != kernel::Finish<Scalar>{};
  finish.block_sums = space_.block_sums();
  finish.blocks = space_.layout().blocks();
  product(space_.layout().matrix_schedule, b, x, y, finish,
          defer ? boundary_flags_.data() : nullptr);
  if (defer) finish_blocks(boundary_blocks_, finish, y.data());
  if (finish.sum == kernel::Sum::none) return {};
  return space_.sum_of_blocks(finish.sum == kernel::Sum::bilinear);
}

// A dot product is linear, so the ghosts' share of it can be added afterwards. Deferring the blocks
// with boundary rows would cost a second pass, and in a grid of ranks nearly every block has one.
template <class Scalar>
LocalSum Matrix<Scalar>::spmv_and_dot(const Values& x, Values& y) {
  product(space_.layout().matrix_schedule, nullptr, x, y,
          {.sum = kernel::Sum::inner, .with = x.data(), .block_sums = space_.block_sums()},
          nullptr);
  return dot_with_product(x);
}

template <class Scalar>
LocalSum Matrix<Scalar>::spmv_pair(const Values& x, Values& y, const Values& u, Values& v)
  requires(!is_single<Scalar>)
{
  kernel::PairProduct<Scalar> pair{.x = x.data(),
                                   .y = y.data(),
                                   .u = u.data(),
                                   .v = v.data(),
                                   .block_sums = space_.block_sums(),
                                   .blocks = space_.layout().blocks(),
                                   .lead = lead_};
  halo_.exchange(x, [&](const Poll& /*through*/) { parts_->run(scattering_, pair, {}); });
  LocalSum sum = space_.sum_of_blocks(true);
  count(pair, space_.layout().blocks());
  space_.counters().memory_bytes += bytes_of({Part::ghost});

  if (has_ghosts()) {
    if (ghost_sums_.size() == 0) {
      ghost_sums_ = {"ghost sums", halo_.ghosts().size()};
      boundary_factors_ = {"boundary factors", std::vector<Scalar>(boundary_.size())};
    }
    std::ranges::fill(ghost_sums_.on_host(), Scalar{});
    space_.counters().memory_bytes += copy_indexed<Scalar>(
        boundary_count_, {boundary_factors_.data()}, {u.data(), boundary_.data()});
    pair = {.x = halo_.ghosts().data(),
            .y = ghost_product_.data(),
            .u = boundary_factors_.data(),
            .v = ghost_sums_.data(),
            .block_sums = space_.block_sums(),
            .blocks = static_cast<Index>(boundary_.size() / block_rows),
            .ghosts = true};
    parts_->run(in_order(pair.blocks, 1), pair, {});
    const LocalSum more = space_.sum_of_blocks(true, pair.blocks);
    sum = LocalSum(sum.value() + more.value(), sum.imaginary() + more.imaginary());
    add_ghost_product(y, 1);
  }
  halo_.add_to_owners(ghost_sums_, v);
  return sum;
}

template <class Scalar>
LocalSum Matrix<Scalar>::dot_with_product(const Values& x) const {
  LocalSum own = space_.sum_of_blocks();
  if (!has_ghosts()) return own;
  space_.counters().memory_bytes += boundary_count_ * Count{2 * sizeof(Scalar) + sizeof(Index)};
  const double of_ghosts =
      dot_indexed<Scalar>(boundary_count_, {x.data(), boundary_.data()}, {ghost_product_.data()});
  return LocalSum(own.value() + of_ghosts);
}

template <class Scalar>
void Matrix<Scalar>::update_ghost_product(const Values& x, const OverlappedWork& overlapped) {
  if (!halo_.has_neighbors()) {
    halo_.exchange(x, overlapped);
    return;
  }
  Cost local_work;
  {
    const Meter meter(halo_cost_, space_.counters(), false);
    halo_.exchange(x, [&](const Poll& through) {
      const Meter local_meter(local_work, space_.counters(), false);
      if (overlapped) overlapped(through);
    });
    if (has_ghosts()) {
      parts_->run(boundary_rows_,
                  kernel::Product<Scalar>{
                      .x = halo_.ghosts().data(), .y = ghost_product_.data(), .ghosts = true},
                  {});
      space_.counters().memory_bytes +=
          bytes_of({Part::ghost}) + halo_.ghosts().bytes() + ghost_product_.bytes();
    }
  }
  halo_cost_ = halo_cost_ - local_work;
}

template <class Scalar>
void Matrix<Scalar>::add_ghost_product(Values& y, double factor) {
  if (!has_ghosts()) return;
  const Meter meter(halo_cost_, space_.counters(), false);
  space_.counters().memory_bytes += add_indexed<Scalar>(
      boundary_count_, {y.data(), boundary_.data()}, factor, {ghost_product_.data()});
}

template <class Scalar>
void Matrix<Scalar>::store_ghost_product(Values& y) {
  const Meter meter(halo_cost_, space_.counters(), false);
  space_.counters().memory_bytes +=
      copy_indexed<Scalar>(boundary_count_, {y.data(), boundary_.data()}, {ghost_product_.data()});
}

template <class Scalar>
Count Matrix<Scalar>::bytes_of(std::initializer_list<Part> parts) const {
  Count bytes = 0;
  for (const Part part : parts) bytes += parts_->bytes(part);
  return bytes;
}

#define INSTANTIATE(Scalar) template class Matrix<Scalar>;
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
