#include "strata/solvers/packer.hpp"

#include "strata/sparse/transpose.hpp"
#include "strata/systems/rearrange.hpp"

namespace strata {
namespace {

/// No format takes more than if every row were as long as the longest.
template <class Scalar>
bool may_need_much_memory(const HostCsr<Scalar>& rows) {
  const double slot_bytes =
      static_cast<double>(rows.count() + block_rows) * (sizeof(Scalar) + sizeof(Index));
  const std::span<const Count> offsets = rows.offsets.on_host();
  return std::ranges::adjacent_find(offsets, [&](Count start, Count end) {
           return static_cast<double>(end - start) * slot_bytes >= bytes_that_always_fit;
         }) != offsets.end();
}

/// All ranks take one format, because they must take the same steps.
RowShape mean_shape(const Communicator& world, const RowShape& own) {
  const auto entries = static_cast<double>(own.entries);
  std::array sums{entries, static_cast<double>(own.rows), entries * own.padding,
                  entries * own.sorted_padding, entries * own.diagonal_padding};
  world.sum_each(sums);
  const double all = std::max(sums[0], 1.0);
  return {.entries = static_cast<Count>(sums[0]) / world.size(),
          .rows = static_cast<Index>(sums[1] / world.size()),
          .padding = sums[2] / all,
          .sorted_padding = sums[3] / all,
          .diagonal_padding = sums[4] / all};
}

Choice<FormatModule> format_for(const RowShape& shape) {
  for (const Choice<FormatModule>& candidate : Formats::allowed_by(Rules::research)) {
    const auto parameters = candidate->offer != nullptr ? candidate->offer(shape) : std::nullopt;
    if (parameters) return Choice(*candidate, *parameters);
  }
  return Formats::choose("");
}

}  // namespace

template <class Scalar>
const Choice<FormatModule>& Packer<Scalar>::format(bool for_pairs) {
  if (!format_) {
    const HostCsr<Scalar>& rows = system_->rows();
    RowShape shape =
        mean_shape(rows.world, shape_of(rows.offsets.on_host(), rows.columns.on_host()));
    shape.paired = for_pairs;
    format_ = format_for(shape);
  }
  return *format_;
}

template <class Scalar>
std::shared_ptr<const Layout> Packer<Scalar>::layout_for_products() {
  if (for_products_) return for_products_;
  const Choice<FormatModule>& chosen = format();
  // A layout is kept only once every rank has one.
  std::shared_ptr<const Layout> layout;
  system_->world().fail_together([&] { layout = lay_out(system_->pattern(), chosen); });
  return for_products_ = layout;
}

template <class Scalar>
std::shared_ptr<const Layout> Packer<Scalar>::layout_for_sweeps(
    const Choice<OrderingModule>& ordering, const Array<Index>& coarse_rows) {
  const Communicator& world = system_->world();
  std::shared_ptr<const Layout>& kept =
      for_sweeps_[{ordering.text(), world.total(coarse_rows.size())}];
  if (kept) return kept;
  const Modules modules{.format = format(), .ordering = ordering};
  std::shared_ptr<const Layout> layout;
  world.fail_together([&] { layout = lay_out(system_->graph(coarse_rows), modules); });
  return kept = layout;
}

template <class Scalar>
template <class Packed>
std::shared_ptr<Packed> Packer<Scalar>::pack(const System<Scalar>& system,
                                             const Array<Scalar>& values,
                                             const std::shared_ptr<const Layout>& layout,
                                             const Array<Index>& coarse_rows) {
  using Inner = Packed::Value;
  const Communicator& world = system.world();
  const Choice<FormatModule>& chosen = format();
  std::optional<MemoryShare> share;
  if (world.size() > 1 && world.any(may_need_much_memory(system.rows()))) {
    share.emplace(world, values.size());
  }
  std::shared_ptr<Packed> matrix;
  world.fail_together([&] {
    if (chosen->pack.of<Inner>() == nullptr) {
      throw InputError("the format {} does not hold these numbers; choose another", chosen.text());
    }
    matrix = std::make_shared<Packed>(world, layout, system.graph(coarse_rows), values, chosen,
                                      Techniques::for_solves());
  });
  return matrix;
}

template <class Scalar>
std::shared_ptr<Matrix<Scalar>> Packer<Scalar>::pack_transpose() {
  const Communicator& world = system_->world();
  if (world.size() > 1) {
    const System<Scalar> transpose(transposed(system_->rows()));
    return pack<Matrix<Scalar>>(transpose, transpose.values(), layout_for_products());
  }
  // No entry changes its rank, so the device can do all the work.
  std::shared_ptr<Matrix<Scalar>> matrix;
  world.fail_together([&] {
    Pattern pattern = transposed_pattern(system_->pattern());
    const Array<Scalar> values = fill_transpose(pattern, system_->pattern(), system_->values());
    matrix = std::make_shared<Matrix<Scalar>>(
        world, layout_for_products(), Graph{.matrix = pattern, .coarse_rows = {}, .grid = {}},
        values, format(), Techniques::for_solves());
  });
  return matrix;
}

template class Packer<double>;
template class Packer<Complex>;

#define INSTANTIATE_FOR(Packed, Scalar)                                                  \
  template std::shared_ptr<Packed> Packer<Scalar>::pack(                                 \
      const System<Scalar>&, const Array<Scalar>&, const std::shared_ptr<const Layout>&, \
      const Array<Index>&);
#define INSTANTIATE(Inner)                        \
  INSTANTIATE_FOR(Matrix<Inner>, DoubleOf<Inner>) \
  INSTANTIATE_FOR(SweptMatrix<Inner>, DoubleOf<Inner>)
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
