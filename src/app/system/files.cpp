#include "app/system/files.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <ctime>
#include <memory>
#include <system_error>
#include <utility>

#include "strata/core/error.hpp"
#include "strata/core/parameters.hpp"
#include "strata/parallel/placement.hpp"

namespace strata {
namespace {

namespace fs = std::filesystem;

struct FileCloser {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

/// Returns the open descriptor that a path stands for, such as /dev/stdout or a batch job's log.
/// Opening that file again would empty it, or write over what others have written.
std::optional<int> open_descriptor(const fs::path& path) {
  if (path == "-") return STDOUT_FILENO;
  std::error_code missing;
  if (fs::equivalent(path.parent_path(), "/proc/self/fd", missing)) {
    return parse_whole(path.filename().string());
  }
  struct stat named = {};
  if (stat(path.c_str(), &named) != 0) return std::nullopt;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open = {};
    if (fstat(descriptor, &open) == 0 && open.st_dev == named.st_dev &&
        open.st_ino == named.st_ino) {
      return descriptor;
    }
  }
  return std::nullopt;
}

/// A new file appears whole or not at all, under a name that no other file has. The process that
/// creates the temporary file owns the name, so the file system needs neither hard links nor locks.
class NewFile {
 public:
  explicit NewFile(const fs::path& path)
      : path_(path),
        temporary_(path.parent_path() / fmt::format(".{}.part", path.filename().string())),
        file_(std::fopen(temporary_.c_str(), "wx")),
        owns_temporary_(file_ != nullptr) {
    if (!file_ && errno != EEXIST) fail_to("create", path);
  }
  ~NewFile() {
    std::error_code gone;
    if (owns_temporary_) fs::remove(temporary_, gone);
  }
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;

  [[nodiscard]] bool is_free() const {
    return owns_temporary_ && !fs::exists(fs::symlink_status(path_));
  }

  fs::path publish(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
        std::fclose(file_.release()) != 0 || std::rename(temporary_.c_str(), path_.c_str()) != 0) {
      fail_to("write", path_);
    }
    owns_temporary_ = false;
    return path_.lexically_normal();
  }

 private:
  fs::path path_;
  fs::path temporary_;
  File file_;
  bool owns_temporary_;
};

}  // namespace

void fail_to(std::string_view action, const fs::path& path, int error) {
  throw InputError("cannot {} '{}': {}", action, path.string(),
                   std::generic_category().message(error));
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const File file(std::fopen(path.c_str(), "r"));
  if (!file) fail_to("read", path);
  constexpr std::size_t piece = std::size_t{1} << 16U;
  std::string text;
  while (std::feof(file.get()) == 0) {
    const std::size_t size = text.size();
    text.resize(size + piece);
    text.resize(size + std::fread(text.data() + size, 1, piece, file.get()));
    if (std::ferror(file.get()) != 0) fail_to("read", path);
    if (text.size() > limit) {
      throw InputError("'{}' is over {} MiB, the limit for such a file", path.string(),
                       limit >> 20U);
    }
  }
  return text;
}

std::string read_input(const fs::path& path) {
  std::string text = read_file(path, std::size_t{1} << 20U);
  if (text.find('\0') != std::string::npos) {
    throw InputError("'{}' is not plain text; save it as UTF-8", path.string());
  }
  return text;
}

void require_creatable_folder(const fs::path& folder) {
  fs::path existing = fs::absolute(folder);
  while (access(existing.c_str(), F_OK) != 0) existing = existing.parent_path();
  if (!fs::is_directory(existing)) fail_to("create the folder", folder, ENOTDIR);
  if (access(existing.c_str(), W_OK | X_OK) != 0) fail_to("write in the folder", folder);
}

void require_writable_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_to("create the folder", folder, error.value());
  // Permissions alone would miss a full disk or quota.
  std::string trial = folder / ".xhpcg-XXXXXX";
  const int file = mkstemp(trial.data());
  if (file < 0) fail_to("write in the folder", folder);
  const bool has_room = write(file, "\n", 1) == 1;
  const int reason = errno;
  close(file);
  unlink(trial.c_str());
  if (!has_room) fail_to("write in the folder", folder, reason);
}

