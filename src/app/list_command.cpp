#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/job.hpp"

namespace strata {

int list_command(const Communicator& world, const Settings& settings) {
  require_json_writable(world, settings);
  Json rows = Json::array();
  const auto list = [&](std::string_view kind, const auto& info) {
    say(world, "{:<10} {:<20} {:<9} {}", kind, info.name, name_of(info.rules), info.description);
    rows.push_back({{"kind", kind},
                    {"name", info.name},
                    {"rules", name_of(info.rules)},
                    {"description", info.description}});
  };
  for (const FormatModule& format : Formats::all()) list(FormatModule::kind, format.info);
  for (const OrderingModule& ordering : Orderings::all()) list(OrderingModule::kind, ordering.info);
  for (const Technique& technique : all_techniques) list("technique", technique);
  write_json(world, settings, {{"modules", rows}});
  return exit_success;
}

}  // namespace strata
