// A GPU stands idle while its host waits for a dot product and then launches the kernel that needs
// it. With these classes, that kernel reads the dot product from the device's memory instead.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "strata/core/array.hpp"

namespace strata {

/// A real coefficient of a kernel. It is a plain number, or a quotient of two sums that a GPU has
/// yet to form.
struct Coefficient {
  // NOLINTNEXTLINE(misc-explicit-constructor, google-explicit-constructor): any number is one
  Coefficient(double number) : factor(number) {}

  double factor;
  /// Both are null for a plain number.
  const double* numerator = nullptr;
  const double* denominator = nullptr;

  /// Only a kernel may call this.
  [[nodiscard]] STRATA_ANYWHERE double value() const {
    return numerator == nullptr ? factor : factor * (*numerator / *denominator);
  }
};

/// A GPU stores totals twice: for its later kernels, and where the host can read them.
struct StoredTotals {
  Vector on_device;
  Vector staged;
};

/// This rank's share of a dot product. Adding the shares is left to the caller, who may time it.
class LocalSum {
 public:
  LocalSum() = default;
  explicit LocalSum(double real, double imaginary = 0) : parts_{real, imaginary} {}
  LocalSum(std::shared_ptr<const StoredTotals> pending, bool complex)
      : pending_(std::move(pending)), complex_(complex) {}

  /// These two wait for a GPU that is still forming the sum.
  [[nodiscard]] double value() const { return parts()[0]; }
  [[nodiscard]] double imaginary() const { return parts()[1]; }

  /// Returns factor * a / b for the real parts, without waiting if it can. Both sums must last
  /// until the kernels that take the result have been launched.
  friend Coefficient quotient(const LocalSum& a, const LocalSum& b, double factor);

 private:
  const std::array<double, 2>& parts() const;

  std::shared_ptr<const StoredTotals> pending_;
  bool complex_ = false;
  mutable bool arrived_ = false;
  mutable std::array<double, 2> parts_{};
};

/// Adds up runs of `length` consecutive values in the device's memory. The order of addition is
/// fixed, so results repeat bit for bit.
class Summation {
 public:
  /// Starts to add one run. If the sum is `complex`, a second run holds its imaginary parts.
  LocalSum start(const double* values, Count length, bool complex);
  /// Sets `totals[k]` to the sum of run k. The host waits for a GPU only once.
  void add(const double* values, Count length, std::span<double> totals);

 private:
  /// Launches the kernel, and returns where it will leave the totals.
  std::shared_ptr<const StoredTotals> launch(const double* values, Count length, int runs);

  /// An element is used again once no LocalSum refers to it.
  std::vector<std::shared_ptr<StoredTotals>> stores_;
  Vector partial_sums_;
  Array<Index> arrivals_;
};

}  // namespace strata