bool is_stream(const fs::path& path) { return open_descriptor(path) || fs::is_other(path); }

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code unreadable;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(a), unreadable);
  return fs::equivalent(a, b, unreadable) ||
         (!resolved.empty() && resolved == fs::weakly_canonical(fs::absolute(b), unreadable));
}

void require_writable_file(const fs::path& path) {
  if (const std::optional<int> descriptor = open_descriptor(path)) {
    const int flags = fcntl(*descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail_to("write", path, EBADF);
    return;
  }
  if (fs::is_directory(path)) fail_to("write", path, EISDIR);
  if (fs::exists(path) && access(path.c_str(), W_OK) != 0) fail_to("write", path);
  if (!is_stream(path)) {
    require_writable_folder(fs::weakly_canonical(fs::absolute(path)).parent_path());
  }
}

FolderLock::FolderLock(const fs::path& folder) {
  require_writable_folder(folder);
  file_ = open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file_ < 0) fail_to("write in the folder", folder);
  // On GPFS, only this kind of lock holds between nodes. Some parallel file systems have no locks,
  // and that must not stop the work.
  struct flock whole_file = {};
  whole_file.l_type = F_WRLCK;
  if (fcntl(file_, F_SETLK, &whole_file) == 0 || (errno != EAGAIN && errno != EACCES)) return;
  close(file_);
  throw InputError("another sweep is using '{}'; wait for it, or choose another --output-dir",
                   folder.lexically_normal().string());
}

FolderLock::~FolderLock() { close(file_); }

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  const char* const mode = path_.extension() == ".gz" ? "wb1" : "wbT";
  if (!is_stream(path_)) {
    path_ = fs::weakly_canonical(path_);
    temporary_ = path_.parent_path() / fmt::format(".xhpcg-{}-{}.part", host_name(), getpid());
    cleanup_.emplace([this] { fs::remove(temporary_); });
  }
  const std::optional<int> descriptor = temporary_.empty() ? open_descriptor(path_) : std::nullopt;
  file_ = descriptor ? gzdopen(dup(*descriptor), mode)
                     : gzopen((temporary_.empty() ? path_ : temporary_).c_str(), mode);
  if (file_ == nullptr) fail_to("write", path_);
}

OutputFile::~OutputFile() {
  gzclose(file_);
  std::error_code gone;
  fs::remove(temporary_, gone);
}

void OutputFile::append(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) fail_to("write", path_);
}

void OutputFile::finish() {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail_to("write", path_);
  if (temporary_.empty()) return;
  std::error_code unsupported;
  if (fs::exists(path_)) fs::permissions(temporary_, fs::status(path_).permissions(), unsupported);
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to("write", path_);
}

void write_file(const fs::path& path, const std::string& text) {
  OutputFile file(path);
  file.append(text);
  file.finish();
}

fs::path write_numbered(const fs::path& wanted, const std::string& text) {
  for (int number = 1;; ++number) {
    NewFile file(number == 1
                     ? wanted
                     : wanted.parent_path() / fmt::format("{}-{}{}", wanted.stem().string(), number,
                                                          wanted.extension().string()));
    if (file.is_free()) return file.publish(text);
  }
}

fs::path write_report_and_log(const fs::path& folder, const std::string& report,
                              const std::string& log) {
  for (std::time_t second = std::time(nullptr);; ++second) {
    std::tm time{};
    localtime_r(&second, &time);
    NewFile report_file(folder / fmt::format("HPCG-Benchmark_3.1_{:%Y-%m-%d_%H-%M-%S}.txt", time));
    NewFile log_file(folder / fmt::format("hpcg{:%Y%m%dT%H%M%S}.txt", time));
    if (!report_file.is_free() || !log_file.is_free()) continue;
    fs::path path = report_file.publish(report);
    log_file.publish(log);
    return path;
  }
}

}  // namespace strata
