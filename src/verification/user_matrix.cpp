#include "verification/user_matrix.hpp"

#include <cfloat>

#include "strata/core/hash.hpp"
#include "strata/systems/properties.hpp"
#include "verification/numbers.hpp"

namespace strata {
namespace {

using reference::BoundedSum;
using reference::Number;

constexpr double endless = std::numeric_limits<double>::infinity();

/// Every rank can compute any entry of x, so the plain product needs no exchange.
template <class Scalar>
Number x_at(Count row) {
  return {0.5 + hashed_fraction(row, 1), is_complex<Scalar> ? hashed_fraction(row, 2) : 0};
}

double relative_error(const Number& found, const BoundedSum& expected) {
  const double error = std::abs(found - expected.value) / (expected.scale + DBL_MIN);
  return std::isnan(error) ? endless : error;
}

}  // namespace

template <class Scalar>
MatrixVerifier<Scalar>::MatrixVerifier(const System<Scalar>& system)
    : system_(&system),
      has_diagonal_(!system.world().any(first_zero_diagonal(system.rows()).has_value())) {
  const HostCsr<Scalar>& rows = system.rows();
  constexpr double bytes_per_plain_entry = 64;
  require_room(
      system.world(), Memory::host, "the plain copy of the matrix",
      bytes_per_plain_entry * static_cast<double>(rows.values.size() + 2 * Count{rows.count()}),
      "use more nodes or a smaller matrix");
  std::vector<Scalar> x;
  std::size_t longest = 0;
  for (Index row = 0; row < rows.count(); ++row) {
    x.push_back(scalar_from<Scalar>(x_at<Scalar>(rows.first() + row)));
    std::map<Count, Number> whole;
    std::map<Count, Number>& own = own_block_.emplace_back();
    rows.for_each_entry(row, [&](Count column, const Scalar& value) {
      whole[column] = number_of(value);
      const Count local = column - rows.first();
      if (local >= 0 && local < rows.count()) own[local] = number_of(value);
    });
    product_.push_back(reference::row_product(whole, x_at<Scalar>));
    longest = std::max(longest, whole.size());
  }
  x_ = {"x", x};
  tolerance_ = std::max(1e-13, 4 * DBL_EPSILON * system.world().max(static_cast<double>(longest)));
}

template <class Scalar>
double MatrixVerifier<Scalar>::spmv_error(Matrix<Scalar>& matrix) const {
  const VectorSpace<Scalar>& space = matrix.space();
  Array<Scalar> y = space.zeros("y");
  matrix.spmv(space.reordered(x_), y);
  double error = 0;
  for (std::size_t row = 0; const Scalar& found : space.original_on_host(y)) {
    error = std::max(error, relative_error(number_of(found), product_[row++]));
  }
  return system_->world().max(error);
}

// A sweep can magnify rounding errors without limit, so its result is multiplied back instead.
template <class Scalar>
std::optional<double> MatrixVerifier<Scalar>::smoother_error(SweptMatrix<Scalar>& matrix) const {
  if (!has_diagonal_) return std::nullopt;
  const VectorSpace<Scalar>& space = matrix.space();
  const std::vector<int> position = space.layout().position.to_host();
  const Communicator& world = system_->world();
  if (world.any(reference::sweep_may_overflow(own_block_, position))) return std::nullopt;
  Array<Scalar> z = space.zeros("z");
  matrix.sweep_from_zero(space.reordered(x_), z);
  reference::Numbers found;
  for (const Scalar& value : space.original_on_host(z)) found.push_back(number_of(value));

  double error = 0;
  for (Count row = system_->rows().first();
       const BoundedSum& undone : reference::undo_gauss_seidel(own_block_, position, found)) {
    error = std::max(error, relative_error(x_at<Scalar>(row++), undone));
  }
  return world.max(error);
}

template <class Scalar>
MatrixVerifier<Scalar>::Errors MatrixVerifier<Scalar>::verify(const Modules& modules) const {
  Packer<Scalar> packer(*system_, modules.format);
  const double whole = spmv_error(*packer.template pack<Scalar>());
  const auto swept = packer.template pack<SweptMatrix<Scalar>>(
      *system_, system_->values(), packer.layout_for_sweeps(modules.ordering, {}));
  const double split = spmv_error(*swept);
  return {.spmv = std::max(whole, split), .smoother = smoother_error(*swept)};
}

template class MatrixVerifier<double>;
template class MatrixVerifier<Complex>;

}  // namespace strata
