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
};

/// r = b - (L + D + U + C) x
struct Residual {
  static constexpr const char* label = "residual";
  const double* diagonal;
  const double* b;
  const double* x;
  double* r;
};

/// y = G ghosts, for the boundary rows.
struct GhostProduct {
  static constexpr const char* label = "ghost product";
  const double* ghosts;
  double* y;
};

/// x = D⁻¹(b - (L + U + C) x), the plain Gauss-Seidel step in either direction.
struct Relax {
  static constexpr const char* label = "relax";
  const double* inverse_diagonal;
  const double* b;
  double* x;
};

/// x = D⁻¹(b - L x)
struct ForwardFromZero {
  static constexpr const char* label = "forward from zero";
  const double* inverse_diagonal;
  const double* b;
  double* x;
};

/// After ForwardFromZero: x -= D⁻¹(U + C) x. With `kept`, also kept = U x.
struct BackwardFromZero {
  static constexpr const char* label = "backward from zero";
  const double* inverse_diagonal;
  double* x;
  double* kept;
};

/// Given kept = U x: x = D⁻¹(b - L x - kept - C x), and then kept = b - L x.
struct ForwardWithKept {
  static constexpr const char* label = "forward with kept";
  const double* inverse_diagonal;
  const double* b;
  double* x;
  double* kept;
};

/// After ForwardWithKept: x = D⁻¹(kept - (U + C) x). With `block_sums`, also b·x for each block.
struct BackwardWithKept {
  static constexpr const char* label = "backward with kept";
  const double* inverse_diagonal;
  const double* kept;
  double* x;
  const double* b;
  double* block_sums;
};

using Any = std::variant<Multiply, Residual, GhostProduct, Relax, ForwardFromZero, BackwardFromZero,
                         ForwardWithKept, BackwardWithKept>;

}  // namespace kernel

/// The parts of a matrix in some format. row_kernels.hpp derives this from a format's row product.
class PackedParts {
 public:
  PackedParts() = default;
  PackedParts(const PackedParts&) = delete;
  PackedParts& operator=(const PackedParts&) = delete;
  virtual ~PackedParts() = default;

  virtual void run(const Schedule& schedule, const kernel::Any& kernel) const = 0;
  /// What one pass over the part reads.
  [[nodiscard]] virtual Count bytes(Part part) const = 0;
};

struct FormatModule {
  static constexpr std::string_view kind = "format";
  ModuleInfo info;
  /// For forecasts of memory, with indices and padding, on a matrix with rows of like length.
  double bytes_per_entry;
  std::unique_ptr<PackedParts> (*pack)(const SplitMatrix&);
};

using Formats = Registry<FormatModule>;

}  // namespace strata
