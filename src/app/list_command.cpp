#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/job.hpp"
#include "core/techniques.hpp"
#include "sparse/ordering.hpp"

namespace strata {

int list_command(const Communicator& world, const Settings& settings) {
  require_json_writable(world, settings);
  Json rows = Json::array();
  const auto list = [&](std::string_view kind, const auto& info,
                        std::span<const Parameter> parameters) {
    std::string defaults;
    Json described = Json::array();
    for (const Parameter& parameter : parameters) {
      defaults += fmt::format(" [{}={}: {}]", parameter.name, parameter.fallback, parameter.values);
      described.push_back({{"name", parameter.name},
                           {"default", parameter.fallback},
                           {"values", parameter.values},
                           {"description", parameter.description}});
    }
    say(world, "{:<10} {:<20} {:<9} {}{}", kind, info.name, name_of(info.rules), info.description,
        defaults);
    rows.push_back({{"kind", kind},
                    {"name", info.name},
                    {"rules", name_of(info.rules)},
                    {"description", info.description},
                    {"parameters", described}});
  };
  for (const FormatModule& format : Formats::all()) {
    list(FormatModule::kind, format.info, format.info.parameters);
  }
  for (const OrderingModule& ordering : Orderings::all()) {
    list(OrderingModule::kind, ordering.info, ordering.info.parameters);
  }
  for (const Technique& technique : all_techniques()) list("technique", technique, {});
  write_json(world, settings, {{"modules", rows}});
  return exit_success;
}

}  // namespace strata
