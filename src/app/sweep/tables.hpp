// Both tables have a row for each point in the document of a sweep's results.
#pragma once

#include <string>

#include "app/output/json.hpp"
#include "app/sweep/workload.hpp"

namespace strata {

std::string results_table(const Workload& workload, const Json& results, bool with_threads = false);
std::string results_csv(const Workload& workload, const Json& results);

}  // namespace strata
