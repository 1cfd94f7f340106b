#include "strata/core/techniques.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "strata/core/error.hpp"
#include "strata/core/parameters.hpp"

namespace strata {
namespace {

constexpr std::array technique_table{
    Technique{"selective-caching", Rules::strict,
              "Streams the matrix past the cache, with prefetches on a CPU and load hints on a GPU",
              &Techniques::selective_caching, ""},
    Technique{"wavefront", Rules::strict,
              "Runs a CPU sweep's colours close behind one another, so that x stays in cache",
              &Techniques::wavefront, "", Technique::Default::cpu_only},
    Technique{"gpu-wavefront", Rules::strict,
              "Does the same on a GPU, with one launch for each sweep; needs CUDA or HIP",
              &Techniques::gpu_wavefront, "", Technique::Default::never},
    Technique{"graphs", Rules::strict,
              "Replays a GPU sweep's launches as one graph, with CUDA or HIP", &Techniques::graphs,
              "", Technique::Default::gpu_only},
    Technique{"overlap", Rules::strict,
              "Forms a smoother's local sums during its halo exchange, and keeps MPI progressing",
              &Techniques::overlap, ""},
    Technique{"zero-guess", Rules::standard,
              "Smooths from a zero guess with one triangle in each sweep", &Techniques::zero_guess,
              ""},
    Technique{"kept-sums", Rules::standard,
              "Keeps a forward sweep's row sums for the backward sweep of the same smoothing",
              &Techniques::kept_sums, "zero-guess"},
    Technique{"carried-sums", Rules::standard,
              "Carries the pre-smoother's U·x across the coarse correction to the post-smoother",
              &Techniques::carried_sums, "kept-sums"},
    Technique{"restricted-residual", Rules::standard,
              "Computes the V-cycle's residual only where it is restricted",
              &Techniques::restricted_residual, ""},
    Technique{"fused-vectors", Rules::standard,
              "Fuses dot products and updates into the kernels that touch the same vectors",
              &Techniques::fused_vectors, ""},
    Technique{"contiguous-loads", Rules::research,
              "Loads x as one vector where a slot of sell has consecutive columns",
              &Techniques::contiguous_loads, ""},
    Technique{"product-recurrence", Rules::research,
              "Updates A·p from the last sweep's sums, which halves CG's own product",
              &Techniques::product_recurrence, "kept-sums"},
};

}  // namespace

std::span<const Technique> all_techniques() { return technique_table; }

Techniques Techniques::allowed_by(Rules rules, bool for_gpu) {
  Techniques allowed;
  for (const Technique& technique : technique_table) {
    using enum Technique::Default;
    const bool wanted =
        technique.by_default == always || technique.by_default == (for_gpu ? gpu_only : cpu_only);
    allowed.*technique.enabled = wanted && technique.rules <= rules;
  }
  // A run must not name a technique that its own GPU cannot use.
  if (device::is_gpu() && !device::has_graphs()) allowed.graphs = false;
  return allowed;
}

Techniques Techniques::for_solves() {
  Techniques chosen = allowed_by(Rules::standard);
  chosen.contiguous_loads = true;
  return chosen;
}

Techniques Techniques::named(std::string_view list, Rules rules) {
  if (list.empty()) return allowed_by(rules);
  Techniques chosen;
  const std::vector<std::string_view> names = pieces(list == "none" ? "" : list, ',');
  for (const std::string_view name : names) {
    const auto* const technique = std::ranges::find(technique_table, name, &Technique::name);
    if (technique == technique_table.end()) {
      throw InputError("there is no technique '{}'; choose from 'xhpcg list', or none", name);
    }
    require_allowed("technique", name, technique->rules, rules);
    if (!technique->builds_on.empty() && std::ranges::count(names, technique->builds_on) == 0) {
      throw InputError("the technique '{}' builds on '{}'; name that too", name,
                       technique->builds_on);
    }
    chosen.*technique->enabled = true;
  }
  return chosen;
}

std::vector<std::string_view> Techniques::names() const {
  std::vector<std::string_view> names;
  for (const Technique& technique : technique_table) {
    if (this->*technique.enabled) names.push_back(technique.name);
  }
  return names;
}

std::string Techniques::listed() const {
  return names().empty() ? "none" : fmt::format("{}", fmt::join(names(), ","));
}

}  // namespace strata
