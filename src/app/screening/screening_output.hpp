// What a screening says on the terminal, in JSON and in its files.
#pragma once

#include <set>

#include "app/output/json.hpp"
#include "app/settings/screening_request.hpp"

namespace strata {

inline constexpr const char* nodes_file = "nodes.csv";
inline constexpr const char* exclude_file = "exclude.txt";

struct ScreeningResults {
  ScreeningRequest request;
  std::vector<ScreenedHost> hosts;
  std::optional<NetworkCost> network;

  [[nodiscard]] Count outlier_count() const;
  /// Returns each outlier's node once, under the name that the batch system has for it.
  [[nodiscard]] std::set<std::string> nodes_to_exclude() const;
  /// Returns the median over the hosts that have sets.
  [[nodiscard]] double median_of(double HostRun::* figure) const;
};

/// Returns the table of the worst hosts. Its length does not grow with their number.
std::string hosts_summary(const ScreeningResults& results);
/// Returns the lines that end a screening. A very long list of nodes is left to `exclude_path`.
std::string screening_verdict(const ScreeningResults& results, const std::string& exclude_path);

/// Returns the keys `nodes` and `screening`.
Json screening_json(const ScreeningResults& results);
std::string nodes_csv(const ScreeningResults& results);

}  // namespace strata
