// These functions find the results that the arguments of `xhpcg compare` stand for.
#pragma once

#include <filesystem>

#include "app/compare/speeds.hpp"
#include "benchmark/iso_time.hpp"

namespace strata {

struct StoredResult {
  ResultSpeeds speeds;
  std::filesystem::path file;
  /// If the result does not say when it started, this comes from its file's name or age.
  WallTime time;
  bool dated_by_file = false;
  /// The user has named this result as the baseline.
  bool is_baseline = false;
};

/// Returns the file itself, or the results.json of a sweep's folder. For any other folder it
/// returns nothing.
std::optional<std::filesystem::path> single_result(const std::filesystem::path& path);

/// Returns a result for each point of a sweep, and otherwise one. It throws if the file holds none.
std::vector<StoredResult> read_results(const std::filesystem::path& file);

struct Archive {
  std::vector<StoredResult> results;
  /// Each line names a result that could not be read, and the cause.
  std::vector<std::string> unreadable;
  /// So many files were no results at all.
  int other_files = 0;
};

/// Reads the files, and all results in the folders and below them. The first path is the baseline
/// if it is a single result and others follow. A run counts once, even if its report and its JSON
/// are both there.
Archive read_archive(const std::vector<std::filesystem::path>& paths);

}  // namespace strata
