// The places that options come from.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/options.hpp"
#include "parallel/communicator.hpp"

namespace strata {

/// The arguments after the program's name. --help and --version become commands.
Settings parse_command_line(std::vector<std::string> arguments);
/// The text of the YAML file at `path`, to which paths in it are relative.
Settings parse_setup(const std::string& text, const std::filesystem::path& path);
Settings parse_hpcg_dat(const std::string& text);

/// The command line over the setup file over hpcg.dat. The root alone reads the files.
Settings gather_settings(const Communicator& world, std::vector<std::string> arguments);

}  // namespace strata
