#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "strata/core/device.hpp"
#include "strata/core/rules.hpp"

namespace strata {

/// The switches for the optimisations that work with any format and ordering. The table in
/// techniques.cpp describes each.
struct Techniques {
  bool selective_caching = false;
  bool wavefront = false;
  bool gpu_wavefront = false;
  bool graphs = false;
  bool overlap = false;
  bool zero_guess = false;
  bool kept_sums = false;
  bool carried_sums = false;
  bool restricted_residual = false;
  bool fused_vectors = false;
  bool contiguous_loads = false;
  bool product_recurrence = false;

  /// Returns the default techniques under these rules, for this build's device or another.
  static Techniques allowed_by(Rules rules, bool for_gpu = device::is_gpu());
  /// Returns the techniques for solving users' own systems: the standard ones, and contiguous
  /// loads, which only HPCG's rules forbid.
  static Techniques for_solves();
  /// Returns exactly the techniques in a comma-separated list. "none" gives none, and an empty list
  /// gives the defaults. Throws an InputError if a technique is unknown, is outside the rules, or
  /// lacks the one that it builds on.
  static Techniques named(std::string_view list, Rules rules);

  [[nodiscard]] std::vector<std::string_view> names() const;
  /// Returns the enabled techniques as a list that `named` can read.
  [[nodiscard]] std::string listed() const;
};

struct Technique {
  enum class Default : std::uint8_t { always, cpu_only, gpu_only, never };

  std::string_view name;
  Rules rules;
  std::string_view description;
  bool Techniques::* enabled;
  std::string_view builds_on;
  Default by_default = Default::always;
};

std::span<const Technique> all_techniques();

}  // namespace strata
