#include "app/compare/speeds.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "app/page/results.hpp"
#include "app/sweep/workload.hpp"
#include "strata/core/error.hpp"
#include "strata/core/parameters.hpp"

namespace strata {
namespace {

std::string describe_benchmark(const std::string& equations, bool research) {
  return fmt::format("{} equations under {} rules", equations,
                     research ? "the research" : "HPCG's");
}

std::string describe_box(const std::string& rules, const std::vector<std::string>& sides) {
  return fmt::format("{}, box {}", rules, fmt::join(sides, " x "));
}

std::string text_at(const Json& json, const char* key) {
  return json.contains(key) && json.at(key).is_string() ? json.at(key).get<std::string>() : "";
}

void read_origin(const Json& result, ResultSpeeds& found) {
  found.origin = {.started = text_at(result, "started"),
                  .hosts = text_at(result, result.contains("hosts") ? "hosts" : "host"),
                  .job_id = text_at(result, "job_id")};
  found.commit = text_at(result, "commit");
}

/// Reads what the results of all commands have in common.
ResultSpeeds common_speeds(const Json& result) {
  ResultSpeeds found;
  found.status = status_of(result);
  found.ranks = std::to_string(result.value("ranks", 1));
  read_origin(result, found);
  const Json kernels = result.value("kernels", Json::object());
  for (const auto& [kernel, cost] : kernels.items()) {
    const double gflops = cost.at("flops").get<double>() / cost.at("seconds").get<double>() / 1e9;
    if (gflops > 0) found.kernels.push_back({.name = kernel, .value = gflops});
  }
  return found;
}

std::vector<ResultSpeeds> from_json(const Json& document) {
  const Command* const command = find_command(text_at(document, "command"));
  if (command == nullptr || command->read_speeds == nullptr) return {};
  return command->read_speeds(document);
}

/// Returns the last value of each "section::key". A line is either "section::key=value" or an
/// indented "key: value".
std::map<std::string, std::string> report_values(const std::string& text) {
  std::map<std::string, std::string> values;
  std::istringstream lines(text);
  std::string section;
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    const bool flat = line.find("::") != std::string::npos;
    // One of HPCG's keys has an equals sign, and so may the id of a job.
    const std::size_t separator =
        line.starts_with("Strata HPCG::") ? line.find('=') : line.rfind(flat ? '=' : ':');
    if (separator == std::string::npos) continue;
    const std::size_t start = line.find_first_not_of(" \t");
    const std::string key = line.substr(start, separator - start);
    if (!flat && start == 0) section = key;
    values[flat ? key : fmt::format("{}::{}", section, key)] =
        line.substr(std::min(line.find_first_not_of(' ', separator + 1), line.size()));
  }
  return values;
}

ResultSpeeds from_report(const std::string& text, const std::string& name) {
  std::map<std::string, std::string> values = report_values(text);
  const auto speed = [&](const char* label, std::string_view key) -> std::optional<Speed> {
    const auto entry = values.find(fmt::format("GFLOP/s Summary::{}", key));
    if (entry == values.end()) return std::nullopt;
    const double value = parse_number(entry->second).value_or(0);
    if (value == 0) {
      throw InputError("{}: {} is '{}', which is not a speed", name, entry->first,
                       entry->second.substr(0, 40));
    }
    return Speed{.name = label, .value = value};
  };
  ResultSpeeds found;
  for (const char* kernel : {"DDOT", "WAXPBY", "SpMV", "MG"}) {
    if (const std::optional<Speed> raw = speed(kernel, fmt::format("Raw {}", kernel))) {
      found.kernels.push_back(*raw);
    }
  }
  found.overall = speed("rating", "Total with convergence and optimization phase overhead");
  const auto says = [&](const char* words) { return text.find(words) != std::string::npos; };
  const bool research = says("Research result");
  if (says("INVALID")) {
    found.status = "invalid";
  } else if (!found.overall || !(research || says("is VALID"))) {
    found.status = "cut short before its rating";
  }
  // A report that ends before the number of equations still has the grid's sides.
  double points = 1;
  std::vector<std::string> box;
  for (const std::string side : {"nx", "ny", "nz"}) {
    points *= parse_number(values["Global Problem Dimensions::Global " + side]).value_or(0);
    box.push_back(values["Local Domain Dimensions::" + side]);
  }
  values.try_emplace("Linear System Information::Number of Equations",
                     fmt::format("{:.0f}", points));
  // Other programs know only HPCG's own rules, which are the standard class.
  const std::string& rules =
      values.try_emplace("Strata HPCG::Rules", research ? "research" : "standard").first->second;
  found.problem = describe_benchmark(values["Linear System Information::Number of Equations"],
                                     rules == "research");
  found.detail = describe_box(rules, box);
  found.ranks = values["Machine Summary::Distributed Processes"];
  found.origin = {.started = values["Strata HPCG::Started"],
                  .hosts = values["Strata HPCG::Hosts"],
                  .job_id = values["Strata HPCG::Job ID"]};
  found.commit = values["Strata HPCG::Commit"];
  found.is_report = true;
  return found;
}

}  // namespace

