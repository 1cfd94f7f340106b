#include "app/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "app/console.hpp"
#include "benchmark/footprint.hpp"
#include "benchmark/sizing.hpp"
#include "benchmark/submission.hpp"

namespace strata {

Job::Job(const Communicator& world, const Settings& settings, const Triple& default_box,
         const FormatModule& format)
    : world_(world),
      machine_(world, settings),
      memory_bytes_(total_memory(world, placement())),
      geometry_(choose_geometry(settings, world.size(), box_sources(default_box, format))) {}

BoxSources Job::box_sources(const Triple& default_box, const FormatModule& format) {
  const double per_rank = memory_bytes_ / world_.size();
  const auto best_box = [this, per_rank, &format] {
    // Every rank must come to the same box.
    const Processor processor{
        .cache_bytes = world_.min(device::is_gpu() ? 0 : placement().cache_per_core()),
        .threads = static_cast<int>(world_.max(device::task_count()))};
    const std::vector<ShapeCost> ranked =
        rank_shapes(least_memory_share * per_rank, format, processor);
    sizing_ = explain(ranked, processor);
    return ranked.front().box;
  };
  return {.fallback = default_box,
          .side_for_share_of_memory =
              [per_rank, &format](double share) { return side_filling(share * per_rank, format); },
          .best_official_box = best_box};
}

void Job::announce() const {
  machine_.announce(fmt::format(" as {}", fmt::join(geometry_.process_grid, " x ")));
  say(world_, "  problem     {} per rank{}, {} equations", fmt::join(geometry_.box, " x "),
      geometry_.lower_layers == 0 ? ""
                                  : fmt::format(" (depth {} in the first {} layer(s))",
                                                geometry_.lower_depth, geometry_.lower_layers),
      geometry_.equations());
  for (const std::string& line : sizing_) say(world_, "              {}", line);
}

Json Job::provenance() const {
  Json json = machine_.provenance();
  json.update(Json{{"box", geometry_.box},
                   {"process_grid", geometry_.process_grid},
                   {"equations", geometry_.equations()}});
  return json;
}

}  // namespace strata
