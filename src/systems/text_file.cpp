#include "systems/text_file.hpp"

#include <zlib.h>

#include <cerrno>
#include <system_error>

#include "core/error.hpp"

namespace strata {
namespace {

void require_no_error(gzFile file, const std::filesystem::path& path) {
  int code = Z_OK;
  gzerror(file, &code);
  if (code == Z_OK) return;
  throw InputError("cannot read '{}': {}", path.string(),
                   code == Z_ERRNO ? std::generic_category().message(errno)
                                   : "its compressed data is damaged or cut short");
}

}  // namespace

void TextFile::Close::operator()(gzFile_s* file) const { gzclose(file); }

TextFile::TextFile(std::filesystem::path path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb")) {
  if (!file_) {
    throw InputError("cannot read '{}': {}", path_.string(),
                     std::generic_category().message(errno));
  }
  gzbuffer(file_.get(), 1U << 16U);
  // Until zlib has seen that a file is plain, it would read its way to where it is asked to seek.
  gzdirect(file_.get());
}

void TextFile::skip_to(Count start) {
  if (start > start_ + std::ssize(buffer_) && gzseek(file_.get(), start, SEEK_SET) < 0) {
    throw InputError("cannot seek in '{}'", path_.string());
  }
  buffer_.erase(0, start - start_);
  start_ = start;
}

void TextFile::fill(Count size) {
  const Count held = std::ssize(buffer_);
  if (ended_ || held >= size) return;
  buffer_.resize(size);
  const int read = gzread(file_.get(), buffer_.data() + held, static_cast<unsigned>(size - held));
  require_no_error(file_.get(), path_);
  buffer_.resize(held + read);
  ended_ = std::ssize(buffer_) < size;
  if (ended_ && !buffer_.empty() && buffer_.back() != '\n') buffer_.push_back('\n');
}

TextFile::Lines TextFile::lines(Count begin, Count end) {
  // The byte before a piece tells whether a line starts with it.
  skip_to(begin == 0 ? 0 : begin - 1);
  const Count span = end - start_;
  std::size_t stop = std::string::npos;
  for (Count more = 4096; stop == std::string::npos && more <= longest_line; more *= 4) {
    fill(span + more);
    stop = buffer_.find('\n', span - 1);
  }
  const bool overlong = stop == std::string::npos && !ended_;
  const std::size_t after = stop != std::string::npos ? stop + 1 : buffer_.rfind('\n') + 1;
  const std::size_t first = begin == 0 ? 0 : std::min(buffer_.find('\n'), after - 1) + 1;
  return {.text = std::string_view(buffer_).substr(0, after).substr(std::min(first, after)),
          .last = ended_ && after == buffer_.size(),
          .overlong = overlong};
}

}  // namespace strata
