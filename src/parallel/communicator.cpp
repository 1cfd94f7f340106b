#include "parallel/communicator.hpp"

#include "core/error.hpp"

namespace strata {

std::string Communicator::first_text(std::string text) const {
  const auto first = static_cast<int>(min(text.empty() ? size() : rank()));
  return first == size() ? std::string() : broadcast(std::move(text), first);
}

void Communicator::fail_together(const std::function<void()>& work) const {
  std::string message;
  try {
    work();
  } catch (const std::exception& error) {
    message = error.what();
  }
  message = first_text(std::move(message));
  if (!message.empty()) throw InputError("{}", message);
}

void Communicator::on_root(const std::function<void()>& work) const {
  fail_together([&] {
    if (is_root()) work();
  });
}

}  // namespace strata
