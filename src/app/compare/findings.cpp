#include "app/compare/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace strata {
namespace {

/// A solve that ends this way in the baseline too has not become worse.
bool failed_alike(const ResultSpeeds& before, const ResultSpeeds& after) {
  return before.status == after.status &&
         (after.status == "limit" || after.status == "breakdown" || after.status == "diverged");
}

}  // namespace

double percent_faster(const Speed& before, const Speed& after) {
  return 100 * ((before.is_gflops ? after.value / before.value : before.value / after.value) - 1);
}

bool Findings::is_regression(const ResultSpeeds& before, const ResultSpeeds& after) const {
  const double allowed = std::max({threshold_percent, 100 * before.spread, 100 * after.spread});
  return before.overall && after.overall &&
         percent_faster(*before.overall, *after.overall) < -allowed;
}

bool Findings::judge(const ResultSpeeds& before, const ResultSpeeds& after,
                     const std::string& file) {
  const std::string subject =
      fmt::format("{}: {}", file, before.name.empty() ? "the result " : before.name);
  if (failed_alike(before, after)) return false;
  if (after.status == "missing") {
    not_compared.push_back(subject + "is missing");
  } else if (after.status != "ok") {
    regressions.push_back(fmt::format("{}is not valid ({})", subject, after.status));
  } else if (before.status != "ok") {
    not_compared.push_back(fmt::format("{}has no valid baseline ({})", subject, before.status));
  } else if (before.problem != after.problem) {
    not_compared.push_back(fmt::format("{}is for {}, but the baseline for {}", subject,
                                       after.problem, before.problem));
  } else if (before.overall && after.overall && is_regression(before, after)) {
    regressions.push_back(fmt::format("{}: {}{} is {:.1f}% slower", file, before.name,
                                      before.overall->name,
                                      -percent_faster(*before.overall, *after.overall)));
    return true;
  }
  return false;
}

}  // namespace strata
