#pragma once

#include <vector>

#include "parallel/communicator.hpp"
#include "sparse/layout.hpp"

namespace strata {

/// This rank's share of a dot product. Adding the shares is left to the caller, who may time it.
struct LocalSum {
  double value = 0;
};

/// The vectors that go with a layout, and the operations on them.
class VectorSpace {
 public:
  VectorSpace(Communicator communicator, Layout layout);

  [[nodiscard]] const Communicator& communicator() const { return communicator_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }

  [[nodiscard]] Vector zeros(const std::string& label) const;
  /// From and to the original order of rows.
  [[nodiscard]] Vector reordered(const Vector& original) const;
  [[nodiscard]] std::vector<double> original_on_host(const Vector& x) const;

  void set_zero(Vector& x) const;
  /// w = alpha x + beta y, where w may be x or y.
  void combine(Vector& w, double alpha, const Vector& x, double beta, const Vector& y) const;
  /// y = 1 / x, entry by entry.
  void invert(Vector& y, const Vector& x) const;
  [[nodiscard]] LocalSum local_dot(const Vector& x, const Vector& y) const;
  [[nodiscard]] double total(LocalSum share) const { return communicator_.sum(share.value); }
  [[nodiscard]] double dot(const Vector& x, const Vector& y) const {
    return total(local_dot(x, y));
  }

  /// In one pass: r += alpha q, and the new r·r.
  LocalSum add_and_square(Vector& r, double alpha, const Vector& q) const;
  /// In one pass: x += alpha p, then p = z + beta p.
  void step_and_turn(Vector& x, double alpha, Vector& p, const Vector& z, double beta) const;

  /// Where a kernel leaves a sum for each block of rows, and the sum of those.
  [[nodiscard]] double* block_sums() const { return block_sums_.data(); }
  [[nodiscard]] LocalSum sum_of_blocks() const;

  /// Counts this many passes over a vector as traffic.
  void count_passes(int passes) const;

 private:
  Communicator communicator_;
  Layout layout_;
  mutable Vector block_sums_;
};

}  // namespace strata
