#pragma once

#include <string>

#include "app/output/json.hpp"

namespace strata {

/// One HTML file that needs no other, for the JSON of a sweep, a run or a solve.
std::string report_page(const Json& document);

}  // namespace strata
