#pragma once

#include "app/compare/findings.hpp"
#include "app/compare/result_files.hpp"

namespace strata {

/// A history sorts results into series, whose members may be compared with each other, and each
/// series by time.
class History {
 public:
  /// Results are in one series if this gives them the same title.
  using Title = std::string (*)(const ResultSpeeds&);
  /// Returns the point, the problem, the rules and the ranks.
  static std::string full_title(const ResultSpeeds& result);
  /// Returns only what must be equal in results that the user has paired.
  static std::string short_title(const ResultSpeeds& result);

  History(std::vector<StoredResult> results, Title title, double threshold_percent);

  /// These concern only the newest result of each series, as an older fault may have been mended.
  [[nodiscard]] const Findings& findings() const { return findings_; }
  /// Returns a list of the series, each with a row for each of its results.
  [[nodiscard]] const Json& series() const { return series_; }

  /// Returns a table for each series, for the terminal.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string csv() const;
  /// The CSV starts with this.
  static constexpr std::string_view csv_start = "started,hosts,job_id,commit,";

 private:
  void add_series(const std::string& title, const std::vector<StoredResult>& results);

  Findings findings_;
  Json series_ = Json::array();
};

}  // namespace strata
