#pragma once

#include <functional>

#include "app/options.hpp"
#include "benchmark/geometry.hpp"

namespace strata {

/// The geometry that the settings ask for. `side_for_share` turns a share of memory into a side.
Geometry choose_geometry(const Settings& settings, int ranks, const Triple& default_box,
                         const std::function<Index(double share)>& side_for_share);

}  // namespace strata
