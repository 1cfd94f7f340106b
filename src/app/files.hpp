#pragma once

#include <filesystem>
#include <string>

struct gzFile_s;

namespace strata {

/// The text of a small file of options.
std::string read_input(const std::filesystem::path& path);

/// Creates the folder if need be, and throws unless files can be written in it.
void require_writable_folder(const std::filesystem::path& folder);
/// The same for one file, which is left as it is.
void require_writable_file(const std::filesystem::path& path);

/// A file that takes the place of any older one only when it is whole. A name that ends in .gz
/// makes it gzipped.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void append(std::string_view text);
  void finish();

 private:
  std::filesystem::path path_;
  /// Empty for a device or a pipe, which is written directly.
  std::filesystem::path draft_;
  gzFile_s* file_ = nullptr;
};

void write_file(const std::filesystem::path& path, const std::string& text);

/// Writes `stem`.yaml, or `stem`-2.yaml and so on if that exists, and returns its path.
std::filesystem::path write_new_setup(const std::filesystem::path& stem, const std::string& text);

/// Writes the report and the log under HPCG's names for this second, or for the next second in
/// which both are free. Returns the report's path.
std::filesystem::path write_report_and_log(const std::filesystem::path& folder,
                                           const std::string& report, const std::string& log);

}  // namespace strata
