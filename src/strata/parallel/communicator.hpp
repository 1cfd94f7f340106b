#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "strata/core/gpu.hpp"
#include "strata/core/meter.hpp"

namespace strata {

/// A swap with one other rank: the bytes to send to it, and room for those that it sends back.
struct SendReceive {
  int rank = 0;
  std::span<const std::byte> send;
  std::span<std::byte> receive;

  template <class T>
  static SendReceive of(int other, std::span<const T> sent, std::span<T> received) {
    return {
        .rank = other, .send = std::as_bytes(sent), .receive = std::as_writable_bytes(received)};
  }
};

/// A function that lets MPI make progress, and returns whether all messages of an exchange are
/// complete.
using Poll = std::function<bool()>;
/// Local work to do during an exchange. It should poll now and then, because MPI moves large
/// messages only while it is being called.
using OverlappedWork = std::function<void(const Poll&)>;

/// A set of ranks that can communicate. All ranks must call each method together, except for the
/// plain getters, `self`, `exchange` and `abort`. communicator_mpi.cpp implements the primitives on
/// MPI, and communicator_serial.cpp implements them for a single process.
class Communicator {
 public:
  /// Returns a communicator of all ranks. It starts MPI unless the program has done so, and MPI
  /// then runs until the last copy of the result is destroyed.
  static Communicator start();
  /// Returns a communicator of this process alone, for which MPI need not run.
  static Communicator without_mpi() { return {}; }
  /// Returns the MPI library's name and version.
  static std::string library();
  /// Returns whether the MPI library says that it can send from such a GPU's memory. MPI must run.
  static bool supports(GpuApi api);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// Returns the counters, which the results of `node`, `self`, `split` and `lowest` share with
  /// this communicator.
  [[nodiscard]] Counters& counters() const { return *counters_; }

  /// Returns a communicator of the same ranks, with messages and counters of its own.
  [[nodiscard]] Communicator duplicate() const;

  /// Returns a communicator of the ranks on this rank's node.
  [[nodiscard]] Communicator node() const;

  /// Returns a communicator of this rank alone.
  [[nodiscard]] Communicator self() const;

  /// Returns a communicator of the ranks that give the same `group`, which must not be negative.
  [[nodiscard]] Communicator split(int group) const;

  /// Returns a communicator of the lowest `count` ranks to those ranks, and nothing to the others.
  [[nodiscard]] std::optional<Communicator> lowest(int count) const;

  /// Replaces each element by its sum over the ranks, in one reduction.
  void sum_each(std::span<double> values) const { reduce(values, Reduction::sum); }
  [[nodiscard]] double sum(double value) const { return reduced(value, Reduction::sum); }
  /// Returns the sum over the ranks. It is formed in doubles, so it is exact up to 2^53.
  [[nodiscard]] Count total(Count value) const {
    return static_cast<Count>(sum(static_cast<double>(value)));
  }
  [[nodiscard]] double max(double value) const { return reduced(value, Reduction::max); }
  [[nodiscard]] double min(double value) const { return -max(-value); }
  [[nodiscard]] bool any(bool value) const { return max(value ? 1 : 0) > 0; }
  void barrier() const;
  /// Works like `barrier`, but sleeps, which leaves the core to other processes. It may return a
  /// few milliseconds late.
  void sleep_until_all_arrive() const;
  [[nodiscard]] std::string broadcast(std::string text, int from = 0) const;

  /// Returns the values of all ranks, in the order of the ranks.
  template <class T>
  [[nodiscard]] std::vector<T> gather_all(const T& value) const {
    std::vector<T> values(size_, value);
    gather_bytes(std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// Returns the texts of all ranks. It takes a round for each, so it is for the ranks of a node.
  [[nodiscard]] std::vector<std::string> gather_texts(const std::string& text) const;

  /// Returns the values of all ranks to the root, and an empty vector to the others.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const T& value) const {
    std::vector<T> values(is_root() ? size_ : 0, value);
    gather_on_root(std::as_bytes(std::span(&value, 1)), std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// Sends `outgoing[r]` to rank r, and returns what each rank sent to this one.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> all_to_all(std::vector<std::vector<T>> outgoing) const {
    std::vector<Count> counts;
    counts.reserve(outgoing.size());
    for (const std::vector<T>& values : outgoing) counts.push_back(std::ssize(values));
    swap_counts(counts);
    std::vector<std::vector<T>> incoming(size_);
    std::vector<SendReceive> swaps;
    for (int other = 0; other < size_; ++other) {
      if (other == rank_) continue;
      incoming[other].resize(counts[other]);
      swaps.push_back(SendReceive::of<T>(other, outgoing[other], incoming[other]));
    }
    exchange(swaps);
    incoming[rank_] = std::move(outgoing[rank_]);
    return incoming;
  }

  /// Sends a number to each rank in `outgoing`, and returns the numbers that this rank received, by
  /// sender. Unlike `all_to_all`, it stores and sends nothing for the remaining ranks.
  [[nodiscard]] std::map<int, Count> notify(const std::map<int, Count>& outgoing) const;

  /// Returns the text of the lowest rank whose text is not empty, or an empty string if none has
  /// one.
  [[nodiscard]] std::string first_text(std::string text) const;
  /// Runs `work` on every rank. If it throws on any, all throw an Error of the gravest kind that
  /// was met, with the message of the lowest rank that met it.
  void fail_together(const std::function<void()>& work) const;
  /// Runs `work` on the root alone. If it throws, every rank throws.
  void on_root(const std::function<void()>& work) const;

  /// Posts the swaps, runs `overlapped`, and waits for the messages. Two ranks may have at most one
  /// swap with each other. A rank without swaps need not call this.
  void exchange(std::span<const SendReceive> swaps, const OverlappedWork& overlapped = {}) const;

  /// Ends all ranks. Use it for an error that the other ranks cannot be told of.
  [[noreturn]] void abort(int status) const;

 private:
  enum class Reduction : std::uint8_t { sum, max };
  struct Handle;
  friend struct MpiAccess;

  Communicator() = default;
  Communicator(std::shared_ptr<Handle> handle, std::shared_ptr<Counters> counters);
  void reduce(std::span<double> values, Reduction reduction) const;
  [[nodiscard]] double reduced(double value, Reduction reduction) const {
    reduce({&value, 1}, reduction);
    return value;
  }
  /// Fills in `all`, which has an equal share for each rank. The caller must have filled in its
  /// own.
  void gather_bytes(std::span<std::byte> all) const;
  /// Collects every rank's `own` in the root's `all`. The root must have put its own share at the
  /// start of `all`.
  void gather_on_root(std::span<const std::byte> own, std::span<std::byte> all) const;
  /// Sends element r to rank r, and replaces it by the element that rank r had for this rank.
  void swap_counts(std::span<Count> counts) const;

  /// The handle is null without MPI.
  std::shared_ptr<Handle> handle_;
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace strata
