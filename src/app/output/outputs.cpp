#include "app/output/outputs.hpp"

#include "app/page/page.hpp"
#include "app/system/files.hpp"

namespace strata {

Json options_json(const Settings& settings) {
  Json options = Json::object();
  for (const auto& [name, value] : settings.values()) options[std::string(name)] = value.text;
  return options;
}

std::filesystem::path output_folder(const Settings& settings) {
  return std::filesystem::path(".") / settings.text("output-dir");
}

void require_writable(const Communicator& world, const Settings& settings,
                      std::string_view option) {
  if (settings.find(option) == nullptr) return;
  world.on_root([&] {
    namespace fs = std::filesystem;
    const auto file = [&](std::string_view name) {
      std::error_code unreadable;
      return fs::weakly_canonical(fs::absolute(settings.text(name)), unreadable);
    };
    for (const std::string_view other : {"setup", "matrix", "rhs", "guess", "output", "json"}) {
      // A solution may replace the guess that it improves on.
      if (other == option || (option == "output" && other == "guess") ||
          settings.find(other) == nullptr) {
        continue;
      }
      if (file(option) != file(other) || fs::is_other(file(option)) || file(option).empty()) {
        continue;
      }
      settings.refuse(option,
                      fmt::format("so is {}; name another file", settings.find(other)->origin));
    }
    require_writable_file(settings.text(option));
  });
}

Json results_document(const Settings& settings, const Json& results) {
  Json document{{"schema", schema_version}, {"command", settings.command}};
  document.update(results);
  return document;
}

void write_results(const Settings& settings, const Json& results) {
  const Json document = results_document(settings, results);
  if (settings.find("json") != nullptr) write_file(settings.text("json"), json_text(document));
  if (settings.find("html") != nullptr && !settings.flag("dry-run")) {
    write_file(settings.text("html"), report_page(document));
  }
}

void write_json(const Communicator& world, const Settings& settings, const Json& results) {
  world.on_root([&] { write_results(settings, results); });
}

}  // namespace strata
