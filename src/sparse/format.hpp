#pragma once

#include <memory>
#include <variant>

#include "core/registry.hpp"
#include "sparse/split.hpp"

namespace strata {

/// The kernels that read a matrix, as their arguments. Below, L, U and C are the lower, upper and
/// corrected parts, and D is the diagonal. row_kernels.hpp has their bodies.
namespace kernel {

/// y = (L + D + U + C) x. With `block_sums`, also x·y for each block.
struct Multiply {
  static constexpr const char* label = "multiply";
  const double* diagonal;
  const double* x;
  double* y;
  double* block_sums;
  bool operator==(const Multiply&) const = default;
};

/// y = (L + D + U + C) x in complex numbers.
struct MultiplyComplex {
  static constexpr const char* label = "multiply complex";
  const Complex* diagonal;
  const Complex* x;
  Complex* y;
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

/// r = b - (L + D + U + C) x
struct Residual {
  static constexpr const char* label = "residual";
  const double* diagonal;
  const double* b;
  const double* x;
  double* r;
  bool operator==(const Residual&) const = default;
};

/// y = G ghosts, for the boundary rows.
template <class Scalar>
struct GhostProduct {
  static constexpr const char* label = "ghost product";
  const Scalar* ghosts;
  Scalar* y;
  bool operator==(const GhostProduct&) const = default;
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
struct ForwardFromZero {
  static constexpr const char* label = "forward from zero";
  const double* inverse_diagonal;
  const double* b;
  double* x;
  bool operator==(const ForwardFromZero&) const = default;
};

/// After ForwardFromZero: x -= D⁻¹(U + C) x. With `kept`, also kept = U x.
struct BackwardFromZero {
  static constexpr const char* label = "backward from zero";
  const double* inverse_diagonal;
  double* x;
  double* kept;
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

using Real = std::variant<Multiply, ExtendProduct, Residual, GhostProduct<double>, Relax,
                          ForwardFromZero, BackwardFromZero, ForwardWithKept, BackwardWithKept>;

template <class Scalar>
using Any = std::conditional_t<std::is_same_v<Scalar, double>, Real,
                               std::variant<MultiplyComplex, GhostProduct<Complex>>>;

}  // namespace kernel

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
};

/// All that a format is built from.
template <class Scalar>
struct Packing {
  const SplitMatrix& matrix;
  const Array<Scalar>& values;
  const Parameters& parameters;
  /// Whether kernels tell the hardware what they stream.
  bool hints;
};

struct Packers {
  std::unique_ptr<PackedParts<double>> (*real)(const Packing<double>&);
  std::unique_ptr<PackedParts<Complex>> (*complex)(const Packing<Complex>&);
};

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
};

using Formats = Registry<FormatModule>;

}  // namespace strata
