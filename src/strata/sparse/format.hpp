#pragma once

#include <memory>
#include <variant>

#include "strata/core/registry.hpp"
#include "strata/parallel/memory_check.hpp"
#include "strata/sparse/row_shape.hpp"
#include "strata/sparse/split.hpp"

namespace strata {

/// Each kernel that reads a matrix is described here by a struct of its arguments, and
/// row_kernels.hpp has the bodies. In the formulas, D is the diagonal, and L, U and C are the
/// lower, upper and corrected parts that split.hpp defines. smoother.hpp derives the formulas of
/// the sweeps.
namespace kernel {

/// The data that a kernel must move for the rows that it visits, if caches are perfect. Every
/// reported bandwidth is counted from these.
struct Passes {
  /// These flags say which parts of the matrix the kernel reads.
  bool lower = false;
  bool upper = false;
  bool corrected = false;
  /// The count includes each vector once if it is read, and once more if it is written.
  int vectors = 0;
};

/// Returns how many of these optional vectors are not null.
template <class... Pointers>
constexpr int present(Pointers... vectors) {
  return ((vectors != nullptr ? 1 : 0) + ...);
}

/// The sum that a Finish takes over the product t.
enum class Sum : std::uint8_t {
  none,
  square,    ///< ‖t‖²
  inner,     ///< The real part of withᴴ t
  bilinear,  ///< withᵀ t
};

/// The work that is done on a product t in the same pass that forms it, which is called finishing
/// it. The result is y = base + scale * t, entry by entry, where `scale` and `base` are optional.
/// Each block's share of the `sum`, taken before t is scaled, goes to `block_sums`. The imaginary
/// parts of a bilinear sum go `blocks` elements further on.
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

/// Finishes, in place, a product that the given blocks of y hold unfinished.
template <class Scalar>
void finish_blocks(const Schedule& blocks, const Finish<Scalar>& finish, Scalar* y);

/// Forms t = (L + D + U + C) x, or b minus that if there is a b, and finishes t into y. The blocks
/// that are flagged in `deferred` store t unfinished, because their ghost product is still to come.
/// If `ghosts` is set, the matrix is the ghost part instead: x then holds the ghosts, and y has an
/// entry for each boundary row.
template <class Scalar>
struct Product {
  static constexpr const char* label = "spmv";
  const Scalar* diagonal = nullptr;
  const Scalar* b = nullptr;
  const Scalar* x = nullptr;
  Scalar* y = nullptr;
  Finish<Scalar> finish{};
  const Index* deferred = nullptr;
  bool ghosts = false;
  /// The lead is how many positions ahead of its row the kernel first reads x, and so where it
  /// prefetches. A lead of 0 turns that off.
  Index lead = 0;

  [[nodiscard]] Passes passes() const {
    const auto other = [this](const Scalar* vector) { return vector == x ? nullptr : vector; };
    return {.lower = true,
            .upper = true,
            .corrected = true,
            .vectors =
                present(x, y, diagonal, b, finish.scale, other(finish.base), other(finish.with))};
  }
  bool operator==(const Product&) const = default;
};

/// Forms y = A x, v += Aᵀ u, and each block's share of uᵀy. The matrix must not be split into
/// triangles. `blocks` means the same as in Finish, and `ghosts` the same as in Product.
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
  /// The lead is how many positions ahead of its row the kernel first reads x, and so where it
  /// prefetches. A lead of 0 turns that off.
  Index lead = 0;

  /// It reads x, u and v, and writes y and v.
  [[nodiscard]] static Passes passes() { return {.lower = true, .vectors = 5}; }
  bool operator==(const PairProduct&) const = default;
};

/// Forms y = L z + upper + beta y, which is A z + beta y if upper = (D + U + C) z. It also stores
/// each block's share of p·y.
struct ExtendProduct {
  static constexpr const char* label = "extend product";
  const double* upper;
  const double* z;
  double beta;
  double* y;
  const double* p;
  double* block_sums;

