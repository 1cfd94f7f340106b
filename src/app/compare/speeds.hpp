// `xhpcg compare` reads speeds from the JSON of xhpcg and from the reports of any HPCG.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/output/json.hpp"
#include "benchmark/provenance.hpp"

namespace strata {

/// The text of HPCG's report starts with this, and so does the name of its file.
inline constexpr std::string_view report_heading = "HPCG-Benchmark";
/// A result may follow white space, or the byte order mark that some editors add.
inline constexpr std::string_view leading_blanks = " \t\r\n\xEF\xBB\xBF";

struct Speed {
  std::string name;
  double value = 0;
  /// If this is false, the value is in seconds, and less is better.
  bool is_gflops = true;
};

/// This describes one run, one solve, or one point of a sweep.
struct ResultSpeeds {
  /// A point is named by its labels, each followed by a space. A single result has no name.
  std::string name;
  /// This is "ok", or else says how the result failed.
  std::string status = "ok";
  /// This names the size and the rules, or the system and the tolerance. Results compare only if it
  /// is equal.
  std::string problem;
  /// This has a run's rule class and box, which tell apart runs of one problem.
  std::string detail;
  std::string ranks;
  /// Older results and other programs' reports leave some of these texts empty.
  Origin origin;
  std::string commit;
  bool is_report = false;
  /// The rating or the whole time decides a comparison. The kernels only explain it.
  std::optional<Speed> overall;
  std::vector<Speed> kernels;
  /// This is the range of the repeats divided by their median.
  double spread = 0;
};

// The next three functions serve as `Command::read_speeds`.

std::vector<ResultSpeeds> benchmark_speeds(const Json& result);
std::vector<ResultSpeeds> solve_speeds(const Json& result);
std::vector<ResultSpeeds> sweep_speeds(const Json& document);

/// Reads the JSON of a run, a solve or a sweep, or a report of HPCG 3.1, or of 3.0 and earlier in
/// YAML. It returns nothing for any other text, and throws for a result that is damaged. `name` is
/// for messages.
std::vector<ResultSpeeds> find_speeds(const std::string& text, const std::string& name);
/// Works like `find_speeds`, but throws if there are none.
std::vector<ResultSpeeds> parse_speeds(const std::string& text, const std::string& name);

}  // namespace strata
