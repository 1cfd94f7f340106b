#pragma once

#include "app/screening/screening_output.hpp"

namespace strata {

/// A screening has two stages. In the first, each host runs a problem of its own. The second is an
/// ordinary run on all ranks, which the caller makes. All ranks must call every method.
class ScreeningRun {
 public:
  /// The `plan` is that of the coupled run, and the files go into `folder`.
  ScreeningRun(const Communicator& world, const ScreeningRequest& request, const Plan& plan,
               std::filesystem::path folder);

  /// Runs the first stage, and returns whether the second should follow.
  bool run_apart();
  void add_coupled(const Measurements& measured);

  /// Returns the keys that the stages so far add to the run's JSON. Only the root gets any.
  [[nodiscard]] Json json() const;
  /// Returns the median host's figures, which stand in for those of a coupled run that did not take
  /// place.
  [[nodiscard]] Json uncoupled_json() const;
  /// Prints the verdict, and returns whether there is no outlier.
  [[nodiscard]] bool conclude() const;

 private:
  [[nodiscard]] bool has_one_host() const { return host_.size() == world_.size(); }
  [[nodiscard]] HostRun run_on_host() const;
  /// Gathers and judges the hosts' runs, prints them, and writes the files.
  void record(HostRun own);

  Communicator world_;
  /// These ranks share this rank's problem in the first stage.
  Communicator host_;
  Plan coupled_plan_;
  Plan host_plan_;
  std::filesystem::path folder_;
  /// Only the root's results have any hosts.
  ScreeningResults results_;
};

}  // namespace strata
