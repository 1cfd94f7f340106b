// Ranks the shapes of a box by the traffic that they are expected to cause.
#pragma once

#include <string>
#include <vector>

#include "sparse/format.hpp"

namespace strata {

struct Processor {
  /// The cache that one thread can count on, over all levels; 0 on a GPU.
  double cache_bytes = 0;
  int threads = 1;
};

/// Bytes per iteration for each row of a full 27 entries.
struct ShapeCost {
  Triple box{};
  /// What an endless box with perfect caches would move.
  double least = 0;
  /// Lanes that are padded at the ends of x-lines, and the vectors of rows with fewer entries.
  double boundary = 0;
  /// x read again, where the planes that a sweep reuses do not stay in cache.
  double rereads = 0;
  /// Strides that map the colours' planes to the same cache sets.
  double conflicts = 0;

  [[nodiscard]] double total() const { return least + boundary + rereads + conflicts; }
};

ShapeCost model_shape(const Triple& box, const FormatModule& format, const Processor& processor);

/// The official boxes whose timed arrays hold `bytes` or a little more, the best first.
std::vector<ShapeCost> rank_shapes(double bytes, const FormatModule& format,
                                   const Processor& processor);

/// Lines for the user: the best few, and the cube.
std::vector<std::string> explain(const std::vector<ShapeCost>& ranked, const Processor& processor);

}  // namespace strata