  /// It reads upper, z, y and p, and writes y.
  [[nodiscard]] static Passes passes() { return {.lower = true, .vectors = 5}; }
  bool operator==(const ExtendProduct&) const = default;
};

/// x = D⁻¹(b - L x)
template <class Scalar>
struct ForwardFromZero {
  static constexpr const char* label = "forward from zero";
  const Scalar* inverse_diagonal;
  const Scalar* b;
  Scalar* x;

  /// It reads D⁻¹ and b, and writes x. What it reads of x it has just written.
  [[nodiscard]] static Passes passes() { return {.lower = true, .vectors = 3}; }
  bool operator==(const ForwardFromZero&) const = default;
};

/// x -= D⁻¹(U + C) x, which must follow ForwardFromZero. If `carried` is not null, the kernel also
/// stores carried = U x.
template <class Scalar>
struct BackwardFromZero {
  static constexpr const char* label = "backward from zero";
  const Scalar* inverse_diagonal;
  Scalar* x;
  Scalar* carried;

  /// It reads D⁻¹ and x, and writes x and the optional `carried`.
  [[nodiscard]] Passes passes() const {
    return {.upper = true, .corrected = true, .vectors = 3 + present(carried)};
  }
  bool operator==(const BackwardFromZero&) const = default;
};

/// Forms sums = (U + C) x, or only C x if U x has been `carried`. This share of a forward sweep
/// needs neither new values nor ghosts, so it can be formed while the ghosts travel.
struct UpperSums {
  static constexpr const char* label = "upper sums";
  const double* x;
  bool carried;
  double* sums;

  /// The sweep that follows counts the traffic of the matrix. This kernel adds only that of writing
  /// the sums and reading them back.
  [[nodiscard]] static Passes passes() { return {.vectors = 2}; }
  bool operator==(const UpperSums&) const = default;
};

/// The sums that UpperSums has formed during an exchange. They are valid for the blocks whose
/// `portion_of_block` is below `portions`.
struct EarlySums {
  const double* sums = nullptr;
  const std::uint8_t* portion_of_block = nullptr;
  int portions = 0;
  bool operator==(const EarlySums&) const = default;
};

/// x = D⁻¹(b - L x - (U + C) x - known). The optional vector `known` holds the ghost product. If U
/// x has been `carried`, then `known` includes it, and the kernel does not read U. If `kept` is not
/// null, the kernel also stores kept = b - L x; it may be the same vector as `known`.
struct ForwardFromGuess {
  static constexpr const char* label = "forward from guess";
  const double* inverse_diagonal;
  const double* b;
  double* x;
  const double* known;
  bool carried;
  EarlySums early;
  double* kept;

  /// It reads D⁻¹ and b, and writes x. With carried sums it needs next to none of the old x.
  [[nodiscard]] Passes passes() const {
    return {.lower = true,
            .upper = !carried,
            .corrected = true,
            .vectors = (carried ? 3 : 4) + present(known, kept)};
  }
  bool operator==(const ForwardFromGuess&) const = default;
};

/// x = D⁻¹(b - (L + U + C) x - known), with all of the reference's arithmetic.
struct BackwardFromGuess {
  static constexpr const char* label = "backward from guess";
  const double* inverse_diagonal;
  const double* b;
  double* x;
  const double* known;

  /// It reads D⁻¹, b and x, and writes x.
  [[nodiscard]] Passes passes() const {
    return {.lower = true, .upper = true, .corrected = true, .vectors = 4 + present(known)};
  }
  bool operator==(const BackwardFromGuess&) const = default;
};

/// x = D⁻¹(kept - (U + C) x), which must follow ForwardFromGuess. If `block_sums` is not null, the
/// kernel also stores each block's share of b·x.
struct BackwardWithKept {
  static constexpr const char* label = "backward with kept";
  const double* inverse_diagonal;
  const double* kept;
  double* x;
  const double* b;
  double* block_sums;

