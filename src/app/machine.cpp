#include "app/machine.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>

#include "app/build_info.hpp"
#include "app/console.hpp"
#include "app/files.hpp"

namespace strata {
namespace {

std::optional<int> requested_threads(const Settings& settings) {
  constexpr Index most = 4096;
  const std::optional<Index> threads = settings.whole("threads");
  if (threads && (*threads < 1 || *threads > most)) {
    settings.refuse("threads", fmt::format("it must be from 1 to {}", most));
  }
  return threads;
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return std::data(system.nodename);
}

}  // namespace

Machine::Machine(const Communicator& world, const Settings& settings)
    : world_(world), settings_(&settings), placement_(world, requested_threads(settings)) {}

void Machine::announce(std::string_view arrangement) const {
  for (const std::string& warning : placement_.warnings()) complain(world_, "warning: " + warning);
  say(world_, "Strata HPCG {} on {} ({})", build_info::version, device::name(), device::backend());
  say(world_, "  ranks       {}{}, with {} thread(s) each; rank 0 is {}", world_.size(),
      arrangement, placement_.threads(), placement_.binding());
}

Json Machine::provenance() const {
  Json options = Json::object();
  for (const auto& [name, value] : settings_->values()) options[std::string(name)] = value.text;
  return {{"version", build_info::version},    {"compiler", build_info::compiler},
          {"flags", build_info::flags},        {"kokkos", device::backend()},
          {"mpi", Communicator::library()},    {"host", host_name()},
          {"device", device::name()},          {"ranks", world_.size()},
          {"threads", placement_.threads()},   {"binding", placement_.binding()},
          {"warnings", placement_.warnings()}, {"options", options}};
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
    for (const std::string_view other : {"setup", "matrix", "rhs", "guess", "output"}) {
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

void write_json(const Communicator& world, const Settings& settings, const Json& results) {
  if (settings.find("json") == nullptr) return;
  Json document{{"schema", 1}, {"command", settings.command}};
  document.update(results);
  // A path among the options need not be UTF-8.
  const std::string text = document.dump(2, ' ', false, Json::error_handler_t::replace);
  world.on_root([&] { write_file(settings.text("json"), text + '\n'); });
}

}  // namespace strata
