// How one team factors its group of spans.
#pragma once

#include "optimizations/solvers/sap/group_work.hpp"

namespace strata::sap {

/// Writes the matrix into the envelope, block row by block row.
template <class Algebra>
class EnvelopeWriter {
  using Scalar = Algebra::Scalar;
  static constexpr Index side = Algebra::side;
  static constexpr Count height = Algebra::height;
  static constexpr Count area = Algebra::area;
  /// So many threads share the entries of one row.
  static constexpr int threads_per_row = on_gpu ? Team::size / side : 1;

 public:
  /// If all of U is `zeroed` already, the steps may be filled in any order.
  KOKKOS_FORCEINLINE_FUNCTION EnvelopeWriter(const GroupFactors<Algebra>& own,
                                             const Source<Scalar>& source, bool zeroed)
      : own_(&own), source_(source), cleared_(zeroed ? own.steps : 0) {}

  KOKKOS_FORCEINLINE_FUNCTION void fill(Index i) {
    step_ = i;
    const Index first = own_->edges[i].first_lower;
    const Team team = own_->team;
    set_zero(team, own_->lower(i, first), (i - first) * area);
    clear_through(i);
    team.barrier();
    for (Index r = team.rank() / threads_per_row; r < side; r += Team::size / threads_per_row) {
      for (int lane = 0; lane < Algebra::lanes; ++lane) {
        row_offset_ = Count{r} * Algebra::lanes + lane;
        fill_row(lane, i * side + r);
      }
    }
    team.barrier();
  }

 private:
  /// Returns which of a row's entries is this thread's first.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_entry() const {
    return own_->team.rank() % threads_per_row;
  }

  KOKKOS_FORCEINLINE_FUNCTION void fill_row(int lane, Index place) {
    const Span span = own_->spans[lane];
    // Rows of the identity pad a span to the length of its group.
    if (place >= span.size) {
      if (first_entry() == 0) *address(place) = scalar_of<Scalar>(1);
      return;
    }
    if (source_.dense != nullptr) {
      put_run(0, span.size, source_.dense + own_->span_of(lane) * span.size * span.size + place,
              span.size);
      return;
    }
    const Index row = own_->row_at(lane, place);
    const Count begin = source_.offsets[row];
    const auto length = static_cast<Index>(source_.offsets[row + 1] - begin);
    if (length == 0) return;
    const Index* const columns = source_.columns + begin;
    const DoubleOf<Scalar>* const values = source_.values + begin;
    // Sixteen interleaved rows are more streams than a core prefetches by itself.
    const Count ahead =
        Count{span.direction} * length * (Algebra::lanes == 1 && length < 128 ? 8 : 3);
    for (Index k = 0; k < length; k += 64 / sizeof(*values)) {
      prefetch<1>(values + k, ahead * Count{sizeof(*values)});
    }
    prefetch<1>(columns, ahead * Count{sizeof(Index)});
    prefetch<1>(columns + (length - 1), ahead * Count{sizeof(Index)});
    prefetch<1>(source_.offsets + row, Count{span.direction} * 128);

    const auto place_of = [span](Index column) { return span.direction * (column - span.origin); };
    const auto inside = [&](Index j) { return j >= 0 && j < span.size; };
    const Index first = place_of(columns[0]);
    const Index last = place_of(columns[length - 1]);
    if (own_->places == nullptr && inside(first) && inside(last) &&
        span.direction * (last - first) == length - 1) {
      put_run(Kokkos::min(first, last), length, span.direction > 0 ? values : values + (length - 1),
              span.direction);
      return;
    }
    for (Index k = first_entry(); k < length; k += threads_per_row) {
      if (!inside(place_of(columns[k]))) continue;
      const Index j = own_->place_of(lane, columns[k]);
      clear_through(j / side);
      *address(j) = converted<Scalar>(values[k]);
    }
  }

  /// Writes the row's entries in `count` consecutive columns from j on. Their values lie `stride`
  /// apart.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void put_run(Index j, Index count, const Value* from, Count stride) {
    if (threads_per_row > 1) {
      for (Index n = first_entry(); n < count; n += threads_per_row) {
        *address(j + n) = converted<Scalar>(from[n * stride]);
      }
      return;
    }
    const Index end = j + count;
    Count at = 0;
    const auto copy = [&](Scalar* to, Index size) {
      for (Index n = 0; n < size; ++n, at += stride) to[n * height] = converted<Scalar>(from[at]);
      j += size;
    };
    clear_through((end - 1) / side);
    if (j < step_ * side) copy(address(j), Kokkos::min(end, step_ * side) - j);
    if (j < end && j % side != 0) copy(upper_address(j), Kokkos::min(end - j, side - j % side));
    while (j + side <= end) copy(upper_address(j), side);
    if (j < end) copy(upper_address(j), end - j);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Scalar* upper_address(unsigned j) const {
    return own_->upper(step_, static_cast<Index>(j / side)) + j % side * height + row_offset_;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Scalar* address(Index j) const {
    if (j >= step_ * side) return upper_address(j);
    return own_->lower_blocks + (own_->edges[step_].lower * area + j * height + row_offset_);
  }

  /// Zeroes the block columns of U up to this one, unless that has been done.
  KOKKOS_FORCEINLINE_FUNCTION void clear_through(Index column) {
    for (; cleared_ <= column; ++cleared_) {
      const Index top = own_->edges[cleared_].first_upper;
      set_zero(own_->team, own_->upper(top, cleared_), (cleared_ - top + 1) * area);
    }
  }

  const GroupFactors<Algebra>* own_;
  Source<Scalar> source_;
  Index step_ = 0;
  /// The row that is being written has this offset within a block's column.
  Count row_offset_ = 0;
  /// So many block columns of U have been zeroed.
  Index cleared_;
};

/// The job that factors a group. Each step's blocks are filled just before they are factored, so
/// that they are still in cache.
template <class Scalar>
struct Factor {
  Source<Scalar> source;
  Count* boosts;
  const ShareDone* progress;

  template <class Algebra>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const GroupFactors<Algebra>& own) const {
    EnvelopeWriter<Algebra> writer(own, source, on_gpu);
    Count boosted = 0;
    for (Index i = 0; i < own.steps; ++i) {
      writer.fill(i);
      boosted += own.factor(i);
      if constexpr (!on_gpu) {
        if (progress != nullptr && own.first_edge == 0) (*progress)((i + 1.0) / own.steps);
      }
    }
    if (boosted > 0) Kokkos::atomic_add(boosts, boosted);
  }
};

}  // namespace strata::sap