  /// It reads D⁻¹ and kept, and b for the sums. It writes x, and reads only what it has written.
  [[nodiscard]] Passes passes() const {
    return {.upper = true, .corrected = true, .vectors = 3 + present(block_sums)};
  }
  bool operator==(const BackwardWithKept&) const = default;
};

template <class Scalar, class... More>
using CommonAnd =
    std::variant<Product<Scalar>, ForwardFromZero<Scalar>, BackwardFromZero<Scalar>, More...>;

/// Any of the kernels that exist for a scalar type. Each format is compiled for every kernel in
/// this list, so a type lists only the kernels that it is used with.
template <class Scalar>
using Any = std::conditional_t<std::is_same_v<Scalar, double>,
                               CommonAnd<double, PairProduct<double>, ExtendProduct, UpperSums,
                                         ForwardFromGuess, BackwardFromGuess, BackwardWithKept>,
                               std::conditional_t<is_single<Scalar>, CommonAnd<Scalar>,
                                                  CommonAnd<Scalar, PairProduct<Scalar>>>>;

}  // namespace kernel

/// A matrix is likely to stay in cache if its values take no more than this many bytes for each
/// thread.
inline constexpr Count cached_bytes = 12'000'000;

/// The parts of a matrix, stored in some format. row_kernels.hpp implements this interface from a
/// format's row product.
template <class Scalar>
class PackedParts {
 public:
  PackedParts() = default;
  PackedParts(const PackedParts&) = delete;
  PackedParts& operator=(const PackedParts&) = delete;
  virtual ~PackedParts() = default;

  /// Runs the kernel on the given portions of the schedule. A sweep ignores `portion`, and always
  /// takes its whole schedule.
  virtual void run(const Schedule& schedule, const kernel::Any<Scalar>& kernel,
                   Portion portion) const = 0;
  /// Returns the bytes that one pass over the part reads.
  [[nodiscard]] virtual Count bytes(Part part) const = 0;
  /// Returns whether the format can run a PairProduct. If it cannot, `run` does nothing for that
  /// kernel.
  [[nodiscard]] virtual bool scatters() const = 0;
};

/// The inputs from which a matrix is packed, that is, stored in a format.
template <class Scalar>
struct Packing {
  const SplitMatrix& matrix;
  const Array<DoubleOf<Scalar>>& values;
  const Parameters& parameters;
  /// `hints` lets the kernels use prefetches and cache hints.
  bool hints;
  /// `contiguous_loads` lets the kernels load consecutive entries of x as one vector.
  bool contiguous_loads = false;
};

template <class Scalar>
using PackFunction = std::unique_ptr<PackedParts<Scalar>> (*)(const Packing<Scalar>&);
using PackFunctions = PerScalar<PackFunction>;

/// A format that declares this parameter gets its rows sorted by length before it sees them.
constexpr Parameter sorting_window(std::string_view fallback) {
  return {"window", fallback, "N|all", "Rows of a group that are sorted by length together"};
}

struct FormatModule {
  static constexpr std::string_view kind = "format";
  ModuleInfo info;
  /// Forecasts of memory assume this many bytes for each entry. The figure includes indices and
  /// padding, on a large grid under the default ordering.
  double bytes_per_entry;
  PackFunctions pack;
  /// `offer` is optional. If the format is a good choice for rows of this shape, it returns the
  /// parameters to use, and otherwise nothing. A solve takes the most preferred format that makes
  /// an offer.
  std::optional<std::string> (*offer)(const RowShape&) = nullptr;
  /// `more_bytes_per_entry` is optional. It returns what the given parameters add to
  /// `bytes_per_entry`, which assumes the defaults.
  double (*more_bytes_per_entry)(const Parameters&) = nullptr;
};

using Formats = Registry<FormatModule>;

}  // namespace strata
