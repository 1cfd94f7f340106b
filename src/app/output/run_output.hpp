// What a run says on the terminal and in JSON.
#pragma once

#include "app/settings/run_request.hpp"

namespace strata {

void say_plan(const Communicator& world, const Plan& plan, const Forecast& forecast);
/// Prints whether the plan could be submitted, and writes the JSON with that verdict. All ranks
/// must call this.
void conclude_dry_run(const Communicator& world, const Settings& settings, const Plan& plan,
                      const Forecast& forecast, Json json);
void say_results(const Communicator& world, const Plan& plan, const Measurements& measured);

Json plan_json(const Plan& plan, const Forecast& forecast);
/// A partial run has no rating, and leaves out what it has not measured.
Json results_json(const Plan& plan, const Measurements& measured);

/// Returns the text of a setup file that repeats the run with the modules that its trials chose.
std::string tuned_setup(const Settings& settings, const Plan& plan, const Modules& modules);

}  // namespace strata
