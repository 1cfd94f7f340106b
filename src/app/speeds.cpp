#include "app/speeds.hpp"

#include <map>
#include <sstream>

#include "app/page/results.hpp"
#include "core/error.hpp"
#include "core/parameters.hpp"

namespace strata {
namespace {

void add_result(const Json& result, const std::string& prefix, Speeds& found) {
  const bool solves = result.at("command") == "solve";
  const Json kernels = result.value("kernels", Json::object());
  for (const auto& [kernel, cost] : kernels.items()) {
    const double gflops = cost.at("flops").get<double>() / cost.at("seconds").get<double>() / 1e9;
    if (gflops > 0) found.speeds.push_back({.name = prefix + kernel, .value = gflops});
  }
  if (!solves) return;
  found.speeds.push_back(
      {.name = prefix + "set-up", .value = result.at("setup_seconds"), .is_gflops = false});
  found.speeds.push_back(
      {.name = prefix + "solve", .value = result.at("solve_seconds"), .is_gflops = false});
}

Speeds from_sweep(const Json& study) {
  Speeds found;
  const std::string metric = study.at("metric");
  for (const Json& point : study.at("points")) {
    std::string prefix;
    for (const auto& [axis, label] : point.at("axes").items()) {
      prefix += fmt::format("{}={} ", axis, label.get<std::string>());
    }
    if (point.at("status") != "ok") found.failures.push_back(prefix);
    if (point.at(metric).is_null()) continue;
    add_result(point.at("result"), prefix, found);
    const bool rates = metric == "gflops";
    found.speeds.push_back({.name = prefix + (rates ? "rating" : "all"),
                            .value = point.at(metric),
                            .is_gflops = rates});
  }
  return found;
}

Speeds from_json(const Json& result) {
  if (result.at("command") == "sweep") return from_sweep(result);
  Speeds found;
  add_result(result, "", found);
  if (result.contains("gflops")) {
    found.speeds.push_back({.name = "rating", .value = result.at("gflops")});
  }
  if (status_of(result) != "ok") found.failures.emplace_back();
  found.problem = fmt::format("{} equations on {} rank(s)",
                              result.value("equations", result.value("rows", Count{0})),
                              result.value("ranks", 1));
  return found;
}

/// The last value of each "section::key", from either "section::key=value" or indented "key:
/// value".
std::map<std::string, std::string> report_values(const std::string& text) {
  std::map<std::string, std::string> values;
  std::istringstream lines(text);
  std::string section;
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    const bool flat = line.find("::") != std::string::npos;
    const std::size_t cut = line.rfind(flat ? '=' : ':');
    if (cut == std::string::npos) continue;
    const std::size_t start = line.find_first_not_of(" \t");
    const std::string key = line.substr(start, cut - start);
    if (!flat && start == 0) section = key;
    values[flat ? key : fmt::format("{}::{}", section, key)] =
        line.substr(std::min(line.find_first_not_of(' ', cut + 1), line.size()));
  }
  return values;
}

Speeds from_report(const std::string& text, const std::string& name) {
  std::map<std::string, std::string> values = report_values(text);
  Speeds found;
  const auto add = [&](const char* speed, std::string_view key) {
    const auto entry = values.find(fmt::format("GFLOP/s Summary::{}", key));
    if (entry == values.end()) return;
    const double value = parse_number(entry->second).value_or(0);
    if (value == 0) {
      throw InputError("{}: {} is '{}', which is not a speed", name, entry->first,
                       entry->second.substr(0, 40));
    }
    found.speeds.push_back({.name = speed, .value = value});
  };
  for (const char* kernel : {"DDOT", "WAXPBY", "SpMV", "MG"}) {
    add(kernel, fmt::format("Raw {}", kernel));
  }
  add("rating", "Total with convergence and optimization phase overhead");
  if (text.find("INVALID") != std::string::npos) found.failures.emplace_back();
  found.problem = fmt::format("{} equations on {} rank(s)",
                              values["Linear System Information::Number of Equations"],
                              values["Machine Summary::Distributed Processes"]);
  return found;
}

}  // namespace

Speeds parse_speeds(const std::string& text, const std::string& name) {
  // The library copies what it has parsed by recursion.
  constexpr int deepest = 32;
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    return depth < deepest;
  };
  const Json json = Json::parse(text, shallow, false);
  Speeds found;
  try {
    found = json.is_object() ? from_json(json) : from_report(text, name);
  } catch (const Json::exception& error) {
    throw InputError("{} is not a result of xhpcg ({})", name, error.what());
  }
  if (found.speeds.empty() && found.failures.empty()) {
    throw InputError(
        "{} holds no speeds; give a whole HPCG report, or the JSON of a run, a solve or a sweep",
        name);
  }
  return found;
}

}  // namespace strata
