#include "strata/parallel/halo.hpp"

#include <algorithm>
#include <iterator>

#include "strata/core/device.hpp"
#include "strata/core/primitives.hpp"
#include "strata/parallel/gpu_mpi.hpp"

namespace strata {
namespace {

/// Returns a swap for each neighbour. The buffers `send` and `receive` hold the values of one
/// neighbour after another, and the members `sent` and `received` say how many each has.
template <class Scalar>
std::vector<SendReceive> swaps_of(const HaloPlan& plan, const Scalar* send,
                                  Index HaloPlan::Neighbor::* sent, Scalar* receive,
                                  Index HaloPlan::Neighbor::* received) {
  std::vector<SendReceive> swaps;
  for (const HaloPlan::Neighbor& neighbor : plan.neighbors) {
    swaps.push_back(SendReceive::of<Scalar>(neighbor.rank, {send, send + neighbor.*sent},
                                            {receive, receive + neighbor.*received}));
    send += neighbor.*sent;
    receive += neighbor.*received;
  }
  return swaps;
}

}  // namespace

Index HaloPlan::ghosts() const {
  Index total = 0;
  for (const Neighbor& neighbor : neighbors) total += neighbor.received;
  return total;
}

HaloPlan plan_halo(const Communicator& world, const std::map<int, std::vector<Count>>& wanted,
                   const std::function<Index(Count)>& local_row) {
  std::map<int, Count> counts;
  std::map<int, std::vector<Count>> asked;
  for (const auto& [owner, rows] : wanted) {
    counts[owner] = std::ssize(rows);
    asked.try_emplace(owner);
  }
  for (const auto& [other, count] : world.notify(counts)) asked[other].resize(count);

  HaloPlan plan;
  std::vector<SendReceive> swaps;
  for (auto& [other, rows] : asked) {
    std::span<const Count> ghosts;
    if (wanted.contains(other)) ghosts = wanted.at(other);
    swaps.push_back(SendReceive::of<Count>(other, ghosts, rows));
    plan.neighbors.push_back({.rank = other,
                              .sent = static_cast<Index>(rows.size()),
                              .received = static_cast<Index>(ghosts.size())});
  }
  world.exchange(swaps);

  std::vector<Index> sent;
  for (const auto& [other, rows] : asked) {
    std::ranges::transform(rows, std::back_inserter(sent), std::cref(local_row));
  }
  plan.sent_rows = {"sent rows", sent};
  return plan;
}

template <class Scalar>
Halo<Scalar>::Halo(Communicator communicator, HaloPlan plan)
    : communicator_(std::move(communicator)),
      plan_(std::move(plan)),
      ghosts_("ghosts", plan_.ghosts()) {
  const bool staged = device::is_gpu() && !MessagePath::is_direct();
  outgoing_ = {"outgoing halo", plan_.sent_rows.size(), staged ? Memory::staging : Memory::device};
  if (staged) incoming_ = {"incoming halo", ghosts_.size(), Memory::staging};
  swaps_ = swaps_of<Scalar>(plan_, outgoing_.data(), &HaloPlan::Neighbor::sent,
                            (staged ? incoming_ : ghosts_).data(), &HaloPlan::Neighbor::received);
}

template <class Scalar>
void Halo<Scalar>::exchange(const Array<Scalar>& x, const OverlappedWork& overlapped) {
  if (swaps_.empty()) {
    if (overlapped) overlapped([] { return true; });
    return;
  }
  communicator_.counters().memory_bytes += copy_indexed<Scalar>(
      outgoing_.size(), {outgoing_.data()}, {x.data(), plan_.sent_rows.data()});
  // The fence completes the outgoing values. It also waits for any kernels that still read the
  // ghosts of the last exchange.
  device::fence();
  communicator_.exchange(swaps_, overlapped);
  communicator_.counters().memory_bytes +=
      copy_indexed<Scalar>(incoming_.size(), {ghosts_.data()}, {incoming_.data()});
  communicator_.counters().value_bytes += outgoing_.bytes();
}

template <class Scalar>
void Halo<Scalar>::add_to_owners(const Array<Scalar>& sums, Array<Scalar>& y) {
  if (swaps_.empty()) return;
  communicator_.exchange(swaps_of(plan_, sums.data(), &HaloPlan::Neighbor::received,
                                  outgoing_.data(), &HaloPlan::Neighbor::sent));
  communicator_.counters().value_bytes += sums.bytes();
  // Each neighbour gets its own kernel, because several of them may add to the same row.
  Index first = 0;
  for (const HaloPlan::Neighbor& neighbor : plan_.neighbors) {
    communicator_.counters().memory_bytes += add_indexed<Scalar>(
        neighbor.sent, {y.data(), plan_.sent_rows.data() + first}, 1, {outgoing_.data() + first});
    first += neighbor.sent;
  }
}

#define INSTANTIATE(Scalar) template class Halo<Scalar>;
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
