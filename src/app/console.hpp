// Only the root prints. Each line is flushed, or a batch system's pipe would hold progress back.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <string>

#include "strata/parallel/communicator.hpp"

namespace strata {

inline void put_line(std::FILE* stream, const std::string& line) {
  // A closed or full terminal must not cost the run its report.
  static_cast<void>(std::fputs((line + '\n').c_str(), stream));
  static_cast<void>(std::fflush(stream));
}

template <class... Arguments>
void say(const Communicator& world, fmt::format_string<Arguments...> line,
         Arguments&&... arguments) {
  if (world.is_root()) put_line(stdout, fmt::format(line, std::forward<Arguments>(arguments)...));
}

inline void complain(const Communicator& world, const std::string& message) {
  if (world.is_root()) put_line(stderr, "xhpcg: " + message);
}

/// Returns the text in a form that a shell reads as one word, and does not expand.
inline std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + '\'';
}

inline std::string spoken_time(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 180) return fmt::format("{:.0f} s", seconds);
  if (seconds < 3 * 3600) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace strata
