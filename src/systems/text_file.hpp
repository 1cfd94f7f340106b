#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/types.hpp"

struct gzFile_s;

namespace strata {

/// A plain or gzipped file, read front to back in pieces of whole lines.
class TextFile {
 public:
  static constexpr Count longest_line = Count{1} << 20U;

  struct Lines {
    /// Each line ends in a newline. Valid until the next call.
    std::string_view text;
    /// Whether no line follows.
    bool last = false;
    /// Whether the line after `text` is over the limit.
    bool overlong = false;
  };

  explicit TextFile(std::filesystem::path path);

  /// The lines that start at a byte from `begin` to before `end`. `begin` must not decrease.
  Lines lines(Count begin, Count end);

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
  };

  /// Makes the buffer start at that byte.
  void skip_to(Count start);
  /// Fills the buffer to this size, or as far as the file goes.
  void fill(Count size);

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::string buffer_;
  Count start_ = 0;
  bool ended_ = false;
};

}  // namespace strata
