// NOLINTBEGIN(readability-convert-member-functions-to-static): the MPI version needs members
#include <cstdlib>

#include "strata/parallel/communicator.hpp"

namespace strata {

Communicator Communicator::start() { return {}; }

std::string Communicator::library() { return "no MPI"; }

bool Communicator::supports(GpuApi /*api*/) { return false; }

Communicator Communicator::duplicate() const { return {}; }

Communicator Communicator::node() const { return *this; }

Communicator Communicator::self() const { return *this; }

Communicator Communicator::split(int /*group*/) const { return *this; }

void Communicator::reduce(std::span<double> /*values*/, Reduction /*reduction*/) const {}

void Communicator::gather_bytes(std::span<std::byte> /*all*/) const {}

void Communicator::gather_on_root(std::span<const std::byte> /*own*/,
                                  std::span<std::byte> /*all*/) const {}

void Communicator::swap_counts(std::span<Count> /*counts*/) const {}

void Communicator::barrier() const {}

void Communicator::sleep_until_all_arrive() const {}

std::string Communicator::broadcast(std::string text, int /*from*/) const { return text; }

std::map<int, Count> Communicator::notify(const std::map<int, Count>& /*outgoing*/) const {
  return {};
}

void Communicator::exchange(std::span<const SendReceive> /*swaps*/,
                            const OverlappedWork& overlapped) const {
  if (overlapped) overlapped([] { return true; });
}

void Communicator::abort(int status) const { std::_Exit(status); }

}  // namespace strata
// NOLINTEND(readability-convert-member-functions-to-static)
