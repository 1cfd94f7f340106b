#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace strata {

/// Values to send to one rank, and room for the values that it sends back.
struct Swap {
  int rank = 0;
  std::span<const double> send;
  std::span<double> receive;
};

/// A group of ranks. Every method but `rank`, `size` and `abort` is collective. Two files implement
/// the primitives: one on MPI, one for a single process.
class Communicator {
 public:
  /// Starts MPI, which then runs until the last copy of the result is gone.
  static Communicator start();
  /// The MPI library's name and version.
  static std::string library();
  /// Whether MPI can send from and receive into GPU memory.
  static bool reaches_gpu_memory();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// The ranks that share this rank's memory.
  [[nodiscard]] Communicator node() const;

  [[nodiscard]] double sum(double value) const { return reduce(value, Reduction::sum); }
  [[nodiscard]] double max(double value) const { return reduce(value, Reduction::max); }
  [[nodiscard]] double min(double value) const { return -max(-value); }
  [[nodiscard]] bool any(bool value) const { return max(value ? 1 : 0) > 0; }
  void barrier() const;
  [[nodiscard]] std::string broadcast(std::string text, int from = 0) const;

  /// The text of the lowest rank whose text is not empty.
  [[nodiscard]] std::string first_text(std::string text) const;
  /// Runs `work` on every rank. If it throws on any, all throw the lowest rank's error.
  void fail_together(const std::function<void()>& work) const;
  /// Runs `work` on the root alone. If it throws, every rank throws.
  void on_root(const std::function<void()>& work) const;

  /// Posts the swaps, runs `meanwhile`, and waits. A pair of ranks has at most one swap.
  void exchange(std::span<const Swap> swaps, const std::function<void()>& meanwhile) const;

  /// Ends every rank, for errors that only this one has met.
  [[noreturn]] void abort(int status) const;

 private:
  enum class Reduction : std::uint8_t { sum, max };
  struct Handle;

  Communicator() = default;
  explicit Communicator(std::shared_ptr<Handle> handle);
  [[nodiscard]] double reduce(double value, Reduction reduction) const;

  std::shared_ptr<Handle> handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace strata
