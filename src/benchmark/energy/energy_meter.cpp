#include "benchmark/energy/energy_meter.hpp"

#include <algorithm>

#include "benchmark/device_identity.hpp"
#include "strata/core/device.hpp"

namespace strata {

// A batch system may hide a rank's GPU from the other ranks, so each reads its own.
std::vector<EnergyCounter> counters_of_own_gpu(const Communicator& world) {
  if (!ranks_of_device(world).is_root() || device::gpu_api() != GpuApi::cuda) return {};
  return {nvidia_counter(gpu_uuid())};
}

std::vector<EnergyCounter> counters_of_rank(const Communicator& world) {
  const Communicator node = world.node();
  std::vector<EnergyCounter> counters;
  if (node.is_root()) counters = system_counters();
  if (node.any(std::ranges::count(counters, EnergyDomain::gpu, &EnergyCounter::domain) > 0)) {
    return counters;
  }
  if (node.any(device::gpu_api() == GpuApi::cuda)) {
    std::ranges::move(counters_of_own_gpu(world), std::back_inserter(counters));
  } else if (node.is_root()) {
    std::ranges::move(nvidia_counters(), std::back_inserter(counters));
    std::ranges::move(amd_counters(), std::back_inserter(counters));
  }
  return counters;
}

void EnergyTally::update() {
  const std::optional<double> now = counter_.read();
  is_current_ = now.has_value();
  if (!now || !last_) return;
  const bool went_back = *now < *last_;
  if (went_back && counter_.range < *last_) is_whole_ = false;
  joules_ += *now - *last_ + (went_back ? counter_.range : 0);
  last_ = now;
}

std::optional<double> EnergyTally::joules() const {
  return is_whole_ && is_current_ && joules_ > 0 ? std::optional(joules_) : std::nullopt;
}

void EnergyMeter::start() {
  for (const EnergyCounter& counter : counters_) tallies_.emplace_back(counter);
  const auto wraps = [](const EnergyCounter& counter) { return counter.range > 0; };
  if (std::ranges::none_of(counters_, wraps)) return;
  sampler_ = std::thread([this, wraps, stopped = stopped_.get_future()] {
    while (stopped.wait_for(period_) == std::future_status::timeout) {
      for (EnergyTally& tally : tallies_) {
        if (wraps(tally.counter())) tally.update();
      }
    }
  });
}

void EnergyMeter::stop_sampling() {
  if (!sampler_.joinable()) return;
  stopped_.set_value();
  sampler_.join();
}

Energy EnergyMeter::stop(const Communicator& world) {
  stop_sampling();
  for (EnergyTally& tally : tallies_) tally.update();
  using enum EnergyDomain;
  const EnergyDomain working = world.any(device::is_gpu()) ? gpu : cpu;
  Energy energy;
  for (const EnergyDomain domain : {node, cpu, memory, gpu}) {
    double own = 0;
    bool has_gap = false;
    for (const EnergyTally& tally : tallies_) {
      if (tally.counter().domain != domain) continue;
      own += tally.joules().value_or(0);
      has_gap = has_gap || !tally.joules();
    }
    // Every node has processors and memory, but some may have no GPU.
    const bool node_is_missing = domain != gpu && world.node().sum(own) == 0;
    std::array sums{own, has_gap || node_is_missing ? 1.0 : 0.0};
    world.sum_each(sums);
    const auto [joules, gaps] = sums;
    if (joules == 0 || gaps > 0) continue;
    energy.domains.push_back({.domain = domain, .joules = joules});
    if (domain == node || domain == working) energy.includes_the_work = true;
  }
  return energy;
}

}  // namespace strata
