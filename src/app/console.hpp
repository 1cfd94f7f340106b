// Only the root speaks, and at once: a batch system's pipe would otherwise hold progress back.
#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <string>

#include "parallel/communicator.hpp"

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

}  // namespace strata
