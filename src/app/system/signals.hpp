// A batch system ends a job with SIGTERM, and may follow with SIGKILL within a second. So what must
// be saved is saved at once, by a thread that waits for no kernel and no other rank.
#pragma once

#include <functional>
#include <mutex>

namespace strata {

/// While it lives, SIGTERM and SIGINT run `last_words` on another thread before they end the
/// process. Of several, the newest runs first. They must not call MPI.
class OnSignal {
 public:
  explicit OnSignal(std::function<void()> last_words);
  ~OnSignal();
  OnSignal(const OnSignal&) = delete;
  OnSignal& operator=(const OnSignal&) = delete;

 private:
  std::function<void()> last_words_;
};

/// Holds signals back while the result lives. If one has come already, it never returns.
std::unique_lock<std::recursive_mutex> hold_signals();

}  // namespace strata
