#include "app/reference_cache.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/output/json.hpp"
#include "app/system/files.hpp"
#include "app/system/process.hpp"

namespace strata {
namespace {

std::filesystem::path entry_in(const std::filesystem::path& folder, const Geometry& geometry) {
  return folder / fmt::format("{}-{}.json", reference_key(geometry), build_stamp());
}

}  // namespace

std::string reference_key(const Geometry& geometry) {
  return fmt::format("{}-on-{}-lower-{}x{}", fmt::join(geometry.box, "x"),
                     fmt::join(geometry.process_grid, "x"), geometry.lower_layers,
                     geometry.lower_depth);
}

std::optional<ReferenceResult> load_reference(const Communicator& world,
                                              const std::filesystem::path& folder,
                                              const Geometry& geometry) {
  std::string text;
  world.on_root([&] { text = json_text(read_json_object(entry_in(folder, geometry))); });
  const Json entry = Json::parse(world.broadcast(std::move(text)));
  try {
    ReferenceResult result{.residuals = entry.at("residuals"),
                           .seconds_per_iteration = entry.at("seconds_per_iteration")};
    if (result.residuals.size() != reference_iterations) return std::nullopt;
    return result;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

void store_reference(const std::filesystem::path& folder, const Geometry& geometry,
                     const ReferenceResult& result) {
  write_file(entry_in(folder, geometry),
             json_text({{"schema", schema_version},
                        {"residuals", result.residuals},
                        {"seconds_per_iteration", result.seconds_per_iteration}}));
}

}  // namespace strata
