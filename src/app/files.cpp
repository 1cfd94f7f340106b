#include "app/files.hpp"

#include <fmt/chrono.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <ctime>
#include <memory>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace strata {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int error = errno) {
  throw InputError("cannot {} '{}': {}", action, path.string(),
                   std::generic_category().message(error));
}

void finish(File file, const fs::path& path, const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fclose(file.release()) != 0) {
    fail("write", path);
  }
}

/// /dev/stdout counts even where it leads to a file.
bool is_stream(const fs::path& path) {
  return fs::is_other(path) || path == "/dev/stdout" || path == "/dev/stderr";
}

/// Null if the name is taken.
File create_new(const fs::path& path) {
  File file(std::fopen(path.c_str(), "wx"));
  if (!file && errno != EEXIST) fail("create", path);
  return file;
}

}  // namespace

std::string read_input(const fs::path& path) {
  constexpr std::size_t limit = std::size_t{1} << 20U;
  const File file(std::fopen(path.c_str(), "r"));
  if (!file) fail("read", path);
  std::string text(limit + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (std::ferror(file.get()) != 0) fail("read", path);
  if (text.size() > limit) {
    throw InputError("'{}' is over 1 MiB, the limit for a file of options", path.string());
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError("'{}' is not plain text; save it as UTF-8", path.string());
  }
  return text;
}

void require_writable_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("create the folder", folder, error.value());
  if (access(folder.c_str(), W_OK | X_OK) != 0) fail("write in the folder", folder);
}

void require_writable_file(const fs::path& path) {
  if (fs::is_directory(path)) fail("write", path, EISDIR);
  if (fs::exists(path) && access(path.c_str(), W_OK) != 0) fail("write", path);
  if (!is_stream(path)) {
    require_writable_folder(fs::weakly_canonical(fs::absolute(path)).parent_path());
  }
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  const char* const mode = path_.extension() == ".gz" ? "wb1" : "wbT";
  if (!is_stream(path_)) {
    path_ = fs::weakly_canonical(path_);
    draft_ = path_.parent_path() / fmt::format(".xhpcg-{}.part", getpid());
  }
  file_ = gzopen((draft_.empty() ? path_ : draft_).c_str(), mode);
  if (file_ == nullptr) fail("write", path_);
}

OutputFile::~OutputFile() {
  gzclose(file_);
  std::error_code gone;
  fs::remove(draft_, gone);
}

void OutputFile::append(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) fail("write", path_);
}

void OutputFile::finish() {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail("write", path_);
  if (draft_.empty()) return;
  if (fs::exists(path_)) fs::permissions(draft_, fs::status(path_).permissions());
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) fail("write", path_);
}

void write_file(const fs::path& path, const std::string& text) {
  OutputFile file(path);
  file.append(text);
  file.finish();
}

fs::path write_new_setup(const fs::path& stem, const std::string& text) {
  for (int number = 1;; ++number) {
    const fs::path path = stem.string() + (number == 1 ? "" : fmt::format("-{}", number)) + ".yaml";
    File file = create_new(path);
    if (!file) continue;
    finish(std::move(file), path, text);
    return path.lexically_normal();
  }
}

fs::path write_report_and_log(const fs::path& folder, const std::string& report,
                              const std::string& log) {
  for (std::time_t second = std::time(nullptr);; ++second) {
    std::tm time{};
    localtime_r(&second, &time);
    const fs::path report_path =
        folder / fmt::format("HPCG-Benchmark_3.1_{:%Y-%m-%d_%H-%M-%S}.txt", time);
    const fs::path log_path = folder / fmt::format("hpcg{:%Y%m%dT%H%M%S}.txt", time);
    File report_file = create_new(report_path);
    if (!report_file) continue;
    File log_file = create_new(log_path);
    if (!log_file) {
      fs::remove(report_path);
      continue;
    }
    finish(std::move(report_file), report_path, report);
    finish(std::move(log_file), log_path, log);
    return report_path.lexically_normal();
  }
}

}  // namespace strata
