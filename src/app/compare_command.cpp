#include <algorithm>
#include <map>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output/outputs.hpp"
#include "app/output/table.hpp"
#include "app/speeds.hpp"
#include "app/system/files.hpp"

namespace strata {
namespace {

double threshold_percent(const Settings& settings) {
  std::string text = settings.text("threshold", "5");
  if (text.ends_with('%')) text.pop_back();
  const double percent = parse_number(text).value_or(100);
  if (percent >= 100) settings.refuse("threshold", "it must be a percentage below 100, such as 5%");
  return percent;
}

/// A row for each of the baseline's speeds, and two columns for each other result.
class Comparison {
 public:
  Comparison(Speeds baseline, double threshold)
      : baseline_(std::move(baseline)), threshold_(threshold) {
    table_.push_back({"", "unit", "[1]"});
    for (const Speed& speed : baseline_.speeds) {
      table_.push_back(
          {speed.name, speed.is_gflops ? "GFLOP/s" : "s", fmt::format("{:.4g}", speed.value)});
    }
  }

  void add(const Speeds& other, const std::string& file) {
    std::map<std::string_view, double> values;
    for (const Speed& speed : other.speeds) values[speed.name] = speed.value;
    table_.front().insert(table_.front().end(), {fmt::format("[{}]", ++columns_), "speed"});
    bool shared = false;
    for (std::size_t k = 0; k < baseline_.speeds.size(); ++k) {
      const Speed& before = baseline_.speeds[k];
      std::vector<std::string>& row = table_[k + 1];
      if (!values.contains(before.name)) {
        row.insert(row.end(), {"-", ""});
        continue;
      }
      shared = true;
      const double value = values[before.name];
      const double percent =
          100 * ((before.is_gflops ? value / before.value : before.value / value) - 1);
      const bool regressed = percent < -threshold_;
      row.insert(row.end(), {fmt::format("{:.4g}", value),
                             fmt::format("{:+.1f}%{}", percent, regressed ? " !" : "")});
      changes_.push_back({{"file", file},
                          {"name", before.name},
                          {"baseline", before.value},
                          {"value", value},
                          {"percent", percent},
                          {"regression", regressed}});
      if (regressed) {
        regressions_.push_back(
            fmt::format("{}: {} is {:.1f}% slower", file, before.name, -percent));
      }
    }
    if (!shared && !other.speeds.empty()) {
      throw InputError("{} has no kernel or point in common with the first result", file);
    }
    for (const std::string& point : other.failures) {
      if (!point.empty() && std::ranges::count(baseline_.failures, point) > 0) continue;
      regressions_.push_back(fmt::format("{}: {}has no valid result", file, point));
    }
  }

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const Json& changes() const { return changes_; }
  [[nodiscard]] const std::vector<std::string>& regressions() const { return regressions_; }

 private:
  Speeds baseline_;
  double threshold_;
  int columns_ = 1;
  Table table_;
  Json changes_ = Json::array();
  std::vector<std::string> regressions_;
};

/// Returns whether something regressed.
bool compare(const Communicator& world, const Settings& settings) {
  const double threshold = threshold_percent(settings);
  const std::vector<std::string> files = settings.words("results");
  if (files.size() < 2) throw InputError("compare needs two results or more, the baseline first");
  std::vector<Speeds> results;
  for (const std::filesystem::path file : files) {
    const auto path = std::filesystem::is_directory(file) ? file / "results.json" : file;
    std::error_code missing;
    if (std::filesystem::equivalent(path, settings.text("json"), missing)) {
      settings.refuse("json", "that is one of the results; name another file");
    }
    results.push_back(parse_speeds(read_file(path), path));
  }
  if (results.front().speeds.empty()) {
    throw InputError("the baseline {} has no valid result", files.front());
  }
  Comparison comparison(results.front(), threshold);
  for (std::size_t k = 1; k < files.size(); ++k) comparison.add(results[k], files[k]);

  for (std::size_t k = 0; k < files.size(); ++k) {
    const Speeds& result = results[k];
    say(world, "[{}] {}{}{}{}", k + 1, files[k], result.problem.empty() ? "" : ": ", result.problem,
        result.failures.empty() ? "" : " (not all valid)");
  }
  say(world, "\n{}", aligned(comparison.table()));
  for (const std::string& regression : comparison.regressions()) {
    say(world, "Regression in {}", regression);
  }
  if (comparison.regressions().empty()) say(world, "No regression beyond {:g}%", threshold);
  write_results(settings, {{"threshold_percent", threshold},
                           {"regressions", comparison.regressions()},
                           {"changes", comparison.changes()}});
  return !comparison.regressions().empty();
}

}  // namespace

int compare_command(const Communicator& world, const Settings& settings) {
  require_writable(world, settings, "json");
  bool regressed = false;
  world.on_root([&] { regressed = compare(world, settings); });
  return world.any(regressed) ? exit_failure : exit_success;
}

}  // namespace strata
