#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace strata {

/// A request that cannot be met. Every rank throws it together, so one reports it and none hangs.
/// Any other exception may be local to a rank and aborts the job.
class InputError : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit InputError(fmt::format_string<Arguments...> message, Arguments&&... arguments)
      : std::runtime_error(fmt::format(message, std::forward<Arguments>(arguments)...)) {}
};

/// A solver's finding, on all ranks together, that sound input is beyond it, such as a singular
/// matrix.
class Unsolvable : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace strata
