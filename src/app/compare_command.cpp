#include <fmt/ranges.h>

#include <algorithm>

#include "app/commands.hpp"
#include "app/compare/history.hpp"
#include "app/compare/speed_table.hpp"
#include "app/console.hpp"
#include "app/output/outputs.hpp"
#include "app/page/page.hpp"
#include "app/system/files.hpp"

namespace strata {
namespace {

namespace fs = std::filesystem;

double threshold_percent(const Settings& settings) {
  std::string text = settings.text("threshold", "5");
  if (text.ends_with('%')) text.pop_back();
  const double percent = parse_number(text).value_or(100);
  if (percent >= 100) settings.refuse("threshold", "it must be a percentage below 100, such as 5%");
  return percent;
}

/// Puts the CSV and the page into --output-dir, unless their own options give them a place.
Settings with_history_files(Settings settings) {
  for (const std::string kind : {"csv", "html"}) {
    if (settings.find(kind) != nullptr) continue;
    const fs::path file = output_folder(settings) / ("history." + kind);
    settings.set(find_option(kind), file.lexically_normal(), "the default --" + kind);
  }
  return settings;
}

bool holds_comparison(const fs::path& file, std::string_view command) {
  const std::string text = read_file(file);
  return text.starts_with(History::csv_start) || is_page_of(text, command) ||
         read_json_object(file)["command"] == std::string(command);
}

/// In `compare --json a.json b.json c.json`, the user has taken --json for a switch.
void require_no_result_as_output(const Settings& settings) {
  for (const char* option : {"json", "csv", "html"}) {
    const fs::path file = settings.text(option);
    if (is_stream(file) || !fs::is_regular_file(file) || fs::is_empty(file) ||
        holds_comparison(file, settings.command->name)) {
      continue;
    }
    settings.refuse(option, "that file holds something other than a comparison; name another file");
  }
}

/// Prints the findings, writes the files, and returns whether the comparison passed.
bool conclude(const Communicator& world, const Settings& settings, const Findings& findings,
              const History& history, Json json) {
  for (const std::string& line : findings.regressions) {
    say(world, "Regression in {}", printable(line));
  }
  for (const std::string& line : findings.not_compared) {
    say(world, "Not compared in {}", printable(line));
  }
  if (findings.passed()) {
    say(world, "No regression beyond {:g}% and the spread of repeats", findings.threshold_percent);
  }
  json.update(Json{{"threshold_percent", findings.threshold_percent},
                   {"regressions", findings.regressions},
                   {"not_compared", findings.not_compared},
                   {"series", history.series()}});
  attempt_each({[&] { write_results(settings, json); },
                [&] {
                  if (settings.find("csv") == nullptr) return;
                  write_file(settings.text("csv"), history.csv());
                }});
  if (settings.find("html") != nullptr) say(world, "Page: {}", settings.text("html"));
  if (settings.find("csv") != nullptr) say(world, "CSV: {}", settings.text("csv"));
  return findings.passed();
}

/// Sets each file beside the first, kernel by kernel.
bool compare_with_first(const Communicator& world, const Settings& settings,
                        const std::vector<InputFile>& files, double threshold) {
  const std::vector<std::string> names = settings.words("results");
  std::vector<std::vector<ResultSpeeds>> results(files.size());
  std::vector<StoredResult> all;
  for (std::size_t k = 0; k < files.size(); ++k) {
    for (StoredResult& result : read_results(files[k].path)) {
      result.is_baseline = k == 0;
      results[k].push_back(result.speeds);
      all.push_back(std::move(result));
    }
  }
  if (files.size() < 2) {
    throw InputError(
        "compare needs a folder of results, or two results or more, the baseline first");
  }
  if (std::ranges::count(results.front(), "ok", &ResultSpeeds::status) == 0) {
    throw InputError("the baseline {} has no valid result ({})", names.front(),
                     results.front().front().status);
  }
  SpeedTable comparison(results.front(), threshold);
  for (std::size_t k = 1; k < files.size(); ++k) comparison.add(results[k], names[k]);

  for (std::size_t k = 0; k < files.size(); ++k) {
    const ResultSpeeds& first = results[k].front();
    say(world, "[{}] {}: {}", k + 1, names[k],
        first.name.empty() ? printable(History::full_title(first))
                           : fmt::format("{} point(s)", results[k].size()));
  }
  say(world, "\n{}", aligned(comparison.table()));
  return conclude(world, settings, comparison.findings(),
                  History(std::move(all), History::short_title, threshold),
                  {{"changes", comparison.changes()}});
}

/// Gives each result a row, in the series of its problem and rules.
bool compare_over_time(const Communicator& world, const Settings& settings,
                       const std::vector<fs::path>& paths, double threshold) {
  Archive archive = read_archive(paths);
  if (archive.results.empty()) {
    throw InputError("there is no HPCG report, and no JSON of a run, a solve or a sweep, in {}{}",
                     fmt::join(settings.words("results"), ", "),
                     archive.unreadable.empty() ? "" : "; " + archive.unreadable.front());
  }
  const std::size_t count = archive.results.size();
  const History history(std::move(archive.results), History::full_title, threshold);
  say(world, "{}", history.text());
  say(world, "{} result(s) in {} series; {} other file(s) hold no result", count,
      history.series().size(), archive.other_files);
  const auto alone =
      std::count_if(history.series().begin(), history.series().end(),
                    [](const Json& series) { return series.at("results").size() == 1; });
  if (alone > 0) say(world, "{} series have one result, and so nothing to compare it with", alone);
  Findings findings = history.findings();
  std::ranges::copy(archive.unreadable, std::back_inserter(findings.not_compared));
  return conclude(world, settings, findings, history, Json::object());
}

/// Returns whether everything was compared and nothing regressed.
bool compare(const Communicator& self, Settings settings) {
  const double threshold = threshold_percent(settings);
  std::vector<fs::path> paths;
  std::vector<InputFile> files;
  for (const std::string& word : settings.words("results")) {
    if (const std::optional<fs::path> file = single_result(paths.emplace_back(expand_home(word)))) {
      files.push_back({.path = *file, .origin = "one of the results"});
    }
  }
  // A sweep's folder stands for its results.json, unless it is the only argument.
  const bool over_time =
      files.size() < paths.size() || (files.size() == 1 && files.front().path != paths.front());
  if (over_time || settings.find("output-dir") != nullptr) {
    settings = with_history_files(std::move(settings));
  }
  require_writable(self, settings, files);
  require_no_result_as_output(settings);
  return over_time ? compare_over_time(self, settings, paths, threshold)
                   : compare_with_first(self, settings, files, threshold);
}

}  // namespace

int compare_command(const Communicator& world, const Settings& settings) {
  bool failed = false;
  world.on_root([&] { failed = !compare(world.self(), settings); });
  return world.any(failed) ? exit_failure : exit_success;
}

}  // namespace strata
