#include "strata/parallel/gpu_choice.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "strata/core/host_memory.hpp"

namespace strata {
namespace {

/// One GPU that one rank could take.
struct Offer {
  int rank;
  int number;
  int alternatives;
  bool far;
  std::size_t gpu;
};

bool is_near(const Gpu& gpu, const Processors& own, const std::filesystem::path& root) {
  std::string address = gpu.pci_address;
  std::ranges::transform(address, address.begin(), [](unsigned char c) { return std::tolower(c); });
  const Processors attached =
      processors_from(proc_field(root / "sys/bus/pci/devices" / address / "local_cpulist", ""));
  const auto near = std::ranges::count_if(own, [&](int id) { return attached.contains(id); });
  return 2 * near > std::ssize(own);
}

}  // namespace

int choose_gpu(const Communicator& node, std::span<const Gpu> visible, const Processors& own,
               const std::filesystem::path& root) {
  const auto count = static_cast<int>(visible.size());
  const auto most = static_cast<int>(node.max(count));
  std::vector<Offer> offers;
  for (int number = 0; number < most; ++number) {
    const bool exists = number < count;
    const Offer offer{.rank = node.rank(),
                      .number = number,
                      .alternatives = count,
                      .far = exists && !is_near(visible[number], own, root),
                      .gpu = exists ? std::hash<std::string>()(visible[number].uuid) : 0};
    for (const Offer& one : node.gather_all(offer)) {
      if (number < one.alternatives) offers.push_back(one);
    }
  }
  // Every rank replays the same choices, until its own has been made.
  std::map<std::size_t, int> users;
  while (count > 0) {
    const Offer taken = *std::ranges::min_element(offers, {}, [&](const Offer& offer) {
      return std::tuple(users[offer.gpu], offer.alternatives, offer.far, offer.rank, offer.number);
    });
    if (taken.rank == node.rank()) return taken.number;
    ++users[taken.gpu];
    std::erase_if(offers, [&](const Offer& offer) { return offer.rank == taken.rank; });
  }
  return 0;
}

}  // namespace strata
