#include "solvers/monitor.hpp"

#include <fmt/core.h>

#include <cmath>

namespace strata {

bool Monitor::step(double reduction) {
  const double estimate = residual_ * reduction;
  if (!std::isfinite(estimate)) return false;
  history_.push_back(estimate);
  if (heartbeat_.due()) {
    progress_(fmt::format("iteration {}, residual about {:.2e}, {:.0f} s", iterations(), estimate,
                          heartbeat_.seconds()));
  }
  if (!patience_.lasts(estimate)) limit_ = iterations();
  arrived_ = suffices(reduction);
  return !arrived_ && !exhausted();
}

void Monitor::confirm(double residual) {
  // Otherwise ever shorter passes would each stop just before they did any good.
  if (arrived_ && residual > tolerance_) margin_ = std::max(margin_ / 4, 1e-6);
  arrived_ = false;
  history_.back() = residual_ = residual;
}

}  // namespace strata
