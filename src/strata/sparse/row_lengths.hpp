#pragma once

#include "strata/sparse/ordering.hpp"

namespace strata {

/// Returns the most entries that any row has.
Count longest_row(const Pattern& matrix);

/// Sorts each run of `window` rows within a group by length, with the longest first. It does so
/// only if the groups are independent, so a sweep's result stays the same.
void sort_by_length(Ordering& ordering, const Pattern& matrix, Index window);

}  // namespace strata
