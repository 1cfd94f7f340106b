// These functions check and write the files that options ask for.
#pragma once

#include "app/output/json.hpp"
#include "app/settings/options.hpp"
#include "strata/parallel/communicator.hpp"

namespace strata {

Json options_json(const Settings& settings);
std::filesystem::path output_folder(const Settings& settings);

/// A command reads the file at `path`, and messages call it `origin`.
struct InputFile {
  std::filesystem::path path;
  std::string origin;
};
/// Returns the input files that the settings name, and hpcg.dat.
std::vector<InputFile> input_files(const Settings& settings);

/// All ranks must call this. It throws if --output, --json, --csv or --html names a file that
/// cannot be written, that another of them names, or that is an input. Commands call it before
/// their work, so that no result is lost.
void require_writable(const Communicator& world, const Settings& settings,
                      std::vector<InputFile> more_inputs = {});

/// Runs every step, so that one file's failure does not cost the others, and then throws the first
/// error.
void attempt_each(std::initializer_list<std::function<void()>> steps);

/// Returns the results with the schema's version and the command's name in front.
Json results_document(const Settings& settings, const Json& results);
/// Writes what --json and --html ask for. Only the root may call this.
void write_results(const Settings& settings, const Json& results);
/// All ranks must call this. The root then calls `write_results`.
void write_json(const Communicator& world, const Settings& settings, const Json& results);

}  // namespace strata
