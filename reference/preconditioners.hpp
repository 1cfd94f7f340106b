// The preconditioners as textbooks give them, on dense matrices.
#pragma once

#include "reference/solvers.hpp"

namespace strata::reference {

/// How rows are spread over ranks. A sweep sees the other ranks' values as they were before it.
struct Sweeping {
  /// This has the rank that owns each row.
  std::vector<int> owners;
  /// This lists the rows in the order of the forward sweep.
  std::vector<std::size_t> order;
};

/// What a preconditioner must return for a generated stencil on a cube.
struct PreconditionerTrial {
  std::string_view name;
  std::string_view parameters;
  std::function<Numbers(const Dense& a, const Sweeping& sweeping, const Numbers& r)> apply;
  /// The generated matrix has these values.
  std::string_view values = "varying";
  /// If this is not empty, the trial uses this ordering. Multigrid needs one that keeps the natural
  /// order on every level.
  std::string_view ordering{};  // NOLINT(readability-redundant-member-init): optional
};
/// The trials run on this generator's matrices, with the values appended.
inline constexpr std::string_view trial_generator = "stencil:values=";
const std::vector<PreconditionerTrial>& preconditioner_trials();

}  // namespace strata::reference
