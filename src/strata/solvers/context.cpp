#include "strata/solvers/context.hpp"

namespace strata {

template <class Scalar>
const Choice<PreconditionerModule>& SolveContext<Scalar>::preconditioner() {
  if (options_.preconditioner) return *options_.preconditioner;
  if (preconditioner_) return *preconditioner_;
  const auto known = Preconditioners::allowed_by(Rules::research);
  auto chosen = known.begin();
  if ((*chosen)->needs_diagonal && facts.zero_diagonal_row() != 0) {
    constexpr double harmless_spread = 100;
    const bool uneven = facts.profile().largest_row > harmless_spread * facts.profile().least_row;
    chosen = std::ranges::find_if(known, [&](const auto& other) {
      return !other->needs_diagonal && other->equilibrates == uneven;
    });
    log.note(fmt::format("the preconditioner is {}, as the diagonal is zero in row {}",
                         chosen->text(), facts.zero_diagonal_row()));
  }
  return preconditioner_.emplace(*chosen);
}

template <class Scalar>
Choice<OrderingModule> SolveContext<Scalar>::ordering() {
  if (options_.ordering) return *options_.ordering;
  const auto preferred = preconditioner()->default_ordering;
  return Orderings::choose(preferred != nullptr ? preferred() : "");
}

template <class Scalar>
bool SolveContext<Scalar>::single_suits() {
  if (!options_.single_allowed) return false;
  if (preconditioner()->make.template of<SingleOf<Scalar>>() == nullptr) {
    log.note(fmt::format("double precision, which the preconditioner {} needs",
                         preconditioner()->info.name));
    return false;
  }
  if (fits_single(system_->rows())) return true;
  log.note("double precision, as the values do not fit in single");
  return false;
}

template <class Scalar>
template <class Inner>
Preconditioned<Inner> SolveContext<Scalar>::build(const System<Scalar>& system) {
  const Choice<PreconditionerModule>& chosen = preconditioner();
  std::shared_ptr<SweptMatrix<Inner>> swept;
  if (chosen->sweeps) {
    const Array<Index> coarse_rows = chosen->coarsens ? system.coarse_rows() : Array<Index>();
    swept = packer.template pack<SweptMatrix<Inner>>(
        system, system.values(), packer.layout_for_sweeps(ordering(), coarse_rows), coarse_rows);
  }
  const std::shared_ptr<Matrix<Inner>> matrix =
      swept ? swept
            : packer.template pack<Matrix<Inner>>(system, system.values(),
                                                  packer.layout_for_products());
  return {.matrix = matrix,
          .inverse = chosen->make.of<Inner>()({.context = *this,
                                               .system = system,
                                               .matrix = *matrix,
                                               .swept = swept,
                                               .parameters = chosen.parameters()})};
}

template <class Scalar>
template <class Inner>
Preconditioned<Inner> SolveContext<Scalar>::precondition() {
  const Choice<PreconditionerModule>& chosen = preconditioner();
  const std::string name = fmt::format("the preconditioner {}", chosen->info.name);
  if (chosen->make.of<Inner>() == nullptr) throw InputError("{} is for real numbers alone", name);
  if (chosen->needs_diagonal) facts.require_diagonal(name);
  Preconditioned<Inner> result = build<Inner>(*system_);

  SolveReport& report = log.report;
  report.preconditioner = chosen.text();
  report.precision = is_single<Inner> ? "single" : "double";
  const Matrix<Inner>& matrix = *result.matrix;
  std::array sums{static_cast<double>(
                      matrix.bytes_of({Part::lower, Part::upper, Part::corrected, Part::ghost})),
                  static_cast<double>(matrix.nonzeros())};
  world().sum_each(sums);
  report.set_figure("matrix_bytes_per_nonzero", sums[0] / std::max(sums[1], 1.0));
  if (chosen->sweeps) {
    report.ordering = ordering().text();
    report.set_figure("colors", world().max(matrix.space().layout().colors()));
    report.set_figure("padding", world().max(matrix.space().layout().padding()));
  }
  return result;
}

template class SolveContext<double>;
template class SolveContext<Complex>;

#define INSTANTIATE(Inner)                                                      \
  template Preconditioned<Inner> SolveContext<DoubleOf<Inner>>::precondition(); \
  template Preconditioned<Inner> SolveContext<DoubleOf<Inner>>::build(          \
      const System<DoubleOf<Inner>>&);
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
