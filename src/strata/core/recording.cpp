#include "strata/core/recording.hpp"

#include "strata/core/backend.hpp"
#include "strata/core/meter.hpp"

namespace strata {

double Recording::play(const std::function<void()>& launch) {
  double seconds = 0;
  // Recording waits for the second call, because a sequence that runs only once would not repay it.
  if (played_ && !graph_ && device::has_graphs()) {
    const Stopwatch stopwatch;
    graph_ = vendor::record(execution(), launch);
    seconds = stopwatch.seconds();
  }
  played_ = true;
  (graph_ ? graph_ : launch)();
  return seconds;
}

}  // namespace strata
