#pragma once

#include <functional>

namespace strata {

/// A fixed sequence of kernel launches. A device with graphs replays it as one, which spares the
/// host a launch for each kernel. Any other simply runs it.
class Recording {
 public:
  /// Runs the sequence, and returns the seconds that this call spent on recording the graph.
  /// `launch` must launch the same kernels with the same arguments at every call, and must never
  /// wait for them.
  double play(const std::function<void()>& launch);

 private:
  std::function<void()> graph_;
  bool played_ = false;
};

}  // namespace strata
