#pragma once

#include "sparse/csr.hpp"
#include "systems/generator.hpp"

namespace strata {

/// Compensated sums are slow, and as good as those in twice the precision.
enum class Summing : std::uint8_t { plain, compensated };

/// A square matrix as its user gave it: on the host for analysis, and in the device's memory for
/// packing and for true residuals. Its vectors have one entry for each of this rank's rows.
template <class Scalar>
class System {
 public:
  /// Collective.
  explicit System(Rows<Scalar> rows);

  [[nodiscard]] const Communicator& world() const { return rows_.world; }
  [[nodiscard]] const Rows<Scalar>& rows() const { return rows_; }
  [[nodiscard]] const Pattern& pattern() const { return pattern_; }
  [[nodiscard]] const Array<Scalar>& values() const { return values_; }

  [[nodiscard]] Array<Scalar> filled(const std::string& label, double value) const;
  /// Collective. r = b - A x by the plain rows, whatever format a solver uses. Returns ‖r‖.
  double residual(const Array<Scalar>& b, const Array<Scalar>& x, Array<Scalar>& r,
                  Summing summing = Summing::plain);
  /// Collective. Roughly the norm of the rounding errors in a plain residual.
  [[nodiscard]] double rounding_in_residual(const Array<Scalar>& x) const;
  /// Collective.
  [[nodiscard]] double norm(const Array<Scalar>& x) const;

  /// If the rows were generated, and are in that order.
  const Recipe* recipe = nullptr;
  /// If the rows were renumbered, the numbers that the user knows them by.
  std::vector<Count> user_rows;

 private:
  Rows<Scalar> rows_;
  Pattern pattern_;
  Array<Scalar> values_;
  Halo<Scalar> halo_;
};

}  // namespace strata
