// A pipeline is one kernel whose work items wait for one another. Teams take the items in ascending
// order, from a shared counter, and an item may wait only for earlier ones. The earliest unfinished
// item is therefore always held by a team that is running and has nothing to wait for. So a
// pipeline cannot hang, in whichever order the device starts the teams, and however few it runs at
// once.
#pragma once

#include "strata/core/pipeline_state.hpp"
#include "strata/core/team.hpp"

namespace strata {

// If a thread reads, through the first of these two, a sum that includes what another has added
// through the second, it also sees all that the other wrote before.
#ifdef STRATA_HAS_ORDERED_ATOMICS
using vendor::add_releasing;
using vendor::load_acquiring;
#else
KOKKOS_FORCEINLINE_FUNCTION Index load_acquiring(Index* counter) {
  const Index value = Kokkos::atomic_load(counter);
  Kokkos::memory_fence();
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION void add_releasing(Index* counter, Index value) {
  Kokkos::memory_fence();
  Kokkos::atomic_add(counter, value);
}
#endif

/// A team's view of a pipeline.
class Worker {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Worker(Team threads, Index* state) : team(threads), state_(state) {}

  /// Returns the number of the team's next item, which may be beyond the last. All threads of the
  /// team must call this, and it is a barrier for them.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index take() const {
    return team.from_first(team.rank() == 0 ? Kokkos::atomic_fetch_add(state_, 1) : 0);
  }

  /// Adds one to a counter. All threads of the team must call this, after a barrier that follows
  /// the writes that it announces.
  KOKKOS_FORCEINLINE_FUNCTION void advance(Index counter) const {
    // The first threads are the ones that wait, so the last one does this.
    if (team.rank() == Team::size - 1) add_releasing(address_of(counter), 1);
  }

  /// Makes the calling thread wait until a counter has reached `least`, and returns its value.
  /// After the next barrier, the whole team sees the writes that were announced up to that value.
  KOKKOS_FORCEINLINE_FUNCTION Index await(Index counter, Index least) const {
    Index value = 0;
    do {
      value = load_acquiring(address_of(counter));
    } while (value < least);
    return value;
  }

  Team team;

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index* address_of(Index counter) const {
    return state_ + PipelineState::first_counter + counter;
  }

  Index* state_;
};

namespace detail {

template <class Body>
struct AsWorker {
  Body body;
  Index* state;
  Index words;
  Index teams;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team team, Count /*item*/) const {
    body(Worker(team, state));
    // The last team to leave clears the state for the next launch.
    team.barrier();
    if (arrives_last(team, state + 1, teams)) set_zero(team, state, words);
  }
};

}  // namespace detail

/// Calls `body(worker)` for as many teams as the device can run at once, but for no more than
/// `most_teams`. The body must take items until it gets one beyond the last.
template <const TeamNeeds& Needs, class Body>
void run_pipeline(const char* label, PipelineState& state, Count most_teams, const Body& body) {
  const auto teams = static_cast<Index>(std::min<Count>(most_teams, resident_teams(Needs)));
  for_each_team<Needs>(label, teams, true,
                       detail::AsWorker<Body>{.body = body,
                                              .state = state.words.data(),
                                              .words = static_cast<Index>(state.words.size()),
                                              .teams = teams});
}

}  // namespace strata
