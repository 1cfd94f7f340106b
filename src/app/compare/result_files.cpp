#include "app/compare/result_files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "app/system/files.hpp"
#include "strata/core/error.hpp"

namespace strata {
namespace {

namespace fs = std::filesystem;

/// HPCG puts the local time into a report's name. Copying a file changes its age but not its name.
WallTime time_of_file(const fs::path& file) {
  const std::string name = file.filename();
  for (const char* pattern : {"%Y-%m-%d_%H-%M-%S", "%Y.%m.%d.%H.%M.%S"}) {
    std::tm fields{};
    fields.tm_isdst = -1;
    const std::size_t year = name.find("_20");
    if (year != std::string::npos && strptime(&name[year + 1], pattern, &fields) != nullptr) {
      return std::chrono::system_clock::from_time_t(std::mktime(&fields));
    }
  }
  struct stat status{};
  stat(file.c_str(), &status);
  return std::chrono::system_clock::from_time_t(status.st_mtim.tv_sec) +
         std::chrono::microseconds(status.st_mtim.tv_nsec / 1000);
}

std::vector<StoredResult> dated(std::vector<ResultSpeeds> points, const fs::path& file) {
  std::vector<StoredResult> results;
  for (ResultSpeeds& point : points) {
    const std::optional<WallTime> started = parse_iso_time(point.origin.started);
    results.push_back({.speeds = std::move(point),
                       .file = file.lexically_normal(),
                       .time = started ? *started : time_of_file(file),
                       .dated_by_file = !started});
  }
  return results;
}

/// This looks only at the start of a file, because a folder may also hold huge matrices and logs.
bool may_be_result(const fs::path& file) {
  if (file.filename().string().starts_with(report_heading)) return true;
  std::ifstream stream(file);
  if (!stream && file.extension() == ".json") fail_to("read", file);
  // A full disk leaves empty files behind, and those must not pass unnoticed.
  if (stream.peek() == std::ifstream::traits_type::eof()) return file.extension() == ".json";
  std::string head(1U << 16U, ' ');
  stream.read(head.data(), std::ssize(head));
  head.erase(0, head.find_first_not_of(leading_blanks));
  return head.starts_with(report_heading) ||
         (head.starts_with('{') && head.find("\"command\"") != std::string::npos);
}

class ArchiveReader {
 public:
  void add(const fs::path& path, bool may_be_baseline) {
    const std::optional<fs::path> file = single_result(path);
    if (!file || (*file != path && !may_be_baseline)) {
      add_folder(path);
    } else if (is_new(*file)) {
      for (StoredResult& result : read_results(*file)) {
        result.is_baseline = may_be_baseline;
        archive_.results.push_back(std::move(result));
      }
    }
  }

  Archive finish() && {
    drop_copies();
    drop_reports_beside_json();
    return std::move(archive_);
  }

 private:
  /// Links and repeated arguments may lead to one file or folder several times.
  bool is_new(const fs::path& path) {
    std::error_code missing;
    const fs::path real = fs::canonical(path, missing);
    return missing || seen_.insert(real).second;
  }

  void add_folder(const fs::path& top) {
    for (std::vector folders{top}; !folders.empty();) {
      const fs::path folder = std::move(folders.back());
      folders.pop_back();
      if (!is_new(folder)) continue;
      std::error_code error;
      const fs::directory_iterator listing(folder, error);
      if (error) archive_.unreadable.push_back(folder.string() + ": " + error.message());
      for (const fs::path& entry : std::set<fs::path>(begin(listing), end(listing))) {
        if (entry.filename().string().starts_with('.')) continue;
        if (fs::is_regular_file(entry, error)) add_file(entry);
        // A sweep's results.json sums up the runs under points/.
        const bool summed_up = entry.filename() == "points" && single_result(folder);
        if (fs::is_directory(entry, error) && !summed_up) folders.push_back(entry);
      }
    }
  }

  void add_file(const fs::path& file) {
    if (!is_new(file)) return;
    try {
      std::vector<ResultSpeeds> points;
      if (may_be_result(file)) points = find_speeds(read_file(file), file.lexically_normal());
      if (points.empty()) ++archive_.other_files;
      std::ranges::move(dated(std::move(points), file), std::back_inserter(archive_.results));
    } catch (const InputError& error) {
      archive_.unreadable.emplace_back(error.what());
    }
  }

  /// Old results have no date, so the six digits of a report's rating must tell those runs apart.
  static std::string identity(const ResultSpeeds& run) {
    return fmt::format("{} {} {:g}", run.problem, run.origin.started,
                       run.status == "ok" ? run.overall.value_or(Speed()).value : 0);
  }

  /// A copy would count twice in the median, and pass for a result that has been confirmed.
  void drop_copies() {
    std::set<std::string> known;
    std::erase_if(archive_.results, [&](const StoredResult& result) {
      const ResultSpeeds& run = result.speeds;
      return !result.dated_by_file &&
             !known
                  .insert(fmt::format("{} {} {} {} {} {}", identity(run), run.is_report, run.name,
                                      run.status, run.origin.hosts, run.origin.job_id))
                  .second;
    });
  }

  void drop_reports_beside_json() {
    std::multimap<std::string, StoredResult*> documents;
    for (StoredResult& result : archive_.results) {
      if (!result.speeds.is_report) documents.emplace(identity(result.speeds), &result);
    }
    std::set<fs::path> twins;
    for (const StoredResult& report : archive_.results) {
      if (!report.speeds.is_report) continue;
      const auto twin = documents.extract(identity(report.speeds));
      if (!twin) continue;
      twin.mapped()->time = report.time;
      twin.mapped()->is_baseline = twin.mapped()->is_baseline || report.is_baseline;
      twins.insert(report.file);
    }
    std::erase_if(archive_.results,
                  [&](const StoredResult& result) { return twins.contains(result.file); });
  }

  Archive archive_;
  std::set<fs::path> seen_;
};

}  // namespace

std::optional<fs::path> single_result(const fs::path& path) {
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable)) return path;
  const fs::path sweep = path / "results.json";
  return fs::exists(sweep, unreadable) ? std::optional(sweep) : std::nullopt;
}

std::vector<StoredResult> read_results(const fs::path& file) {
  return dated(parse_speeds(read_file(file), file), file);
}

Archive read_archive(const std::vector<fs::path>& paths) {
  ArchiveReader reader;
  for (const fs::path& path : paths) reader.add(path, &path == paths.data() && paths.size() > 1);
  return std::move(reader).finish();
}

}  // namespace strata
