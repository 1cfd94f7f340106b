#pragma once

#include "strata/core/techniques.hpp"
#include "strata/sparse/layout.hpp"

namespace strata {

struct SweepSchedules {
  Schedule forward;
  Schedule backward;

  [[nodiscard]] const Schedule& of(Direction direction) const {
    return direction == Direction::forward ? forward : backward;
  }
};

/// Plans the sweeps under a swept layout. A CPU follows the layout's chains if there are any.
/// Otherwise, a sweep runs as a wavefront if the techniques ask for one and the layout suits it,
/// and group by group if not.
SweepSchedules plan_sweeps(const Pattern& matrix, const Layout& layout,
                           const Techniques& techniques);

}  // namespace strata
