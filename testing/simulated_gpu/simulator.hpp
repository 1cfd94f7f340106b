// A GPU's rules on a CPU, to test the code that only a CUDA build takes:
// - Kernels wait in a queue until the host waits for them.
// - The host cannot address the device's memory, nor a kernel Kokkos' host memory.
// - Fresh memory holds NaNs and -1, and a write just outside an allocation ends the program.
// - Threads run in no helpful order, and a team's only meet at its barriers.
// It says nothing about speed, nvcc or the CUDA runtime.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace simulated {

inline void require(bool holds, const char* rule) {
  if (holds) return;
  static_cast<void>(std::fputs(rule, stderr));
  std::abort();
}

/// Memory in one range of addresses, so that one call opens or closes all of it.
class Arena {
 public:
  Arena(std::size_t capacity, bool open)
      : capacity_(capacity),
        start_(static_cast<char*>(mmap(nullptr, capacity, access(open),
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
        open_(open) {
    require(start_ != MAP_FAILED, "no addresses for the simulated memory\n");
    // Opening and closing take time for each page in use.
    madvise(start_, capacity, MADV_HUGEPAGE);
  }

  /// Returns what it was.
  bool set_open(bool open) {
    if (open != open_) mprotect(start_, capacity_, access(open));
    return std::exchange(open_, open);
  }

  void* allocate(std::size_t bytes) {
    std::size_t at = 0;
    for (const auto& [other, size] : blocks_) {
      if (other - at >= extent(bytes)) break;
      at = other + extent(size);
    }
    if (extent(bytes) > capacity_ - at) throw std::bad_alloc();
    blocks_[at] = bytes;
    used_ += extent(bytes);
    const bool was_open = set_open(true);
    std::memset(start_ + at, poison, extent(bytes));
    set_open(was_open);
    return start_ + at + margin;
  }

  void release(void* address) {
    char* const block = static_cast<char*>(address) - margin;
    const auto entry = blocks_.extract(block - start_);
    require(!entry.empty(), "memory was freed in another space than its own\n");
    const std::size_t bytes = entry.mapped();
    used_ -= extent(bytes);
    const bool was_open = set_open(true);
    const auto untouched = [](char byte) { return byte == poison; };
    require(std::all_of(block, block + margin, untouched) &&
                std::all_of(block + margin + bytes, block + extent(bytes), untouched),
            "something wrote outside an allocation\n");
    set_open(was_open);
  }

  [[nodiscard]] bool holds(const void* address) const {
    return address >= start_ && address < start_ + capacity_;
  }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  static constexpr std::size_t margin = 256;
  static constexpr auto poison = static_cast<char>(0xff);
  static std::size_t extent(std::size_t bytes) { return (bytes / margin + 3) * margin; }
  static int access(bool open) {
    return open ? unsigned{PROT_READ} | unsigned{PROT_WRITE} : PROT_NONE;
  }

  std::size_t capacity_;
  char* start_;
  bool open_;
  std::size_t used_ = 0;
  /// Offsets and sizes.
  std::map<std::size_t, std::size_t> blocks_;
};

using Kernels = std::vector<std::function<void()>>;

struct Device {
  Arena memory{std::size_t{8} << 30U, false};
  Arena pinned{std::size_t{8} << 30U, true};
  Arena host{std::size_t{64} << 30U, true};
  Kernels queue;
  Kernels recorded;
  bool recording = false;

  std::int64_t launches = 0;
  /// The times that the host stood still for kernels or a copy.
  std::int64_t waits = 0;
  std::int64_t copied_bytes = 0;

  void launch(std::function<void()> kernel) {
    launches += recording ? 0 : 1;
    (recording ? recorded : queue).push_back(std::move(kernel));
  }

  void wait() {
    require(!recording, "the host waited for the device while it recorded a graph\n");
    if (queue.empty()) return;
    ++waits;
    memory.set_open(true);
    host.set_open(false);
    for (const auto& kernel : std::exchange(queue, {})) kernel();
    host.set_open(true);
    memory.set_open(false);
  }

  void copy(void* to, const void* from, std::size_t bytes) {
    waits += queue.empty() ? 1 : 0;
    wait();
    memory.set_open(true);
    if (bytes > 0) std::memcpy(to, from, bytes);
    memory.set_open(false);
    copied_bytes += static_cast<std::int64_t>(bytes);
  }
};

inline Device& device() {
  static Device only;
  return only;
}

/// A warp's lanes run from the last to the first, so a shuffle down finds its value already given.
class Warp {
 public:
  static constexpr int lanes = 32;

  /// Calls `thread(i)` for i < count, the odd warps before the even ones.
  template <class Thread>
  void run(std::int64_t count, const Thread& thread) {
    for (const std::int64_t start : {lanes, 0}) {
      for (std::int64_t first = start; first < count; first += 2 * lanes) {
        calls_.fill(0);
        for (lane_ = static_cast<int>(std::min<std::int64_t>(lanes, count - first)) - 1; lane_ >= 0;
             --lane_) {
          thread(first + lane_);
        }
        require(std::ranges::count(calls_, calls_[0]) == lanes,
                "only some lanes of a warp took part in a shuffle\n");
      }
    }
  }

  double shuffle_down(double value, int distance) {
    const std::size_t call = calls_[lane_]++;
    if (call >= given_.size()) given_.emplace_back();
    given_[call][lane_] = value;
    return lane_ + distance < lanes ? given_[call][lane_ + distance] : value;
  }

 private:
  int lane_ = 0;
  std::array<std::size_t, lanes> calls_{};
  std::vector<std::array<double, lanes>> given_;
};

inline Warp& warp() {
  static Warp only;
  return only;
}

/// A team's thread, which runs until it meets the others at a barrier, or its warp at a shuffle.
struct Member {
  int league;
  int rank;
  /// The team's scratch memory has two numbers for each thread, and its sums have a third.
  std::span<double> shared;
  boost::context::fiber* scheduler;
  /// This counts the threads of the warp that stand at a shuffle.
  int* shuffling;

  /// Returns the thread that is running, or null outside of a team.
  static const Member*& running() {
    static const Member* member = nullptr;
    return member;
  }

  [[nodiscard]] int league_rank() const { return league; }
  [[nodiscard]] int team_rank() const { return rank; }
  void team_barrier() const {
    *scheduler = std::move(*scheduler).resume();
    running() = this;
  }
  [[nodiscard]] const Member& team_scratch(int /*level*/) const { return *this; }
  [[nodiscard]] void* get_shmem_aligned(int /*bytes*/, int /*alignment*/) const {
    return shared.data();
  }

  template <class Sum>
  void team_reduce(const Sum& sum) const {
    const std::span<double> terms = shared.last(shared.size() / 3);
    team_barrier();
    terms[rank] = *sum.to;
    team_barrier();
    *sum.to = std::accumulate(terms.begin(), terms.end(), 0.0);
  }

  template <class T>
  void team_broadcast(T& value, int from) const {
    team_barrier();
    if (rank == from) shared.back() = value;
    team_barrier();
    value = static_cast<T>(shared.back());
  }

  [[nodiscard]] double shuffle_down(double value, int distance) const {
    static std::array<double, Warp::lanes> given;
    const auto meet_warp = [this] {
      ++*shuffling;
      team_barrier();
    };
    const int lane = rank % Warp::lanes;
    meet_warp();
    given.at(lane) = value;
    meet_warp();
    return lane + distance < Warp::lanes ? given.at(lane + distance) : value;
  }
};

/// Between two barriers the threads go in ascending or descending order, in an irregular pattern.
inline void run_team(int league, int size, const std::function<void(const Member&)>& thread) {
  using boost::context::fiber;
  static boost::context::pooled_fixedsize_stack stacks((std::size_t{64} << 10U) + 192);
  static std::uint32_t phase = 0;
  std::vector<double> shared(std::size_t{3} * size);
  int shuffling = 0;
  std::vector<fiber> threads;
  threads.reserve(size);
  for (int rank = 0; rank < size; ++rank) {
    threads.emplace_back(std::allocator_arg, stacks, [&, rank](fiber scheduler) {
      const Member member{league, rank, shared, &scheduler, &shuffling};
      Member::running() = &member;
      thread(member);
      return scheduler;
    });
  }
  while (threads.front()) {
    const bool ascending = (++phase * 0x9e3779b9U) >> 31U == 0;
    for (int first = 0; first < size; first += shuffling == 0 ? Warp::lanes : 0) {
      shuffling = 0;
      for (int turn = first; turn < std::min(size, first + Warp::lanes); ++turn) {
        fiber& next = threads[ascending ? turn : size - 1 - turn];
        next = std::move(next).resume();
      }
      require(shuffling % Warp::lanes == 0, "only some lanes of a warp took part in a shuffle\n");
    }
    const auto waiting = std::ranges::count_if(threads, [](const fiber& one) { return !!one; });
    require(waiting == 0 || waiting == size, "only some threads of a team came to a barrier\n");
  }
  Member::running() = nullptr;
}

}  // namespace simulated
