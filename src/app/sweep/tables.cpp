#include "app/sweep/tables.hpp"

#include <algorithm>

#include "app/output/table.hpp"

namespace strata {
namespace {

/// A row holds the axes' labels, and then each key from the point or else from its median run.
Table rounded_table(const Json& results, std::vector<std::string> keys, int digits) {
  const std::vector<std::string> axes = results.at("axes");
  std::erase_if(keys, [&](const std::string& key) { return std::ranges::count(axes, key) > 0; });
  Table table{axes};
  table.front().insert(table.front().end(), keys.begin(), keys.end());
  for (const Json& point : results.at("points")) {
    std::vector<std::string>& row = table.emplace_back();
    for (const std::string& axis : axes) row.push_back(point.at("axes").at(axis));
    for (const std::string& key : keys) {
      // A point's "error" is a message, but a solve's is the error in x, shown as solution_error.
      const Json& source = point.contains(key) || key == "error" ? point : point.at("result");
      row.push_back(cell_of(source.value(key == "solution_error" ? "error" : key, Json()), digits));
    }
  }
  return table;
}

}  // namespace

std::string results_table(const Workload& workload, const Json& results, bool with_threads) {
  const std::string metric = workload.metric.key;
  std::vector<std::string> keys{metric};
  if (with_threads) keys.insert(keys.begin(), "threads");
  if (results.at("repeats") > 1) keys.insert(keys.end(), {metric + "_min", metric + "_max"});
  keys.insert(keys.end(), workload.table_columns.begin(), workload.table_columns.end());
  keys.emplace_back("status");
  return aligned(rounded_table(results, keys, 4));
}

std::string results_csv(const Workload& workload, const Json& results) {
  const std::string metric = workload.metric.key;
  std::vector<std::string> keys{metric,   metric + "_min", metric + "_max",
                                "spread", "repeats",       "status"};
  keys.insert(keys.end(), workload.csv_columns.begin(), workload.csv_columns.end());
  keys.insert(keys.end(), {"error", "started", "hosts", "job_id", "commit"});
  return csv_text(rounded_table(results, keys, 9));
}

}  // namespace strata
