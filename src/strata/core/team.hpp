// Teams run work items that are too large for one GPU thread.
#pragma once

#include "strata/core/backend.hpp"

namespace strata {

/// What each team of a kernel needs of a GPU's multiprocessor.
struct TeamNeeds {
  /// The threads get as many registers as leave room for this many teams.
  int per_processor = 2;
  int scratch_bytes = 0;
};
inline constexpr TeamNeeds plain_teams;

/// The threads that share a work item: a thread block on a GPU, and a single thread on a CPU. They
/// share out a loop as `for (Count i = team.rank(); i < count; i += Team::size)`.
class Team {
 public:
#ifdef STRATA_GPU
  static constexpr int size = 256;
  using Member = Kokkos::TeamPolicy<Execution>::member_type;

  KOKKOS_FORCEINLINE_FUNCTION Team(const Member& member, void* scratch)
      : member_(&member), scratch_(scratch) {}
  /// Returns the team's own fast memory, whose size TeamNeeds has set.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T* scratch() const {
    return static_cast<T*>(scratch_);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member_->team_rank(); }
  /// All threads of the team must call this. Afterwards each sees what the others have written.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member_->team_barrier(); }
  /// All threads of the team must call these two, and all get the same result.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double sum(double value) const {
    member_->team_reduce(Kokkos::Sum<double>(value));
    return value;
  }
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T from_first(T value) const {
    member_->team_broadcast(value, 0);
    return value;
  }

 private:
  const Member* member_;
  void* scratch_;
#else
  static constexpr int size = 1;

  // NOLINTBEGIN(readability-convert-member-functions-to-static): called as on a GPU
  [[nodiscard]] constexpr int rank() const { return 0; }
  constexpr void barrier() const {}
  template <class T>
  T* scratch() const = delete;
  [[nodiscard]] constexpr double sum(double value) const { return value; }
  template <class T>
  [[nodiscard]] constexpr T from_first(T value) const {
    return value;
  }
  // NOLINTEND(readability-convert-member-functions-to-static)
#endif
};

namespace detail {

inline constexpr int scratch_alignment = alignof(Complex);

template <class Body, int ScratchBytes>
struct AsTeam {
  Body body;

#ifdef STRATA_GPU
  KOKKOS_INLINE_FUNCTION void operator()(const Team::Member& member) const {
    void* scratch = nullptr;
    if constexpr (ScratchBytes > 0) {
      scratch = member.team_scratch(0).get_shmem_aligned(ScratchBytes, scratch_alignment);
    }
    body(Team(member, scratch), Count{member.league_rank()});
  }
#else
  void operator()(Count item) const { body(Team(), item); }
#endif
};

}  // namespace detail

/// Works like `for_each_index`, but gives each i to a whole team and calls `body(team, i)`.
template <const TeamNeeds& Needs = plain_teams, class Body>
void for_each_team(const char* label, Count count, [[maybe_unused]] bool parallel,
                   const Body& body) {
  const detail::AsTeam<Body, Needs.scratch_bytes> as_team{body};
#ifdef STRATA_GPU
  using Bounds = Kokkos::LaunchBounds<Team::size, Needs.per_processor>;
  Kokkos::TeamPolicy<Execution, Bounds, LightWeight> teams(execution(), static_cast<int>(count),
                                                           Team::size);
  Kokkos::parallel_for(
      label,
      teams.set_scratch_size(0, Kokkos::PerTeam(Needs.scratch_bytes + detail::scratch_alignment)),
      as_team);
#else
  for_each_index(label, count, parallel, as_team);
#endif
}

/// Returns how many teams can run at once.
inline int resident_teams(const TeamNeeds& needs) {
  return on_gpu ? needs.per_processor * device::gpu().multiprocessors : device::task_count();
}

/// Counts the team's arrival, and returns whether it is the last of `teams`. That one sets the
/// count back to zero, and sees what the first threads of all teams wrote before. All threads of
/// the team must call this.
KOKKOS_FORCEINLINE_FUNCTION bool arrives_last(Team team, Index* arrivals, Index teams) {
  Index earlier = 0;
  if (team.rank() == 0) {
    Kokkos::memory_fence();
    earlier = Kokkos::atomic_fetch_add(arrivals, 1);
    Kokkos::memory_fence();
    if (earlier == teams - 1) *arrivals = 0;
  }
  return team.from_first(earlier) == teams - 1;
}

/// Sets `count` values to zero. The team must pass a barrier before any of its threads reads them.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void set_zero(Team team, Scalar* to, Count count) {
  for (Count i = team.rank(); i < count; i += Team::size) to[i] = Scalar{};
}

}  // namespace strata
