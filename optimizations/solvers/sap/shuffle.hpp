#pragma once

#include <memory>

#include "systems/rows.hpp"

namespace strata::sap {

/// A global entry of a vector, times a factor.
struct Pick {
  Count from;
  double factor;
};

/// Permutes and scales a distributed vector. Construction and use are collective.
template <class Scalar>
class Shuffle {
 public:
  /// `picks` are this rank's entries of the result, each from another place of a vector that is
  /// shared out by `partition`.
  Shuffle(const Communicator& world, const Partition& partition, std::vector<Pick> picks);

  void apply(const Array<Scalar>& from, Array<Scalar>& to);

 private:
  Count own_;
  /// With own entries numbered from 0, and the ghosts after them.
  Array<Pick> picks_;
  std::unique_ptr<Halo<Scalar>> halo_;
};

}  // namespace strata::sap
