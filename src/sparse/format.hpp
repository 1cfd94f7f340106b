#pragma once

#include <memory>
#include <variant>

#include "core/registry.hpp"
#include "sparse/row_lengths.hpp"
#include "sparse/split.hpp"

namespace strata {

/// The kernels that read a matrix, as their arguments. Below, L, U and C are the lower, upper and
/// corrected parts, and D is the diagonal. row_kernels.hpp has their bodies.
namespace kernel {

enum class Sum : std::uint8_t {
  none,
  square,    ///< ‖t‖²
  inner,     ///< The real part of withᴴ t
  bilinear,  ///< withᵀ t
};

/// What becomes of a product t in the pass that forms it: y = base + scale * t, entry by entry, and
/// a sum for each block. Each array is optional.
template <class Scalar>
struct Finish {
  const Scalar* scale = nullptr;
  const Scalar* base = nullptr;
  Sum sum = Sum::none;
  const Scalar* with = nullptr;
  double* block_sums = nullptr;
  Index blocks = 0;
  bool operator==(const Finish&) const = default;
};

/// Finishes the t that y holds.
template <class Scalar>
void finish_blocks(const Schedule& blocks, const Finish<Scalar>& finish, Scalar* y);

/// Finishes t = (L + D + U + C) x, or b - t, into y. Blocks flagged as `deferred` store t itself.
/// With `ghosts`, the matrix is the boundary rows' ghost columns.
template <class Scalar>
struct Product {
  static constexpr const char* label = "product";
  const Scalar* diagonal = nullptr;
  const Scalar* b = nullptr;
  const Scalar* x = nullptr;
  Scalar* y = nullptr;
  Finish<Scalar> finish{};
  const Index* deferred = nullptr;
  bool ghosts = false;
  /// How far beyond its row a product first meets x, if that is worth prefetching.
  Index lead = 0;
  bool operator==(const Product&) const = default;
};

/// For a matrix that is not split: y = A x, v += Aᵀ u, and uᵀy for each block.
template <class Scalar>
struct PairProduct {
  static constexpr const char* label = "pair product";
  const Scalar* x = nullptr;
  Scalar* y = nullptr;
  const Scalar* u = nullptr;
  Scalar* v = nullptr;
  double* block_sums = nullptr;
  Index blocks = 0;
  bool ghosts = false;
  /// How far beyond its row a product first meets x, if that is worth prefetching.
  Index lead = 0;
  bool operator==(const PairProduct&) const = default;
};

/// Given upper = (D + U + C) z: y = L z + upper + beta y.  Also p·y for each block.
struct ExtendProduct {
  static constexpr const char* label = "extend product";
  const double* upper;
  const double* z;
  double beta;
  double* y;
  const double* p;
  double* block_sums;
  bool operator==(const ExtendProduct&) const = default;
};

/// x = D⁻¹(b - (L + U + C) x), the plain Gauss-Seidel step in either direction.
struct Relax {
  static constexpr const char* label = "relax";
  const double* inverse_diagonal;
  const double* b;
  double* x;
  bool operator==(const Relax&) const = default;
};

/// x = D⁻¹(b - L x)
template <class Scalar>
struct ForwardFromZero {
  static constexpr const char* label = "forward from zero";
  const Scalar* inverse_diagonal;
  const Scalar* b;
  Scalar* x;
  bool operator==(const ForwardFromZero&) const = default;
};

/// After ForwardFromZero: x -= D⁻¹(U + C) x. With `kept`, also kept = U x.
template <class Scalar>
struct BackwardFromZero {
  static constexpr const char* label = "backward from zero";
  const Scalar* inverse_diagonal;
  Scalar* x;
  Scalar* kept;
  bool operator==(const BackwardFromZero&) const = default;
};

/// Given kept = U x: x = D⁻¹(b - L x - kept - C x), and then kept = b - L x.
struct ForwardWithKept {
  static constexpr const char* label = "forward with kept";
  const double* inverse_diagonal;
  const double* b;
  double* x;
  double* kept;
  bool operator==(const ForwardWithKept&) const = default;
};

/// After ForwardWithKept: x = D⁻¹(kept - (U + C) x). With `block_sums`, also b·x for each block.
struct BackwardWithKept {
  static constexpr const char* label = "backward with kept";
  const double* inverse_diagonal;
  const double* kept;
  double* x;
  const double* b;
  double* block_sums;
  bool operator==(const BackwardWithKept&) const = default;
};

template <class Scalar, class... More>
using CommonAnd =
    std::variant<Product<Scalar>, ForwardFromZero<Scalar>, BackwardFromZero<Scalar>, More...>;

/// Each format is compiled for every kernel here, so a scalar lists only those that it is used
/// with.
template <class Scalar>
using Any = std::conditional_t<
    std::is_same_v<Scalar, double>,
    CommonAnd<double, PairProduct<double>, ExtendProduct, Relax, ForwardWithKept, BackwardWithKept>,
    std::conditional_t<is_single<Scalar>, CommonAnd<Scalar>,
                       CommonAnd<Scalar, PairProduct<Scalar>>>>;

}  // namespace kernel

/// Values of this size for each thread are likely to stay in cache.
inline constexpr Count cached_bytes = 12'000'000;

/// The parts of a matrix in some format. row_kernels.hpp derives this from a format's row product.
template <class Scalar>
class PackedParts {
 public:
  PackedParts() = default;
  PackedParts(const PackedParts&) = delete;
  PackedParts& operator=(const PackedParts&) = delete;
  virtual ~PackedParts() = default;

  virtual void run(const Schedule& schedule, const kernel::Any<Scalar>& kernel) const = 0;
  /// What one pass over the part reads.
  [[nodiscard]] virtual Count bytes(Part part) const = 0;
  /// Whether it runs a PairProduct.
  [[nodiscard]] virtual bool scatters() const = 0;
};

/// All that a format is built from.
template <class Scalar>
struct Packing {
  const SplitMatrix& matrix;
  const Array<DoubleOf<Scalar>>& values;
  const Parameters& parameters;
  /// Whether kernels tell the hardware what they stream.
  bool hints;
};

template <class Scalar>
using Packer = std::unique_ptr<PackedParts<Scalar>> (*)(const Packing<Scalar>&);
using Packers = PerScalar<Packer>;

/// A format that declares this parameter gets its rows sorted by length before it sees them.
constexpr Parameter sorting_window(std::string_view fallback) {
  return {"window", fallback, "N|all", "Rows of a group that are sorted by length together"};
}

struct FormatModule {
  static constexpr std::string_view kind = "format";
  ModuleInfo info;
  /// For forecasts of memory: with indices and padding, on a large grid under its default ordering.
  double bytes_per_entry;
  Packers pack;
  /// Optional: the parameters with which the format is a good choice for such rows, if it is one. A
  /// solve takes the most preferred format that offers itself.
  std::optional<std::string> (*offer)(const RowShape&) = nullptr;
};

using Formats = Registry<FormatModule>;

}  // namespace strata
