#pragma once

#include "app/compare/findings.hpp"
#include "app/compare/speeds.hpp"
#include "app/output/table.hpp"

namespace strata {

/// The table has a row for each of the baseline's speeds, and two columns for each other result.
class SpeedTable {
 public:
  SpeedTable(std::vector<ResultSpeeds> baseline, double threshold_percent);

  /// Throws if `other` has no point in common with the baseline.
  void add(const std::vector<ResultSpeeds>& other, const std::string& file);

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const Json& changes() const { return changes_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  void add_point(const ResultSpeeds& before, const ResultSpeeds& after, const std::string& file);

  std::vector<ResultSpeeds> baseline_;
  int columns_ = 1;
  std::size_t next_row_ = 1;
  Table table_;
  Json changes_ = Json::array();
  Findings findings_;
};

}  // namespace strata
