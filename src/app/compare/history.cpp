#include "app/compare/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/output/table.hpp"

namespace strata {
namespace {

bool is_valid(const StoredResult& result) { return result.speeds.status == "ok"; }

/// The median of the valid results so far. One lucky or unlucky night does not move it.
class RunningMedian {
 public:
  void add(const StoredResult& result) {
    if (!is_valid(result)) return;
    slowest_first_.insert(std::ranges::upper_bound(slowest_first_, speed_of(&result), {}, speed_of),
                          &result);
  }

  /// Of two results in the middle this returns the slower, as a sweep does. Without any, it returns
  /// null.
  [[nodiscard]] const StoredResult* result() const {
    return slowest_first_.empty() ? nullptr : slowest_first_[(slowest_first_.size() - 1) / 2];
  }

 private:
  static double speed_of(const StoredResult* result) {
    const Speed overall = result->speeds.overall.value_or(Speed());
    return overall.is_gflops ? overall.value : -overall.value;
  }

  std::vector<const StoredResult*> slowest_first_;
};

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// The keys are the CSV's columns, and `History::csv_start` has the first.
Json row_of(const StoredResult& result, const StoredResult* baseline, const Findings& findings) {
  const ResultSpeeds& speeds = result.speeds;
  Json row{{"started", iso_time(result.time)},
           {"hosts", text_or_null(speeds.origin.hosts)},
           {"job_id", text_or_null(speeds.origin.job_id)},
           {"commit", text_or_null(speeds.commit)},
           {"gflops", nullptr},
           {"seconds", nullptr},
           {"spread", speeds.spread},
           {"status", speeds.status},
           {"relative_speed", nullptr},
           {"regression", false},
           {"baseline", nullptr},
           {"file", result.file.string()},
           {"dated_by_file", result.dated_by_file}};
  if (!is_valid(result) || !speeds.overall) return row;
  row[speeds.overall->is_gflops ? "gflops" : "seconds"] = speeds.overall->value;
  if (baseline == nullptr || !baseline->speeds.overall) return row;
  row["relative_speed"] = 1 + percent_faster(*baseline->speeds.overall, *speeds.overall) / 100;
  row["regression"] = findings.is_regression(baseline->speeds, speeds);
  row["baseline"] = baseline->file.string();
  return row;
}

/// A list of many scattered hosts would push the rest of a line out of sight.
std::string shortened(const std::string& hosts) {
  constexpr std::size_t longest = 40;
  const std::size_t end = hosts.rfind(',', longest);
  return hosts.size() > longest && end != std::string::npos ? hosts.substr(0, end) + ",..." : hosts;
}

std::vector<std::string> terminal_row(const Json& row, const std::string& metric) {
  const auto cell = [&](const std::string& key) {
    return row.at(key).is_null() ? "-" : cell_of(row.at(key), 4);
  };
  const Json& speed = row.at("relative_speed");
  constexpr std::size_t up_to_seconds = 19;
  return {cell("started").substr(0, up_to_seconds) + (row.at("dated_by_file") ? "*" : ""),
          cell(metric),
          speed.is_null() ? "-"
                          : fmt::format("{:+.1f}%{}", 100 * (speed.get<double>() - 1),
                                        row.at("regression") ? " !" : ""),
          cell("status"),
          shortened(cell("hosts")),
          cell("job_id"),
          cell("commit"),
          cell("file")};
}

}  // namespace

std::string History::short_title(const ResultSpeeds& result) {
  return result.name.empty() ? result.problem
                             : fmt::format("{}with {}", result.name, result.problem);
}

std::string History::full_title(const ResultSpeeds& result) {
  return fmt::format("{}{}, on {} rank(s)", short_title(result),
                     result.detail.empty() ? "" : fmt::format(" ({})", result.detail),
                     result.ranks);
}

History::History(std::vector<StoredResult> results, Title title, double threshold_percent)
    : findings_{.threshold_percent = threshold_percent} {
  std::ranges::sort(results, {},
                    [](const StoredResult& result) { return std::tie(result.time, result.file); });
  std::map<std::string, std::vector<StoredResult>> by_title;
  // A point that never ran does not know its problem, so it joins the last one of its name.
  std::map<std::string, std::string> last_titles;
  for (StoredResult& result : results) {
    const std::string& name = result.speeds.name;
    std::string& last = last_titles.try_emplace(name, name + "without a result").first->second;
    if (!result.speeds.problem.empty()) last = title(result.speeds);
    by_title[last].push_back(std::move(result));
  }
  for (const auto& [text, members] : by_title) add_series(text, members);
}

void History::add_series(const std::string& title, const std::vector<StoredResult>& results) {
  const auto named = std::ranges::find_if(
      results, [](const StoredResult& result) { return result.is_baseline && is_valid(result); });
  RunningMedian median;
  const StoredResult* baseline = nullptr;
  Json rows = Json::array();
  for (const StoredResult& result : results) {
    baseline = named != results.end() ? &*named : median.result();
    rows.push_back(row_of(result, baseline == &result ? nullptr : baseline, findings_));
    median.add(result);
  }
  const StoredResult& newest = results.back();
  // A result with no valid baseline is held against itself, so only its own status counts.
  findings_.judge((baseline != nullptr ? *baseline : newest).speeds, newest.speeds, newest.file);
  if (named != results.end() && results.size() == 1) {
    findings_.not_compared.push_back(
        fmt::format("{}: no other result is for {}", named->file.string(), title));
  }
  const bool timed = std::ranges::any_of(results, [](const StoredResult& result) {
    return result.speeds.overall && !result.speeds.overall->is_gflops;
  });
  series_.push_back(
      {{"title", title}, {"metric", timed ? "seconds" : "gflops"}, {"results", std::move(rows)}});
}

std::string History::text() const {
  std::string text;
  bool dated_by_file = false;
  for (const Json& series : series_) {
    const std::string metric = series.at("metric");
    Table table{{"started (UTC)", metric, "speed", "status", "hosts", "job", "commit", "file"}};
    for (const Json& row : series.at("results")) {
      table.push_back(terminal_row(row, metric));
      dated_by_file = dated_by_file || row.at("dated_by_file");
    }
    text += fmt::format("{}{}\n{}", text.empty() ? "" : "\n",
                        printable(series.at("title").get<std::string>()), aligned(table));
  }
  return dated_by_file ? text + "\n* The result has no date, so this is its file's.\n" : text;
}

std::string History::csv() const {
  Json rows;
  for (const Json& series : series_) {
    for (Json row : series.at("results")) {
      row["series"] = series.at("title");
      rows.push_back(std::move(row));
    }
  }
  return csv_text(table_of(rows, 9));
}

}  // namespace strata