std::vector<ResultSpeeds> benchmark_speeds(const Json& result) {
  ResultSpeeds found = common_speeds(result);
  found.problem = describe_benchmark(std::to_string(result.value("equations", Count{0})),
                                     result.value("rules", "") == "research");
  std::vector<std::string> box;
  for (const Json& side : result.value("box", Json::array())) box.push_back(side.dump());
  found.detail = describe_box(result.value("rules", "standard"), box);
  if (result.contains("gflops")) found.overall = {.name = "rating", .value = result.at("gflops")};
  return {found};
}

std::vector<ResultSpeeds> solve_speeds(const Json& result) {
  ResultSpeeds found = common_speeds(result);
  // The same file may be reached by many paths.
  const auto file_name = [](const std::filesystem::path& path) { return path.filename().string(); };
  const std::string rhs = text_at(result.value("options", Json::object()), "rhs");
  const double absolute = result.value("absolute_tolerance", 0.0);
  found.problem = fmt::format("{} of {} rows and {} nonzeros{}, to a tolerance of {:g}{}",
                              file_name(text_at(result, "matrix")), result.value("rows", Count{0}),
                              result.value("nonzeros", Count{0}),
                              rhs.empty() ? "" : ", with b from " + file_name(rhs),
                              result.value("tolerance", 0.0),
                              absolute > 0 ? fmt::format(" or an absolute {:g}", absolute) : "");
  const double setup = result.at("setup_seconds");
  const double solve = result.at("solve_seconds");
  found.kernels.push_back({.name = "set-up", .value = setup, .is_gflops = false});
  found.kernels.push_back({.name = "solve", .value = solve, .is_gflops = false});
  found.overall = {.name = "all", .value = setup + solve, .is_gflops = false};
  return {found};
}

std::vector<ResultSpeeds> sweep_speeds(const Json& document) {
  const Command* const command = find_command(document.at("of").get<std::string>());
  if (command == nullptr || command->workload == nullptr) return {};
  const Metric& metric = command->workload->metric;
  std::vector<ResultSpeeds> points;
  for (const Json& point : document.at("points")) {
    const Json& value = point.at(metric.key);
    ResultSpeeds& found = points.emplace_back();
    read_origin(document, found);
    if (!point.at("result").empty()) found = command->read_speeds(point.at("result")).front();
    if (found.origin.started.empty() && !point.value("runs", Json()).empty()) {
      found.origin.started = text_at(point.at("runs").at(0), "ended");
    }
    if (value.is_null()) {
      found.overall.reset();
      found.kernels.clear();
    } else {
      found.overall = {.name = metric.label, .value = value, .is_gflops = metric.is_gflops};
      found.spread = point.value("spread", 0.0);
    }
    for (const auto& [axis, label] :
         point.at(point.contains("requested") ? "requested" : "axes").items()) {
      found.name += fmt::format("{}={} ", axis, label.get<std::string>());
    }
    found.status = point.at("status");
  }
  return points;
}

std::vector<ResultSpeeds> find_speeds(const std::string& text, const std::string& name) {
  const std::size_t start = text.find_first_not_of(leading_blanks);
  if (start == std::string::npos) throw InputError("{}: the file is empty", name);
  if (text[start] != '{') {
    const ResultSpeeds report = from_report(text, name);
    const bool is_report =
        !report.kernels.empty() || report.status == "invalid" || text.find(report_heading) == start;
    return is_report ? std::vector{report} : std::vector<ResultSpeeds>();
  }
  // The JSON library copies values by recursion, so deep nesting would overflow the stack.
  constexpr int deepest = 32;
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    return depth < deepest;
  };
  const Json json = Json::parse(text, shallow, false);
  if (json.is_discarded()) throw InputError("{}: its JSON is cut short or damaged", name);
  try {
    std::vector<ResultSpeeds> found = from_json(json);
    // A dry run has not failed, but neither has it measured anything.
    if (!found.empty() && found.front().status == "ok" && !found.front().overall) return {};
    return found;
  } catch (const Json::exception& error) {
    throw InputError("{}: it is not a whole result of xhpcg ({})", name, error.what());
  }
}

std::vector<ResultSpeeds> parse_speeds(const std::string& text, const std::string& name) {
  std::vector<ResultSpeeds> found = find_speeds(text, name);
  if (found.empty()) {
    throw InputError(
        "{} holds no speeds; give a whole HPCG report, or the JSON of a run, a solve or a sweep",
        name);
  }
  return found;
}

}  // namespace strata
