#pragma once

#include "app/compare/speeds.hpp"

namespace strata {

/// Returns by how many percent `after` is faster than `before`.
double percent_faster(const Speed& before, const Speed& after);

/// The findings of a comparison, each of which makes it fail.
struct Findings {
  /// A loss counts only beyond this threshold.
  double threshold_percent = 0;
  // NOLINTBEGIN(readability-redundant-member-init): a caller may leave these out
  std::vector<std::string> regressions{};
  /// Each line says what could not be compared, and why.
  std::vector<std::string> not_compared{};
  // NOLINTEND(readability-redundant-member-init)

  /// Returns whether two valid results differ by more than the threshold and their own spreads,
  /// with `after` the slower.
  [[nodiscard]] bool is_regression(const ResultSpeeds& before, const ResultSpeeds& after) const;
  /// Records what is wrong with `after`, which is from `file`, and returns whether it is too slow.
  bool judge(const ResultSpeeds& before, const ResultSpeeds& after, const std::string& file);

  [[nodiscard]] bool passed() const { return regressions.empty() && not_compared.empty(); }
};

}  // namespace strata
