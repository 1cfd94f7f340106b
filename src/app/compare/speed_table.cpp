#include "app/compare/speed_table.hpp"

#include <algorithm>
#include <map>

#include "strata/core/error.hpp"

namespace strata {
namespace {

std::vector<Speed> all_speeds(const ResultSpeeds& measured) {
  std::vector<Speed> speeds = measured.kernels;
  if (measured.overall) speeds.push_back(*measured.overall);
  return speeds;
}

}  // namespace

SpeedTable::SpeedTable(std::vector<ResultSpeeds> baseline, double threshold_percent)
    : baseline_(std::move(baseline)), findings_{.threshold_percent = threshold_percent} {
  table_.push_back({"", "unit", "[1]"});
  for (const ResultSpeeds& point : baseline_) {
    for (const Speed& speed : all_speeds(point)) {
      table_.push_back({point.name + speed.name, speed.is_gflops ? "GFLOP/s" : "s",
                        fmt::format("{:.4g}", speed.value)});
    }
  }
}

void SpeedTable::add(const std::vector<ResultSpeeds>& other, const std::string& file) {
  std::map<std::string_view, const ResultSpeeds*> unmatched;
  for (const ResultSpeeds& point : other) unmatched[point.name] = &point;
  table_.front().insert(table_.front().end(), {fmt::format("[{}]", ++columns_), "speed"});
  ResultSpeeds missing;
  missing.status = "missing";
  next_row_ = 1;
  for (const ResultSpeeds& before : baseline_) {
    const auto match = unmatched.extract(before.name);
    add_point(before, match ? *match.mapped() : missing, file);
  }
  if (unmatched.size() == other.size()) {
    throw InputError("{} has no point in common with the first result", file);
  }
  for (const auto& [name, point] : unmatched) {
    findings_.not_compared.push_back(fmt::format("{}: {}is missing from the baseline", file, name));
  }
}

void SpeedTable::add_point(const ResultSpeeds& before, const ResultSpeeds& after,
                           const std::string& file) {
  const bool too_slow = findings_.judge(before, after, file);
  const std::vector<Speed> speeds = all_speeds(after);
  for (const Speed& speed : all_speeds(before)) {
    std::vector<std::string>& row = table_[next_row_++];
    const auto found = std::ranges::find(speeds, speed.name, &Speed::name);
    if (found == speeds.end()) {
      row.insert(row.end(), {"-", ""});
      continue;
    }
    const double percent = percent_faster(speed, *found);
    const bool regressed = too_slow && before.overall && speed.name == before.overall->name;
    row.insert(row.end(), {fmt::format("{:.4g}", found->value),
                           fmt::format("{:+.1f}%{}", percent, regressed ? " !" : "")});
    changes_.push_back({{"file", file},
                        {"name", before.name + speed.name},
                        {"baseline", speed.value},
                        {"value", found->value},
                        {"percent", percent},
                        {"regression", regressed}});
  }
}

}  // namespace strata
