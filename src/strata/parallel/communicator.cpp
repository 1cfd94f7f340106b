#include "strata/parallel/communicator.hpp"

#include <filesystem>

#include "strata/core/error.hpp"

namespace strata {
namespace {

/// The kinds of failure, from the mildest to the gravest.
enum class Failure : std::uint8_t { none, unsolvable, resources, input, internal };

std::pair<Failure, std::string> failure_of(const std::function<void()>& work, int rank) {
  try {
    work();
  } catch (const Unsolvable& error) {
    return {Failure::unsolvable, error.what()};
  } catch (const ResourceError& error) {
    return {Failure::resources, error.what()};
  } catch (const LocalShortage& error) {
    return {Failure::resources, error.what()};
  } catch (const std::bad_alloc&) {
    return {Failure::resources, out_of_memory};
  } catch (const InputError& error) {
    return {Failure::input, error.what()};
  } catch (const std::filesystem::filesystem_error& error) {
    return {Failure::input, error.what()};
  } catch (const InternalError& error) {
    return {Failure::internal, error.what()};
  } catch (const std::exception& error) {
    return {Failure::internal, fmt::format("{} (on rank {})", error.what(), rank)};
  }
  return {Failure::none, ""};
}

}  // namespace

std::optional<Communicator> Communicator::lowest(int count) const {
  const Communicator some = split(rank() < count ? 0 : 1);
  return rank() < count ? std::optional(some) : std::nullopt;
}

std::vector<std::string> Communicator::gather_texts(const std::string& text) const {
  std::vector<std::string> texts(size());
  for (int from = 0; from < size(); ++from) texts[from] = broadcast(text, from);
  return texts;
}

std::string Communicator::first_text(std::string text) const {
  const auto first = static_cast<int>(min(text.empty() ? size() : rank()));
  return first == size() ? std::string() : broadcast(std::move(text), first);
}

void Communicator::fail_together(const std::function<void()>& work) const {
  auto [own, message] = failure_of(work, rank());
  // One rank's lack of memory must not hide another's bug.
  const auto gravest = static_cast<Failure>(static_cast<int>(max(static_cast<int>(own))));
  if (gravest == Failure::none) return;
  message = first_text(own == gravest ? std::move(message) : "");
  if (gravest == Failure::unsolvable) throw Unsolvable("{}", message);
  if (gravest == Failure::resources) throw ResourceError("{}", message);
  if (gravest == Failure::input) throw InputError("{}", message);
  throw InternalError("{}", message);
}

void Communicator::on_root(const std::function<void()>& work) const {
  fail_together([&] {
    if (is_root()) work();
  });
}

}  // namespace strata
