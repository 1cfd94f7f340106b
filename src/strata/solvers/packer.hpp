#pragma once

#include <map>
#include <memory>
#include <optional>

#include "strata/sparse/swept_matrix.hpp"
#include "strata/systems/system.hpp"

namespace strata {

/// Packs a system's matrix for the kernels. It keeps what depends on the pattern alone, which is
/// the choice of format and the layouts, so new values need no new analysis. All ranks must call
/// its methods together.
template <class Scalar>
class Packer {
 public:
  /// Without a `format`, it chooses one from the lengths of the rows.
  Packer(const System<Scalar>& system, std::optional<Choice<FormatModule>> format)
      : system_(&system), format_(std::move(format)) {}

  /// The first call decides. With `for_pairs` it prefers a format that has `spmv_pair`.
  const Choice<FormatModule>& format(bool for_pairs = false);
  /// Returns the format's name, or nothing if no matrix has needed one.
  [[nodiscard]] std::string format_text() const { return format_ ? format_->text() : ""; }

  /// Packs the system's matrix for products, in the precision of `Inner`.
  template <class Inner>
  std::shared_ptr<Matrix<Inner>> pack() {
    return pack<Matrix<Inner>>(*system_, system_->values(), layout_for_products());
  }

  /// Packs the system's transpose for products, in the same layout.
  std::shared_ptr<Matrix<Scalar>> pack_transpose();

  /// Packs any values on the pattern of `system`, which is the packer's own or its transpose.
  /// `Packed` is a Matrix, or a SweptMatrix if the layout is an ordering's.
  template <class Packed>
  std::shared_ptr<Packed> pack(const System<Scalar>& system, const Array<Scalar>& values,
                               const std::shared_ptr<const Layout>& layout,
                               const Array<Index>& coarse_rows = {});

  std::shared_ptr<const Layout> layout_for_products();
  std::shared_ptr<const Layout> layout_for_sweeps(const Choice<OrderingModule>& ordering,
                                                  const Array<Index>& coarse_rows);

 private:
  const System<Scalar>* system_;
  std::optional<Choice<FormatModule>> format_;
  std::shared_ptr<const Layout> for_products_;
  /// The key is the ordering and the number of coarse rows.
  std::map<std::pair<std::string, Count>, std::shared_ptr<const Layout>> for_sweeps_;
};

}  // namespace strata
