// The speeds in a result, whoever wrote it.
#pragma once

#include <string>
#include <vector>

namespace strata {

struct Speed {
  std::string name;
  double value = 0;
  /// Otherwise it is in seconds, and less is better.
  bool is_gflops = true;
};

struct Speeds {
  std::vector<Speed> speeds;
  /// The problem and the ranks, where the file says.
  std::string problem;
  /// What did not validate or converge: the name of a point, or empty for the whole.
  std::vector<std::string> failures;
};

/// Reads the JSON of a run, a solve or a sweep, or a report of HPCG 3.1, or of 3.0 and earlier in
/// YAML. `name` is for messages.
Speeds parse_speeds(const std::string& text, const std::string& name);

}  // namespace strata
