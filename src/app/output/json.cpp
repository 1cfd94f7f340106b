#include "app/output/json.hpp"

#include <fstream>

namespace strata {

std::string json_text(const Json& json, int indent) {
  // A path among the options need not be UTF-8.
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json read_json_object(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return Json::object();
  Json json = Json::parse(std::ifstream(path), nullptr, false);
  return json.is_object() ? std::move(json) : Json::object();
}

}  // namespace strata
