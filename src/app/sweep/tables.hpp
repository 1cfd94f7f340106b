// The document of a sweep's results as a row for each point.
#pragma once

#include <string>

#include "app/output/json.hpp"

namespace strata {

std::string results_table(const Json& results);
std::string results_csv(const Json& results);

}  // namespace strata
