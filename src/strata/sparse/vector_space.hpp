#pragma once

#include <memory>
#include <vector>

#include "strata/core/sums.hpp"
#include "strata/parallel/communicator.hpp"
#include "strata/sparse/layout.hpp"

namespace strata {

/// The vectors that go with a layout, and the operations on them. Coefficients are real, and a dot
/// product is the real part of the inner product.
template <class Scalar>
class VectorSpace {
 public:
  using Values = Array<Scalar>;
  /// A vector in the original order of rows, which is always in double precision.
  using Original = Array<DoubleOf<Scalar>>;

  VectorSpace(Communicator communicator, std::shared_ptr<const Layout> layout);

  [[nodiscard]] const Communicator& communicator() const { return communicator_; }
  [[nodiscard]] Counters& counters() const { return communicator_.counters(); }
  [[nodiscard]] const Layout& layout() const { return *layout_; }
  [[nodiscard]] const std::shared_ptr<const Layout>& shared_layout() const { return layout_; }

  [[nodiscard]] Values zeros(const std::string& label) const;
  /// x = factor * original, moved into the layout's order, with zeros for padding.
  void reorder(Values& x, double factor, const Original& original) const;
  [[nodiscard]] Values reordered(const Original& original) const;
  /// original = factor * x + base, moved back into the original order. `base` is optional.
  void restore(Original& original, double factor, const Values& x,
               const Original* base = nullptr) const;
  [[nodiscard]] std::vector<DoubleOf<Scalar>> original_on_host(const Values& x) const;

  void set_zero(Values& x) const;
  /// w = alpha x + beta y, where w may be x or y.
  void waxpby(Values& w, double alpha, const Values& x, Coefficient beta, const Values& y) const;
  /// y = 1 / x, entry by entry. Padding stays zero.
  void invert(Values& y, const Values& x) const;
  [[nodiscard]] LocalSum local_dot(const Values& x, const Values& y) const;
  /// `total`, `scalar_total` and `dot` add up the shares of all ranks, so all ranks must call them.
  /// Only `scalar_total` keeps an imaginary part.
  [[nodiscard]] double total(const LocalSum& share) const {
    return communicator_.sum(share.value());
  }
  [[nodiscard]] DoubleOf<Scalar> scalar_total(const LocalSum& share) const;
  [[nodiscard]] double dot(const Values& x, const Values& y) const {
    return total(local_dot(x, y));
  }

  /// Forms r += alpha q, and returns the new r·r from the same pass.
  LocalSum axpy_and_dot(Values& r, Coefficient alpha, const Values& q) const;
  /// Forms x += alpha p and then p = z + beta p, in one pass.
  void axpy_and_xpay(Values& x, Coefficient alpha, Values& p, const Values& z,
                     Coefficient beta) const;
  /// Forms z = scale * r entry by entry, and returns r·z from the same pass.
  LocalSum scale_and_dot(Values& z, const Values& scale, const Values& r) const;

  /// Returns the array in which a kernel leaves one sum for each block of rows. All imaginary parts
  /// follow all real ones.
  [[nodiscard]] double* block_sums() const { return block_sums_.data(); }
  /// Adds up the sums that the last kernel left in `block_sums`. It must be told their number if
  /// that kernel had fewer blocks than the layout.
  [[nodiscard]] LocalSum sum_of_blocks(bool with_imaginary = false,
                                       std::optional<Index> blocks = {}) const;

  /// Returns room for `count` sums from each strip of rows (see strips.hpp). A larger count than
  /// before may discard the sums that are there.
  [[nodiscard]] double* strip_sums(int count) const;
  /// Returns the first `count` sums, added over all strips and ranks. The next strip kernel or
  /// reduction may invalidate the result. All ranks must call this.
  [[nodiscard]] std::span<const double> strip_totals(int count) const;

  /// Adds this many passes over a vector to the counter of memory traffic.
  void count_passes(int passes) const;

 private:
  Communicator communicator_;
  std::shared_ptr<const Layout> layout_;
  mutable Vector block_sums_;
  mutable Vector strip_sums_;
  mutable Summation summation_;
  mutable std::vector<double> totals_;
};

/// Returns ‖x‖, given `square` = ‖x‖² over all ranks. If the squares may have overflowed or
/// underflowed, it computes the norm again from a scaled x. All ranks must call this.
template <class Scalar>
double norm_from_square(const Communicator& world, double square, const Array<Scalar>& x);

}  // namespace strata
