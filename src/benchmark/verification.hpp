#pragma once

#include <string_view>
#include <vector>

#include "benchmark/geometry.hpp"
#include "sparse/matrix.hpp"

namespace strata {

/// One kernel against the reference. An error is the largest difference over the largest reference
/// value, on any rank, with and without the techniques.
struct Comparison {
  std::string_view kernel;
  double tolerance = 0;
  double hpcg_error = 0;
  double random_error = 0;

  [[nodiscard]] bool passed() const { return hpcg_error <= tolerance && random_error <= tolerance; }
};

/// Compares every kernel of a format and an ordering with the reference sweeping in that order: on
/// HPCG's values, and on random ones with the ordering given only the graph.
std::vector<Comparison> verify(const Communicator& world, const Geometry& geometry,
                               const Modules& modules);

}  // namespace strata
