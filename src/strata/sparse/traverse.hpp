// These functions run a kernel on the rows of a Schedule.
#pragma once

#include "strata/core/pipeline.hpp"
#include "strata/core/simd.hpp"
#include "strata/sparse/schedule.hpp"

namespace strata {

/// Four teams on a GPU's multiprocessor leave each thread of a row kernel 64 registers.
inline constexpr TeamNeeds row_teams{.per_processor = 4};

namespace detail {

KOKKOS_FORCEINLINE_FUNCTION Index first_row(const Index* blocks, Index entry) {
  return (blocks != nullptr ? blocks[entry] : entry) * block_rows;
}

template <class Kernel>
struct ParallelRows {
  Kernel kernel;
  const Index* blocks;
  /// On a GPU, `start` is the stage's first entry in the list of blocks. On a CPU, it points to the
  /// first entries of the stage's tasks.
  std::conditional_t<on_gpu, Index, const Index*> start;
  Portion portion;

  STRATA_CALLED_FUNCTION void operator()(Count item) const {
#ifdef STRATA_GPU
    const auto row = static_cast<unsigned>(item);
    kernel(Lanes<item_rows>{}, first_row(blocks, start + row / block_rows) + row % block_rows);
#else
    // Stores cannot alias a local copy, so its pointers stay in registers.
    const Kernel local = kernel;
    const Index first = Portion::start(start[item], start[item + 1], portion.first);
    const Index end = Portion::start(start[item], start[item + 1], portion.end);
    for (Index entry = first; entry < end; ++entry) {
      local(Lanes<item_rows>{}, first_row(blocks, entry));
    }
#endif
  }
};

template <class Kernel>
struct SerialRows {
  Kernel kernel;
  Index first;
  Index count;
  Index step;

  KOKKOS_INLINE_FUNCTION void operator()(Count /*item*/) const {
    const Kernel local = kernel;
    for (Index i = 0; i < count; ++i) local(Lanes<1>{.direction = step}, first + i * step);
  }
};

/// A GPU's wavefront, as the body of a pipeline whose items are the chunks of the segments.
template <class Kernel>
struct WavefrontRows {
  Kernel kernel;
  const Segment* segments;
  Index chunks;
  Index chunk_blocks;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker worker) const {
    const Team team = worker.team;
    // The team knows this many segments at the head of the list to be finished.
    Index finished = 0;
    Index previous_segment = INT32_MAX;
    for (Index chunk = worker.take(); chunk < chunks;) {
      const Segment segment = segments[chunk / Segment::chunks];
      const Index first_block = segment.first_block + chunk % Segment::chunks * chunk_blocks;
      const Index end = Kokkos::min(first_block + chunk_blocks, segment.end_block) * block_rows;
      const Index first = first_block * block_rows + team.rank();
      if (finished < segment.need && first_block < segment.end_block) {
        if (segment.likely_to_wait && first < end) kernel.prefetch(first);
        // No thread may wait for the team's previous chunk before that has been announced.
        if (previous_segment < segment.need) team.barrier();
        for (Index t = finished + team.rank(); t < segment.need; t += Team::size) {
          worker.await(t, Segment::chunks);
        }
        team.barrier();
        finished = segment.need;
      }
      STRATA_KEEP_LOOP
      for (Index row = first; row < end; row += Team::size) kernel(Lanes<1>{}, row);
      previous_segment = chunk / Segment::chunks;
      chunk = worker.take();
      worker.advance(previous_segment);
    }
  }
};

template <class Function>
struct EachRow {
  Function function;

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<Width> /*lanes*/, Index row) const {
    for (int lane = 0; lane < Width; ++lane) function(row + lane);
  }
};

}  // namespace detail

/// Calls `kernel(Lanes<W>{}, row)` for every W adjacent rows of the schedule, stage by stage. W is
/// `item_rows`, and the schedule's row order must be `parallel`. A GPU ignores `portion`, and
/// always takes the whole schedule.
template <class Kernel>
void traverse(const char* label, const Schedule& schedule, const Kernel& kernel,
              Portion portion = {}) {
  for (const Schedule::Stage& stage : schedule.stages) {
    const std::vector<Index>& starts = stage.task_starts;
    detail::ParallelRows<Kernel> body{
        .kernel = kernel, .blocks = schedule.blocks.data(), .start = {}, .portion = portion};
#ifdef STRATA_GPU
    body.start = starts.front();
    for_each_lane<row_teams.per_processor>(label, (starts.back() - starts.front()) * block_rows,
                                           body);
#else
    body.start = starts.data();
    const Count tasks = std::ssize(starts) - 1;
    for_each_index(label, tasks, tasks != 1, body);
#endif
  }
}

/// Works like `traverse`, but also accepts a GPU's wavefront, and a serial schedule, whose rows one
/// thread takes one by one. While a GPU's thread waits, it calls `kernel.prefetch(row)`.
template <class Kernel>
void sweep(const char* label, const Schedule& schedule, const Kernel& kernel) {
  if constexpr (vendor::teams_have_warps) {
    if (const SegmentList& list = schedule.segments; list.segments.size() > 0) {
      const auto chunks = static_cast<Index>(list.segments.size() * Segment::chunks);
      run_pipeline<row_teams>(label, list.progress, chunks,
                              detail::WavefrontRows<Kernel>{.kernel = kernel,
                                                            .segments = list.segments.data(),
                                                            .chunks = chunks,
                                                            .chunk_blocks = list.chunk_blocks});
      return;
    }
  }
  if (schedule.row_order == RowOrder::parallel) {
    traverse(label, schedule, kernel);
    return;
  }
  const bool ascending = schedule.row_order == RowOrder::ascending;
  for (const Schedule::Stage& stage : schedule.stages) {
    const Index begin = stage.task_starts.front() * block_rows;
    const Index end = stage.task_starts.back() * block_rows;
    Kokkos::parallel_for(label, range(0, 1),
                         detail::SerialRows<Kernel>{.kernel = kernel,
                                                    .first = ascending ? begin : end - 1,
                                                    .count = end - begin,
                                                    .step = ascending ? 1 : -1});
  }
}

/// Calls `function(row)` for every row of the schedule, on the thread that will later work on that
/// row. Memory that is first written this way lies on that thread's NUMA node.
template <class Function>
void for_each_row(const char* label, const Schedule& schedule, const Function& function) {
  traverse(label, schedule, detail::EachRow<Function>{function});
}

}  // namespace strata
