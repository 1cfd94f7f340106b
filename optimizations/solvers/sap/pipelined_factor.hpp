// How several teams factor one group. Every step of every group is a work item of its own, and a
// step uses each earlier one as soon as that is ready. So a group keeps up to one team busy for
// each block of its half-bandwidth, and a few partitions need not leave the rest of the device
// idle.
#pragma once

#include "optimizations/solvers/sap/factor_work.hpp"
#include "strata/core/pipeline.hpp"

namespace strata::sap {

/// The work items go through the steps, and within each step through the groups.
template <class Algebra>
struct PipelinedFactor {
  using Scalar = Algebra::Scalar;
  static constexpr int side = Algebra::side;
  Factors<Algebra> factors;
  Source<Scalar> source;
  Count* boosts;
  Index groups;
  Index items;

  /// Fills one step. A block column of U takes entries of several, so this has a launch of its own.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team team, Count item) const {
    const GroupFactors<Algebra> own(team, factors, item % groups);
    const auto step = static_cast<Index>(item / groups);
    if (step < own.steps) EnvelopeWriter<Algebra>(own, source, true).fill(step);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker worker) const {
    [[maybe_unused]] const FlushDenormals flush;
    for (Index item = worker.take(); item < items; item = worker.take()) {
      const GroupFactors<Algebra> own(worker.team, factors, item % groups);
      if (item / groups < own.steps) factor(worker, own, item / groups);
    }
  }

 private:
  /// Does what Skyline::factor does. Each step advances its group's counter twice: when its blocks
  /// beside the diagonal are final, and when it has inverted the diagonal block. The next step does
  /// nearly all of its work between the two.
  KOKKOS_FORCEINLINE_FUNCTION void factor(Worker worker, const GroupFactors<Algebra>& own,
                                          Index i) const {
    const Team team = worker.team;
    const auto counter = static_cast<Index>(own.number);
    Index reached = 0;
    const auto await = [&](Index least) {
      if (reached >= least) return;
      reached = team.from_first(team.rank() == 0 ? worker.await(counter, least) : 0);
    };
    const auto subtract = [&](Index row, Index column, Index first, Index end) {
      if (first >= end) return;
      Algebra::template subtract<side>(
          team, row > column ? own.lower(row, column) : own.upper(row, column),
          own.lower(row, first), own.upper(first, column), end - first);
    };
    const StepBounds edge = own.edges[i];
    const auto sizes = Algebra::row_sizes(team, own.upper(i, i));
    const Index first_of_both = Kokkos::max(edge.first_lower, edge.first_upper);
    for (Index j = Kokkos::min(edge.first_lower, edge.first_upper); j < i; ++j) {
      if (j == i - 1) subtract(i, i, first_of_both, j);
      await(2 * j + 1);
      if (j >= edge.first_upper) {
        subtract(j, i, Kokkos::max(own.edges[j].first_lower, edge.first_upper), j);
      }
      if (j < edge.first_lower) continue;
      subtract(i, j, Kokkos::max(edge.first_lower, own.edges[j].first_upper), j);
      await(2 * j + 2);
      Algebra::template negated_product<side>(team, own.lower(i, j), own.lower(i, j),
                                              own.upper(j, j));
    }
    // The counter stands for all earlier steps, even for those that this one does not need.
    await(2 * i);
    worker.advance(counter);
    subtract(i, i, Kokkos::max(first_of_both, i - 1), i);
    const Index boosted = Algebra::invert(team, own.upper(i, i), sizes);
    worker.advance(counter);
    if (boosted > 0) Kokkos::atomic_add(boosts, Count{boosted});
  }
};

}  // namespace strata::sap
