#pragma once

#include "sparse/neighbors.hpp"

namespace strata::sap {

struct Narrowed {
  /// By vertex.
  std::vector<Index> place;
  Index half_bandwidth = 0;
};

/// Reverse Cuthill-McKee, or the order as it is if that is cheaper to factor.
Narrowed narrow(const Neighbors& graph);

}  // namespace strata::sap
