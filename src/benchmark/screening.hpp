// Screening runs the same problem on every host, and finds those that are slow or compute wrongly.
// A host is a node here, or one of its GPUs.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <vector>

#include "benchmark/driver.hpp"

namespace strata {

/// A text of a fixed size, so that a struct with one can be sent. It is cut to fit, and is safe to
/// print, because control characters become question marks.
template <std::size_t Longest>
class FixedText {
 public:
  FixedText() = default;
  explicit FixedText(std::string_view text) {
    std::ranges::replace_copy_if(
        text.substr(0, Longest), letters_.begin(),
        [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  }
  [[nodiscard]] std::string text() const { return letters_.data(); }

 private:
  std::array<char, Longest + 1> letters_{};
};

/// What one host's own run measured.
struct HostRun {
  /// Linux allows 64 characters.
  FixedText<64> host;
  /// This is a UUID, and is empty unless GPUs are screened one by one.
  FixedText<40> gpu;
  /// This says why the run failed or is invalid, and is empty if it is valid.
  FixedText<160> problem;
  int ranks = 0;
  int threads = 0;
  /// A run that failed has no sets, and none of the figures below.
  int sets = 0;
  int iterations = 0;
  double gflops = 0;
  double stream_gbs = 0;
  double iteration_seconds = 0;
  /// The last tenth of the sets was faster than the first by this share.
  double drift = 0;
  /// This is 0 if the energy could not be read.
  double watts = 0;
  double residual = 0;
  double reference_residual = 0;
  bool sets_agree = true;
  /// Hosts with the same ranks and processors have the same `hardware`, and should be equally fast.
  std::size_t hardware = 0;
  /// If their threads, modules and builds are the same too, so is this, and so must their bits be.
  std::size_t arithmetic = 0;

  [[nodiscard]] bool valid() const { return problem.text().empty(); }
  [[nodiscard]] std::string name() const;
};

/// Returns the figures of a whole run. Only those of its root count.
HostRun host_run(const Plan& plan, const Measurements& measured);

/// The `leader` of each host sends its run to the root, which returns them in the order of the
/// ranks. All ranks must call this, and the root must be a leader.
std::vector<HostRun> gather_runs(const Communicator& world, bool leader, const HostRun& own);

/// These go from the mildest to the gravest.
enum class HostStatus : std::uint8_t { ok, slow, wrong, invalid, failed };

std::string_view name_of(HostStatus status);

struct ScreenedHost {
  HostRun run;
  HostStatus status = HostStatus::ok;
  /// This explains any status but `ok`.
  std::string reason;
  /// This is the rating over the median of the hosts with the same hardware.
  std::optional<double> share_of_median;
  /// This says whether another host should have had the same bits.
  bool has_peer = false;
};

struct OutlierRule {
  /// A host is slow if its rating is below the median by more than this share.
  double threshold = 0.1;
  /// It is also slow below this rating, which finds a fault that all hosts have.
  double least_gflops = 0;

  [[nodiscard]] std::string text() const;
};

std::vector<ScreenedHost> screen(const std::vector<HostRun>& runs, const OutlierRule& rule);

/// There must be at least one value. Of an even number, this is the mean of the middle two.
double median(std::vector<double> values);

/// A coupled run, of one problem on all ranks, can go no faster than its slowest host.
struct NetworkCost {
  /// There must be a host with sets.
  NetworkCost(const std::vector<ScreenedHost>& hosts, const HostRun& coupled);

  /// This host took longest for an iteration.
  HostRun slowest;
  double coupled_gflops;
  /// All ranks together would have this rating at the pace of the slowest host's.
  double ideal_gflops;
  /// The slowest host does not need this share of a coupled iteration's time. Unlike the ratings,
  /// it does not depend on the iterations, of which a larger problem may need more.
  double share_of_time;
};

}  // namespace strata
