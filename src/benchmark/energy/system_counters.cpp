#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "benchmark/energy/counters.hpp"
#include "strata/core/host_memory.hpp"
#include "strata/core/parameters.hpp"

namespace strata {
namespace {

namespace fs = std::filesystem;

/// Cray's files have a unit and a time stamp after the number.
std::optional<double> joules_in(const fs::path& file, double joules_per_unit) {
  const std::string line = proc_field(file, "");
  const std::optional<double> units = parse_number(line.substr(0, line.find(' ')));
  return units ? std::optional(*units * joules_per_unit) : std::nullopt;
}

std::vector<EnergyCounter> cray_counters(const fs::path& folder) {
  std::vector<EnergyCounter> counters;
  const auto add = [&](EnergyDomain domain, const std::string& name) {
    const auto read = [file = folder / name] { return joules_in(file, 1); };
    if (!read()) return false;
    counters.push_back({.domain = domain, .read = read});
    return true;
  };
  add(EnergyDomain::node, "energy");
  add(EnergyDomain::cpu, "cpu_energy");
  add(EnergyDomain::memory, "memory_energy");
  for (int gpu = 0; add(EnergyDomain::gpu, fmt::format("accel{}_energy", gpu));) ++gpu;
  return counters;
}

/// A package includes its zones "core" and "uncore", but not "dram". Some packages appear again as
/// intel-rapl-mmio, and what "psys" covers is up to the board's maker, so neither counts.
std::vector<EnergyCounter> rapl_counters(const fs::path& folder) {
  constexpr double microjoule = 1e-6;
  std::vector<EnergyCounter> counters;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    const fs::path& zone = entry.path();
    // AMD's processors use this name too.
    if (!zone.filename().string().starts_with("intel-rapl:")) continue;
    const std::string name = proc_field(zone / "name", "");
    if (name != "dram" && !name.starts_with("package-")) continue;
    counters.push_back({.domain = name == "dram" ? EnergyDomain::memory : EnergyDomain::cpu,
                        .read = [zone] { return joules_in(zone / "energy_uj", microjoule); },
                        .range = joules_in(zone / "max_energy_range_uj", microjoule).value_or(0)});
  }
  return counters;
}

}  // namespace

std::vector<EnergyCounter> system_counters(const fs::path& root) {
  std::vector<EnergyCounter> counters = cray_counters(root / "sys/cray/pm_counters");
  std::set<EnergyDomain> covered;
  for (const EnergyCounter& counter : counters) covered.insert(counter.domain);
  std::ranges::copy_if(
      rapl_counters(root / "sys/class/powercap"), std::back_inserter(counters),
      [&](const EnergyCounter& counter) { return !covered.contains(counter.domain); });
  return counters;
}

}  // namespace strata
