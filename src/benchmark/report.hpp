// The two files of an HPCG run. Job scripts and harnesses parse both, key by key.
#pragma once

#include <string>

#include "benchmark/submission.hpp"

namespace strata {

std::string official_report(const Plan& plan, const Measurements& measured);
std::string official_log(const Plan& plan, const Measurements& measured);

}  // namespace strata
