// The files that options ask for.
#pragma once

#include "app/output/json.hpp"
#include "app/settings/options.hpp"
#include "parallel/communicator.hpp"

namespace strata {

Json options_json(const Settings& settings);
std::filesystem::path output_folder(const Settings& settings);

/// Collective. Throws now, and not after the work, if the option names a file that cannot be
/// written, or one that another option names.
void require_writable(const Communicator& world, const Settings& settings, std::string_view option);

/// The results behind the format's version and the command.
Json results_document(const Settings& settings, const Json& results);
/// Writes what --json and --html ask for.
void write_results(const Settings& settings, const Json& results);
/// Collective. The same on the root.
void write_json(const Communicator& world, const Settings& settings, const Json& results);

}  // namespace strata
