#pragma once

#include <initializer_list>
#include <memory>

#include "strata/core/techniques.hpp"
#include "strata/sparse/format.hpp"
#include "strata/sparse/vector_space.hpp"

namespace strata {

/// Returns the layout of a matrix that is only multiplied. Its rows keep their order, unless the
/// format wants them sorted by length.
std::shared_ptr<const Layout> lay_out(const Pattern& matrix, const Choice<FormatModule>& format);

/// Sorts each group's rows by length, if the format wants that.
void sort_for_format(const Choice<FormatModule>& format, Ordering& ordering, const Pattern& matrix);

/// A distributed matrix, packed in some format, with its products. Its vectors come from `space()`.
/// Every product exchanges a halo, so all ranks must call it.
template <class Scalar>
class Matrix {
 public:
  using Value = Scalar;
  using Values = Array<Scalar>;

  Matrix(const Communicator& communicator, const std::shared_ptr<const Layout>& layout,
         const Graph& graph, const Array<DoubleOf<Scalar>>& values,
         const Choice<FormatModule>& format, const Techniques& techniques)
      : Matrix(communicator, layout, split(graph.matrix, *layout, {}), values, format, techniques) {
  }

  [[nodiscard]] const VectorSpace<Scalar>& space() const { return space_; }
  /// Returns the number of entries in this rank's rows.
  [[nodiscard]] Count nonzeros() const { return nonzeros_; }
  [[nodiscard]] const Values& inverse_diagonal() const { return inverse_diagonal_; }

  /// y = A x
  void spmv(const Values& x, Values& y) { apply(nullptr, x, y, {}); }
  /// Forms y = A x, and returns x·y from the same pass.
  LocalSum spmv_and_dot(const Values& x, Values& y);
  /// r = b - A x
  void residual(const Values& b, const Values& x, Values& r) { apply(&b, x, r, {}); }
  /// Forms A x, or b - A x if there is a b, and finishes it into y in the same pass (see
  /// kernel::Finish). Returns this rank's share of the sum that `finish` asks for.
  LocalSum apply(const Values* b, const Values& x, Values& y, kernel::Finish<Scalar> finish);

  /// Returns whether this rank can run `spmv_pair`. That needs a layout that is not swept, a format
  /// that can scatter, and threads whose rows lie far enough apart.
  [[nodiscard]] bool has_spmv_pair() const { return !scattering_.stages.empty(); }
  /// Forms y = A x and v += Aᵀ u in one pass over the matrix, and returns uᵀy.
  LocalSum spmv_pair(const Values& x, Values& y, const Values& u, Values& v)
    requires(!is_single<Scalar>);

  /// Returns all that exchanges and ghost products have cost, without the work that overlapped
  /// them.
  [[nodiscard]] const Cost& halo_cost() const { return halo_cost_; }
  /// Returns the bytes that one pass over these parts reads.
  [[nodiscard]] Count bytes_of(std::initializer_list<Part> parts) const;

  [[nodiscard]] bool has_ghosts() const { return boundary_count_ > 0; }
  /// The ghost product is the product of the ghost part with the ghosts of x. This adds the latest
  /// one, times `factor`, to y.
  void add_ghost_product(Values& y, double factor);
  /// Sets the boundary rows of y to the last ghost product.
  void store_ghost_product(Values& y);

 protected:
  Matrix(const Communicator& communicator, std::shared_ptr<const Layout> shared_layout,
         SplitMatrix parts, const Array<DoubleOf<Scalar>>& values,
         const Choice<FormatModule>& format, const Techniques& techniques);

  /// Adds to the counters what a kernel moves when it visits so many blocks.
  void count(const kernel::Any<Scalar>& kernel, Count blocks) const;
  /// Exchanges the ghosts of x while `overlapped` runs, and then forms the ghost product.
  void update_ghost_product(const Values& x, const OverlappedWork& overlapped);
  /// Runs a kernel a few portions at a time, until the exchange or the kernel is complete. Returns
  /// how many portions it has run.
  int run_while_waiting(const Schedule& rows, const kernel::Any<Scalar>& kernel,
                        const Poll& through);
  /// Runs all of a kernel during the exchange of x, and then forms the ghost product.
  void run_beside_exchange(const Values& x, const Schedule& rows,
                           const kernel::Any<Scalar>& kernel);
  /// Forms the product for some rows. The `deferred` blocks are left unfinished, because their
  /// ghost product comes later.
  void product(const Schedule& rows, const Values* b, const Values& x, Values& y,
               const kernel::Finish<Scalar>& finish, const Index* deferred);
  /// Returns x·y from the sums that a kernel left, and from the ghost product added to y since.
  [[nodiscard]] LocalSum dot_with_product(const Values& x) const;

  std::unique_ptr<PackedParts<Scalar>> parts_;
  /// `diagonal_` is empty unless the layout is swept, because the lower part holds the diagonal
  /// otherwise.
  Values diagonal_;
  Values inverse_diagonal_;
  bool overlap_;

 private:
  VectorSpace<Scalar> space_;
  Halo<Scalar> halo_;
  Count nonzeros_;
  /// The lead is how many positions ahead of its row a product first reads x. It is the matrix's
  /// reach, or 0 where prefetching x does not pay.
  Index lead_ = 0;
  Schedule scattering_;

  Cost halo_cost_;
  /// `boundary_` lists the positions of the boundary rows, which are those with ghost columns.
  Array<Index> boundary_;
  Index boundary_count_;
  Schedule boundary_rows_;
  Values ghost_product_;
  /// Each block has a flag that says whether it holds a boundary row.
  Array<Index> boundary_flags_;
  Schedule boundary_blocks_;
  /// `spmv_pair` keeps here the boundary rows' entries of u, and the entries of Aᵀ u that belong to
  /// other ranks.
  Values boundary_factors_;
  Values ghost_sums_;
};

}  // namespace strata
