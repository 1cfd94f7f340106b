#include "strata/systems/rearrange.hpp"

#include <numeric>

#include "strata/core/error.hpp"
#include "strata/parallel/memory_check.hpp"
#include "strata/systems/entries.hpp"

namespace strata {
namespace {

/// Builds a matrix from entries that move between ranks, in rounds that keep the buffers small.
/// `send(outbox, local row)` puts a row's entries into the outbox under their new indices.
template <class Scalar, class Send>
HostCsr<Scalar> moved(const HostCsr<Scalar>& rows, const Partition& partition, const Send& send) {
  constexpr Count entries_per_round = Count{1} << 18U;
  const double bytes = sizeof(Entry<Scalar>) + sizeof(void*) + sizeof(Index) + sizeof(Scalar);
  require_room(rows.world, Memory::host, "rearranging the matrix",
               bytes * static_cast<double>(rows.values.size()), "use more nodes");
  EntryStore<Scalar> store(rows.world, partition);
  Outbox<Scalar> outbox(store.partition());
  const Count* const offsets = rows.offsets.data();
  for (Index row = 0; rows.world.any(row < rows.count());) {
    for (const Count end = offsets[row] + entries_per_round;
         row < rows.count() && offsets[row] < end; ++row) {
      send(outbox, row);
    }
    store.receive(outbox);
  }
  return store.to_rows();
}

}  // namespace

template <class Scalar>
HostCsr<Scalar> transposed(const HostCsr<Scalar>& rows) {
  return moved(rows, rows.partition, [&](Outbox<Scalar>& outbox, Index row) {
    const Count i = rows.first() + row;
    rows.for_each_entry(row, [&](Count j, const Scalar& value) { outbox.add(j, i, value); });
  });
}

template <class Scalar>
HostCsr<Scalar> reassigned(const HostCsr<Scalar>& rows, const Partition& partition) {
  return moved(rows, partition, [&](Outbox<Scalar>& outbox, Index row) {
    const Count global = rows.first() + row;
    rows.for_each_entry(
        row, [&](Count column, const Scalar& value) { outbox.add(global, column, value); });
  });
}

template <class Scalar>
HostCsr<Scalar> renumbered(const HostCsr<Scalar>& rows, const Renumbering& renumbering) {
  std::vector<Count> numbers = renumbering.numbers;
  const std::vector<Count> of_ghosts = fetch(rows.world, rows.partition, numbers, rows.ghosts);
  numbers.insert(numbers.end(), of_ghosts.begin(), of_ghosts.end());
  return moved(rows, renumbering.partition, [&](Outbox<Scalar>& outbox, Index row) {
    for (Count k = rows.offsets.data()[row]; k < rows.offsets.data()[row + 1]; ++k) {
      outbox.add(numbers[row], numbers[rows.columns.data()[k]], rows.values.data()[k]);
    }
  });
}

template <class Scalar>
void widen_ghosts(HostCsr<Scalar>& rows) {
  const Count first = rows.first();
  const Count own = rows.count();
  const Count low = rows.ghosts.empty() ? first : std::min(first, rows.ghosts.front());
  const Count end =
      rows.ghosts.empty() ? first + own : std::max(first + own, rows.ghosts.back() + 1);
  if (rows.world.any(end - low > 2 * most_rows_per_rank)) {
    throw InputError("a rank's band spans over {} columns; use the compressed exchange",
                     2 * most_rows_per_rank);
  }
  require_room(rows.world, Memory::host, "the full exchange",
               static_cast<double>(end - low - own) * 6 * sizeof(Scalar), "use the compressed one");
  for (Index& column : rows.columns.on_host()) {
    if (column < own) continue;
    const Count global = rows.ghosts[column - own];
    column = static_cast<Index>(global - low + (global < first ? own : 0));
  }
  rows.ghosts.resize(end - low - own);
  const auto above = rows.ghosts.begin() + (first - low);
  std::iota(rows.ghosts.begin(), above, low);
  std::iota(above, rows.ghosts.end(), first + own);
}

Renumbering Renumbering::inverse(const Communicator& world, const Partition& before) const {
  std::vector<Count> old_numbers(numbers.size());
  std::iota(old_numbers.begin(), old_numbers.end(), before.starts[world.rank()]);
  return {.partition = before, .numbers = renumbered(world, old_numbers, *this)};
}

#define INSTANTIATE(Scalar)                                                        \
  template HostCsr<Scalar> transposed(const HostCsr<Scalar>&);                     \
  template HostCsr<Scalar> renumbered(const HostCsr<Scalar>&, const Renumbering&); \
  template HostCsr<Scalar> reassigned(const HostCsr<Scalar>&, const Partition&);   \
  template void widen_ghosts(HostCsr<Scalar>&);
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
