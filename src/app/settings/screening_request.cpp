#include "app/settings/screening_request.hpp"

namespace strata {

std::optional<ScreeningRequest> ScreeningRequest::read(const Settings& settings) {
  if (!settings.flag("per-node") && !settings.flag("per-gpu")) {
    settings.refuse_any({"uncoupled", "slow-by", "min-node-gflops"},
                        "it has no meaning without --per-node or --per-gpu");
    return std::nullopt;
  }
  for (const char* module : {"format", "ordering"}) {
    if (settings.text(module) != "auto") continue;
    settings.refuse(module, "screening needs the same one everywhere; name it, or leave it out");
  }
  if (settings.whole("pz").value_or(0) > 0) {
    settings.refuse("pz", "screening gives every rank the same box");
  }
  return ScreeningRequest{
      .per_gpu = settings.flag("per-gpu"),
      .coupled = !settings.flag("uncoupled"),
      .rule = {.threshold = settings.share("slow-by").value_or(OutlierRule().threshold),
               .least_gflops = settings.number("min-node-gflops").value_or(0)}};
}

int ScreeningRequest::stages(const Plan& plan, int ranks_per_device) const {
  return coupled && plan.ranks > (per_gpu ? ranks_per_device : plan.ranks_per_node) ? 2 : 1;
}

}  // namespace strata
