#include "app/page/results.hpp"

#include <algorithm>

#include "core/types.hpp"

namespace strata {

double measure_of(const std::string& command, const Json& run) {
  const Json& result = run.at("result");
  if (command == "run") return result.at("gflops");
  if (command == "verify") return run.at("wall_seconds");
  return result.at("setup_seconds").get<double>() + result.at("solve_seconds").get<double>();
}

std::string status_of(const Json& result) {
  if (result.value("partial", false)) return "interrupted";
  if (!result.value("valid", true)) return "invalid";
  if (!result.value("passed", true)) return "mismatch";
  const std::string status = result.value("status", "converged");
  return status == "converged" ? "ok" : status;
}

Json abridged(Json result) {
  constexpr Count most = 400;
  Json curves = Json::object();
  for (const char* key :
       {"history", "residuals", "reference_residuals", "set_gflops", "rank_times"}) {
    if (!result.contains(key)) continue;
    const Json& values = result[key];
    const Count size = std::ssize(values);
    const Count kept = std::min(size, most);
    Json& curve = curves[key] = Json::array();
    for (Count k = 0; k < kept; ++k) {
      const Count index = k * (size - 1) / std::max<Count>(kept - 1, 1);
      curve.push_back({index, values[index]});
    }
    result.erase(key);
  }
  if (result.contains("checks")) result["checks"] = result["checks"].size();
  result["curves"] = std::move(curves);
  return result;
}

Json study_document(const std::string& title, const std::string& command,
                    const std::vector<std::string>& axes, int repeats) {
  return {{"schema", schema_version},
          {"command", "sweep"},
          {"title", title},
          {"of", command},
          {"metric", command == "run" ? "gflops" : "seconds"},
          {"axes", axes},
          {"repeats", repeats},
          {"points", Json::array()}};
}

void add_point(Json& study, const std::vector<std::string>& labels, const Json& options,
               std::vector<Json> runs) {
  const std::string metric = study.at("metric");
  Json point{{"axes", Json::object()}, {"status", "ok"}};
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    point["axes"][study.at("axes")[axis].get<std::string>()] = labels[axis];
  }
  std::vector<std::pair<double, std::size_t>> measured;
  Json shown = Json::object();
  for (std::size_t k = 0; k < runs.size(); ++k) {
    Json& run = runs[k];
    if (run.at("status") == "ok") {
      run[metric] = measured.emplace_back(measure_of(study.at("of"), run), k).first;
    } else if (point["status"] == "ok") {
      point["status"] = run.at("status");
      if (run.contains("error")) point["error"] = run["error"];
      shown = run.value("result", shown);
    }
  }
  std::ranges::sort(measured);
  point["repeats"] = measured.size();
  point[metric] = nullptr;
  if (!measured.empty()) {
    const auto [lower, middle_run] = measured[(measured.size() - 1) / 2];
    const double median = (lower + measured[measured.size() / 2].first) / 2;
    const double least = measured.front().first;
    const double most = measured.back().first;
    point.update(Json{{metric, median},
                      {metric + "_min", least},
                      {metric + "_max", most},
                      {"spread", (most - least) / median}});
    shown = std::move(runs[middle_run]["result"]);
  }
  for (Json& run : runs) run.erase("result");
  point.update(Json{{"options", options}, {"runs", runs}, {"result", std::move(shown)}});
  study["points"].push_back(std::move(point));
}

}  // namespace strata
