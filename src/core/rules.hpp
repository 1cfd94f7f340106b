#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace strata {

/// How far a run may depart from the reference's arithmetic. Each class contains those before it.
enum class Rules : std::uint8_t { strict, standard, research };

inline constexpr std::array<std::string_view, 3> rule_names{"strict", "standard", "research"};

constexpr std::string_view name_of(Rules rules) {
  return rule_names.at(static_cast<std::size_t>(rules));
}

/// The savings that do not depend on a format or an ordering.
struct Techniques {
  bool zero_guess = false;
  bool kept_sums = false;
  bool restricted_residual = false;
  bool fused_vectors = false;

  static Techniques allowed_by(Rules rules);
  [[nodiscard]] std::vector<std::string_view> names() const;
  /// The names with commas, or "none".
  [[nodiscard]] std::string listed() const;
};

struct Technique {
  std::string_view name;
  Rules rules;
  std::string_view description;
  bool Techniques::* enabled;
};

inline constexpr std::array all_techniques{
    Technique{"zero-guess", Rules::standard,
              "Skips products with the smoother's zero initial guess", &Techniques::zero_guess},
    Technique{"kept-sums", Rules::standard, "Keeps the partial row sums that the next sweep needs",
              &Techniques::kept_sums},
    Technique{"restricted-residual", Rules::standard,
              "Computes the V-cycle's residual only where it is restricted",
              &Techniques::restricted_residual},
    Technique{"fused-vectors", Rules::standard,
              "Fuses dot products and updates into the kernels that touch the same vectors",
              &Techniques::fused_vectors},
};

inline Techniques Techniques::allowed_by(Rules rules) {
  Techniques allowed;
  for (const Technique& technique : all_techniques) {
    allowed.*technique.enabled = technique.rules <= rules;
  }
  return allowed;
}

inline std::vector<std::string_view> Techniques::names() const {
  std::vector<std::string_view> names;
  for (const Technique& technique : all_techniques) {
    if (this->*technique.enabled) names.push_back(technique.name);
  }
  return names;
}

inline std::string Techniques::listed() const {
  std::string list;
  for (const std::string_view name : names()) list.append(list.empty() ? "" : ", ").append(name);
  return list.empty() ? "none" : list;
}

}  // namespace strata
