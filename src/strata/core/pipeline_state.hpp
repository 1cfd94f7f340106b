#pragma once

#include "strata/core/array.hpp"

namespace strata {

/// The memory through which the teams of a pipeline report their progress (see pipeline.hpp). All
/// of it is zero between launches.
struct PipelineState {
  /// The counts of items taken and of teams that have left come first, on a cache line of their
  /// own.
  static constexpr Index first_counter = 32;

  PipelineState() = default;
  explicit PipelineState(Count counters)
      : words("pipeline state", std::vector<Index>(first_counter + counters)) {}

  Array<Index> words;
};

}  // namespace strata
