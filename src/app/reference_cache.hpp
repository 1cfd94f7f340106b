// The reference's result depends on nothing but the geometry and the build, so runs can share it.
#pragma once

#include <filesystem>
#include <optional>

#include "benchmark/reference_run.hpp"

namespace strata {

/// Tells geometries apart whose references differ.
std::string reference_key(const Geometry& geometry);

/// Collective. Nothing if the folder has no sound entry.
std::optional<ReferenceResult> load_reference(const Communicator& world,
                                              const std::filesystem::path& folder,
                                              const Geometry& geometry);
void store_reference(const std::filesystem::path& folder, const Geometry& geometry,
                     const ReferenceResult& result);

}  // namespace strata
