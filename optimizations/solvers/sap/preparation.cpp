#include "optimizations/solvers/sap/preparation.hpp"

#include "optimizations/solvers/sap/cuthill_mckee.hpp"
#include "optimizations/solvers/sap/matching.hpp"
#include "strata/parallel/memory_check.hpp"
#include "strata/systems/rearrange.hpp"

namespace strata::sap {
namespace {

/// Returns this rank's share of a list that the root holds. All ranks must call this.
std::vector<ScaledEntry> shared_out(const Communicator& world, const std::vector<ScaledEntry>& all,
                                    const Partition& partition) {
  std::vector<std::vector<ScaledEntry>> shares(world.size());
  for (int rank = 0; rank < world.size() && world.is_root(); ++rank) {
    shares[rank].assign(all.begin() + partition.starts[rank],
                        all.begin() + partition.starts[rank + 1]);
  }
  return std::move(world.all_to_all(std::move(shares)).front());
}

}  // namespace

template <class Scalar>
Preparation<Scalar>::Preparation(const HostCsr<Scalar>& rows, const PreparationPlan& steps,
                                 std::vector<SolveReport::NamedCost>& stages)
    : rows_(&rows), whole_(&rows) {
  const Communicator& world = rows.world;
  const Count size = rows.partition.rows();
  if (size > most_rows_per_rank) {
    throw ResourceError("sap reorders up to {} rows", most_rows_per_rank);
  }
  // The root holds a copy of the matrix, the matching's costs or the graph, and the band.
  const double bytes =
      static_cast<double>(world.total(rows.values.size())) * (40 + 3 * sizeof(Scalar)) +
      100.0 * static_cast<double>(size);
  require_room(world, Memory::host, "reordering on one rank", world.is_root() ? bytes : 0,
               "choose another solver");
  if (world.size() > 1) timed(stages, "gathering", [&] { gather(); });
  for (Index i = 0; i < whole_->count(); ++i) row_sources_.push_back({.from = i, .factor = 1});
  column_places_ = row_sources_;

  if (steps.matches) {
    timed(stages, "matching", [&] {
      world.fail_together([&] {
        std::vector<double> moduli(whole_->values.size());
        std::ranges::transform(whole_->values.on_host(), moduli.begin(), modulus<Scalar>);
        const Matching matching =
            match(whole_->offsets.on_host(), whole_->columns.on_host(), std::move(moduli));
        for (Index i = 0; i < whole_->count(); ++i) {
          row_sources_[matching.column[i]] = {.from = i,
                                              .factor = steps.scales ? matching.row_scale[i] : 1};
          column_places_[i].factor = steps.scales ? matching.column_scale[i] : 1;
        }
      });
    });
  }
  timed(stages, "cuthill_mckee", [&] { order(steps); });
}

template <class Scalar>
void Preparation<Scalar>::gather() {
  const int ranks = rows_->world.size();
  if (ranks == 1) return;
  gathered_ = std::make_unique<HostCsr<Scalar>>(
      reassigned(*rows_, Partition::all_on_root(rows_->partition.rows(), ranks)));
  whole_ = gathered_.get();
}

template <class Scalar>
template <class Visit>
void Preparation<Scalar>::for_each_entry(Count row, const Visit& visit) const {
  const ScaledEntry source = row_sources_[row];
  whole_->for_each_entry(source.from, [&](Count column, const Scalar& value) {
    const ScaledEntry place = column_places_[column];
    visit(place.from, place.factor * (source.factor * value));
  });
}

template <class Scalar>
void Preparation<Scalar>::order(const PreparationPlan& steps) {
  const Index size = whole_->count();
  const auto each_edge = [&](const auto& visit) {
    for (Index row = 0; row < size; ++row) {
      for_each_entry(row, [&](Count column, const Scalar& /*value*/) {
        visit(row, static_cast<Index>(column));
      });
    }
  };
  Index widest = 0;
  if (steps.reorders) {
    const Narrowed narrowed = narrow(Neighbors(size, each_edge), steps.arrow);
    const std::vector<ScaledEntry> sources = row_sources_;
    for (Index i = 0; i < size; ++i) {
      row_sources_[narrowed.place[i]] = sources[i];
      column_places_[i].from = narrowed.place[i];
    }
    widest = narrowed.half_bandwidth;
    multiply_adds_ = rows_->world.sum(narrowed.multiply_adds);
    envelope_ = rows_->world.sum(narrowed.envelope);
  } else {
    each_edge([&](Index row, Index column) { widest = std::max(widest, std::abs(row - column)); });
  }
  half_bandwidth_ = rows_->world.total(widest);
}

template <class Scalar>
Count Preparation<Scalar>::after_drop_off(Count cap, double share) const {
  if (cap >= half_bandwidth_ && share == 0) return half_bandwidth_;
  double largest = 0;
  for (Index row = 0; row < whole_->count(); ++row) {
    for_each_entry(
        row, [&](Count, const Scalar& value) { largest = std::max(largest, magnitude(value)); });
  }
  // The squares are summed by their distance from the diagonal. An entry that is too small to
  // square still adds a little, so that its diagonal does not look empty.
  std::vector<double> squares(half_bandwidth_ + 1);
  for (Index row = 0; row < whole_->count(); ++row) {
    for_each_entry(row, [&](Count column, const Scalar& value) {
      squares[std::abs(column - row)] +=
          squared_modulus(value / largest) + std::numeric_limits<double>::min();
    });
  }
  const double allowed = share * std::reduce(squares.begin(), squares.end());
  Count kept = half_bandwidth_;
  for (double dropped = 0; kept > 0; --kept) {
    dropped += squares[kept];
    if (kept <= cap && squares[kept] > 0 && dropped > allowed) break;
  }
  return rows_->world.total(kept);
}

template <class Scalar>
double Preparation<Scalar>::weight_beyond(Count distance) const {
  double shares = 0;
  for (Index row = 0; row < whole_->count(); ++row) {
    double all = 0;
    double beyond = 0;
    for_each_entry(row, [&](Count column, const Scalar& value) {
      all += column != row ? magnitude(value) : 0;
      beyond += std::abs(column - row) > distance ? magnitude(value) : 0;
    });
    shares += all > 0 ? beyond / all : 0;
  }
  return rows_->world.sum(shares) / static_cast<double>(rows_->partition.rows());
}

template <class Scalar>
HostCsr<Scalar> Preparation<Scalar>::band(const Partition& partition, Count half_bandwidth) const {
  HostCsr<Scalar> on_root = assemble<Scalar>(
      rows_->world, whole_->partition, [&](Count row, std::vector<Term<Scalar>>& terms) {
        for_each_entry(row, [&](Count column, const Scalar& value) {
          if (std::abs(column - row) <= half_bandwidth) terms.push_back({column, value});
        });
      });
  return partition.starts == on_root.partition.starts ? std::move(on_root)
                                                      : reassigned(on_root, partition);
}

template <class Scalar>
Permutation<Scalar> Preparation<Scalar>::into(const Partition& partition) const {
  return {rows_->world, rows_->partition, shared_out(rows_->world, row_sources_, partition)};
}

template <class Scalar>
Permutation<Scalar> Preparation<Scalar>::out_of(const Partition& partition) const {
  return {rows_->world, partition, shared_out(rows_->world, column_places_, rows_->partition)};
}

template <class Scalar>
std::pair<std::vector<Index>, Index> third_stage(const HostCsr<Scalar>& band,
                                                 const std::vector<Index>& starts) {
  std::vector<Index> places(band.count());
  const int tasks = host_tasks(band.values.size());
  std::vector<Index> widest(tasks);
  on_host_shares(tasks, std::ssize(starts) - 1, [&](int task, Count first, Count end) {
    for (Count p = first; p < end; ++p) {
      const Index size = starts[p + 1] - starts[p];
      const Count corner = band.first() + starts[p];
      const Narrowed narrowed = narrow(Neighbors(size, [&](const auto& visit) {
        for (Index i = 0; i < size; ++i) {
          band.for_each_entry(starts[p] + i, [&](Count column, const Scalar& /*value*/) {
            if (column >= corner && column < corner + size) {
              visit(i, static_cast<Index>(column - corner));
            }
          });
        }
      }));
      std::ranges::copy(narrowed.place, places.begin() + starts[p]);
      widest[task] = std::max(widest[task], narrowed.half_bandwidth);
    }
  });
  return {std::move(places), std::ranges::max(widest)};
}

#define INSTANTIATE(Scalar)                                                         \
  template class Preparation<Scalar>;                                               \
  template std::pair<std::vector<Index>, Index> third_stage(const HostCsr<Scalar>&, \
                                                            const std::vector<Index>&);
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata::sap
