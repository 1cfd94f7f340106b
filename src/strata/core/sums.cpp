#include "strata/core/sums.hpp"

#include <algorithm>

#include "strata/core/team.hpp"

namespace strata {
namespace {

/// Adding four values at a time shortens the chain of dependent additions.
KOKKOS_INLINE_FUNCTION double sum_of(const double* values, Count length) {
  double total = 0;
  Count i = 0;
  for (; i + 4 <= length; i += 4) {
    total += (values[i] + values[i + 1]) + (values[i + 2] + values[i + 3]);
  }
  for (; i < length; ++i) total += values[i];
  return total;
}

void add_on_cpu(const double* values, Count length, std::span<double> totals) {
  const auto runs = static_cast<int>(totals.size());
  if (length < 4 * least_parallel_steps) {
    double* const total = totals.data();
    for_each_index(
        "sum", runs, false,
        KOKKOS_LAMBDA(Count run) { total[run] = sum_of(values + run * length, length); });
    return;
  }
  for (int run = 0; run < runs; ++run) {
    Kokkos::parallel_reduce(
        "sum", range(run * length, (run + 1) * length),
        KOKKOS_LAMBDA(Count i, double& part) { part += values[i]; }, totals[run]);
  }
}

/// Several teams share each run, and the last of them to finish adds up their partial sums. One
/// launch thus serves any number of runs.
struct AddInTeams {
  static constexpr Index most_sharers = 256;
  const double* values;
  Count length;
  Index sharers;
  double* partial_sums;
  /// Each run counts its teams that have finished.
  Index* arrivals;
  double* on_device;
  double* staged;

  KOKKOS_INLINE_FUNCTION void operator()(Team team, Count item) const {
    const Count run = item / sharers;
    double own = 0;
    for (Count i = item % sharers * Team::size + team.rank(); i < length;
         i += Count{sharers} * Team::size) {
      own += values[run * length + i];
    }
    double total = team.sum(own);
    if (sharers > 1) {
      if (team.rank() == 0) Kokkos::atomic_store(partial_sums + item, total);
      if (!arrives_last(team, arrivals + run, sharers)) return;
      own = 0;
      for (Index i = team.rank(); i < sharers; i += Team::size) {
        own += Kokkos::atomic_load(partial_sums + run * sharers + i);
      }
      total = team.sum(own);
    }
    if (team.rank() == 0) staged[run] = on_device[run] = total;
  }
};

}  // namespace

const std::array<double, 2>& LocalSum::parts() const {
  if (pending_ && !std::exchange(arrived_, true)) {
    device::fence();
    std::copy_n(pending_->staged.data(), complex_ ? 2 : 1, parts_.begin());
  }
  return parts_;
}

Coefficient quotient(const LocalSum& a, const LocalSum& b, double factor) {
  if (!a.pending_ || !b.pending_) return factor * (a.value() / b.value());
  Coefficient result(factor);
  result.numerator = a.pending_->on_device.data();
  result.denominator = b.pending_->on_device.data();
  return result;
}

LocalSum Summation::start(const double* values, Count length, bool complex) {
  const int runs = complex ? 2 : 1;
  if (on_gpu) return {launch(values, length, runs), complex};
  std::array<double, 2> parts{};
  add_on_cpu(values, length, std::span(parts).first(runs));
  return LocalSum(parts[0], parts[1]);
}

void Summation::add(const double* values, Count length, std::span<double> totals) {
  if (!on_gpu) {
    add_on_cpu(values, length, totals);
    return;
  }
  const auto stored = launch(values, length, static_cast<int>(totals.size()));
  device::fence();
  std::copy_n(stored->staged.data(), totals.size(), totals.begin());
}

std::shared_ptr<const StoredTotals> Summation::launch(const double* values, Count length,
                                                      int runs) {
  const Count room = std::max(64, 2 * runs);
  if (arrivals_.size() < runs) {
    arrivals_ = {"arrivals", std::vector<Index>(room)};
    partial_sums_ = {"partial sums", room * AddInTeams::most_sharers};
  }
  auto unused = std::ranges::find_if(stores_, [](const auto& one) { return one.use_count() == 1; });
  if (unused == stores_.end()) unused = stores_.insert(unused, std::make_shared<StoredTotals>());
  StoredTotals& store = **unused;
  if (store.staged.size() < runs) {
    store = {.on_device = {"totals", room}, .staged = {"totals", room, Memory::staging}};
  }
  // Sharing a run costs a second round, which a thread with only a few values does not repay.
  constexpr Count least_share = Count{8} * Team::size;
  const auto sharers =
      static_cast<Index>(std::clamp<Count>(length / least_share, 1, AddInTeams::most_sharers));
  for_each_team("sum", Count{runs} * sharers, true,
                AddInTeams{.values = values,
                           .length = length,
                           .sharers = sharers,
                           .partial_sums = partial_sums_.data(),
                           .arrivals = arrivals_.data(),
                           .on_device = store.on_device.data(),
                           .staged = store.staged.data()});
  return *unused;
}

}  // namespace strata
