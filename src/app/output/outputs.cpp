#include "app/output/outputs.hpp"

#include "app/commands.hpp"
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

std::vector<InputFile> input_files(const Settings& settings) {
  std::vector<InputFile> files{{.path = "hpcg.dat", .origin = "the benchmark's input file"}};
  for (const auto& [name, value] : settings.values()) {
    if (is_input_file(name) || name == "setup" || name == "hpcg-dat") {
      files.push_back(
          {.path = value.text == "-" ? "/dev/stdin" : value.text, .origin = value.origin});
    }
  }
  return files;
}

void require_writable(const Communicator& world, const Settings& settings,
                      std::vector<InputFile> more_inputs) {
  world.on_root([&] {
    std::vector<InputFile> used_files = std::move(more_inputs);
    std::ranges::copy(input_files(settings), std::back_inserter(used_files));
    for (const std::string_view option : {"output", "json", "csv", "html"}) {
      const Settings::Value* const value = settings.find(option);
      if (value == nullptr) continue;
      const Settings::Value* const guess = settings.find("guess");
      for (const InputFile& other : used_files) {
        // A solution may replace the guess that it improves on.
        if (option == "output" && guess != nullptr && other.origin == guess->origin) continue;
        if (is_stream(value->text) || !is_same_file(value->text, other.path)) continue;
        settings.refuse(option, fmt::format("so is {}; name another file", other.origin));
      }
      require_writable_file(value->text);
      used_files.push_back({.path = value->text, .origin = value->origin});
    }
  });
}

void attempt_each(std::initializer_list<std::function<void()>> steps) {
  std::exception_ptr failure;
  for (const std::function<void()>& step : steps) {
    try {
      step();
    } catch (const InputError&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

Json results_document(const Settings& settings, const Json& results) {
  Json document{{"schema", schema_version}, {"command", settings.command->name}};
  document.update(results);
  return document;
}

void write_results(const Settings& settings, const Json& results) {
  const Json document = results_document(settings, results);
  attempt_each({[&] {
                  if (settings.find("json") != nullptr) {
                    write_file(settings.text("json"), json_text(document));
                  }
                },
                [&] {
                  if (settings.find("html") == nullptr || settings.flag("dry-run")) return;
                  write_file(settings.text("html"), report_page(document));
                }});
}

void write_json(const Communicator& world, const Settings& settings, const Json& results) {
  world.on_root([&] { write_results(settings, results); });
}

}  // namespace strata
