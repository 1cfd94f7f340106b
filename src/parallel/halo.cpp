#include "parallel/halo.hpp"

#include "core/device.hpp"
#include "core/primitives.hpp"

namespace strata {

Index HaloPlan::ghosts() const {
  Index total = 0;
  for (const Neighbor& neighbor : neighbors) total += neighbor.received;
  return total;
}

Halo::Halo(Communicator communicator, HaloPlan plan)
    : communicator_(std::move(communicator)),
      sent_rows_(std::move(plan.sent_rows)),
      ghosts_("ghosts", plan.ghosts()) {
  const bool staged = device::is_gpu() && !Communicator::reaches_gpu_memory();
  outgoing_ = Vector("outgoing halo", sent_rows_.size(), staged ? Memory::staging : Memory::device);
  if (staged) incoming_ = Vector("incoming halo", ghosts_.size(), Memory::staging);

  const double* send = outgoing_.data();
  double* receive = staged ? incoming_.data() : ghosts_.data();
  for (const HaloPlan::Neighbor& neighbor : plan.neighbors) {
    swaps_.push_back({.rank = neighbor.rank,
                      .send = {send, send + neighbor.sent},
                      .receive = {receive, receive + neighbor.received}});
    send += neighbor.sent;
    receive += neighbor.received;
  }
}

void Halo::exchange(const Vector& x, const std::function<void()>& meanwhile) {
  if (swaps_.empty()) {
    meanwhile();
    return;
  }
  copy_indexed(sent_rows_.size(), {outgoing_.data()}, {x.data(), sent_rows_.data()});
  // Also ends the kernels that still read the last exchange's buffers.
  device::fence();
  communicator_.exchange(swaps_, meanwhile);
  copy_indexed(incoming_.size(), {ghosts_.data()}, {incoming_.data()});
}

}  // namespace strata
