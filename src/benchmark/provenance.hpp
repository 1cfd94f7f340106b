// What a report says of the program, the job and the ranks that produced it.
#pragma once

#include <string>
#include <vector>

#include "strata/parallel/communicator.hpp"

namespace strata {

/// This rank's program and processor.
struct Build {
  std::string version;
  std::string commit;
  std::string compiler;
  std::string mpi;
  std::string processor;
};

/// When and where a result was measured.
struct Origin {
  /// This is in ISO 8601.
  std::string started;
  /// The hosts are listed as in "nid[0001-0128]".
  std::string hosts;
  /// This is empty outside a batch system's job.
  std::string job_id;
};

/// Returns the origin of work that starts now. Only the root learns the `hosts`. All ranks must
/// call this.
Origin origin_of(const Communicator& world);

/// Ranks that run the same modules of the same build, on the same kind of processor.
struct RankGroup {
  /// The ranks are listed as in "0-3,8".
  std::string ranks;
  std::string format;
  std::string ordering;
  std::string techniques;
  std::string processor;
  std::string compiler;
  std::string commit;
};

/// Groups the ranks that give the same description as `own`. Only the root learns each group's
/// `ranks`. All ranks must call this.
std::vector<RankGroup> group_ranks(const Communicator& world, const RankGroup& own);

}  // namespace strata
