#include "benchmark/provenance.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "benchmark/host_list.hpp"
#include "benchmark/iso_time.hpp"
#include "strata/parallel/cores.hpp"
#include "strata/parallel/placement.hpp"

namespace strata {
namespace {

std::string batch_job_id() {
  // Flux comes first, because it often runs inside another system's job.
  for (const char* variable :
       {"FLUX_JOB_ID", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "PJM_JOBID", "JOB_ID"}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets variables after MPI has started
    const char* const value = std::getenv(variable);
    if (value == nullptr || *value == '\0') continue;
    // A line break would add a line of its own to the report.
    std::string id = value;
    std::ranges::replace_if(id, [](unsigned char letter) { return letter < ' '; }, ' ');
    return id;
  }
  return {};
}

}  // namespace

Origin origin_of(const Communicator& world) {
  const std::string started = iso_time(std::chrono::system_clock::now());
  std::array<char, HOST_NAME_MAX + 1> own{};
  host_name().copy(own.data(), HOST_NAME_MAX);
  std::set<std::string> hosts;
  for (const auto& host : world.gather(own)) hosts.emplace(host.data());
  return {.started = started, .hosts = host_list(hosts), .job_id = batch_job_id()};
}

// The lowest rank that is in no group yet founds the next one. So the number of collective calls
// grows with the groups, and not with the ranks.
std::vector<RankGroup> group_ranks(const Communicator& world, const RankGroup& own) {
  constexpr int none = -1;
  std::vector<RankGroup> groups;
  int own_group = none;
  while (world.any(own_group == none)) {
    const auto founder =
        static_cast<int>(world.min(own_group == none ? world.rank() : world.size()));
    RankGroup group;
    bool same = true;
    for (const auto trait : {&RankGroup::format, &RankGroup::ordering, &RankGroup::techniques,
                             &RankGroup::processor, &RankGroup::compiler, &RankGroup::commit}) {
      group.*trait = world.broadcast(own.*trait, founder);
      same = same && group.*trait == own.*trait;
    }
    if (same) own_group = static_cast<int>(groups.size());
    groups.push_back(std::move(group));
  }

  std::vector<std::set<int>> members(groups.size());
  for (int rank = 0; const int group : world.gather(own_group)) members[group].insert(rank++);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    groups[group].ranks = describe(members[group]);
  }
  return groups;
}

}  // namespace strata
