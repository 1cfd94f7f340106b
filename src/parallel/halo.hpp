#pragma once

#include <functional>
#include <vector>

#include "core/array.hpp"
#include "parallel/communicator.hpp"

namespace strata {

/// Which values a rank swaps with which others. Both the rows sent and the ghosts received are
/// numbered neighbour by neighbour.
struct HaloPlan {
  struct Neighbor {
    int rank;
    Index sent;
    Index received;
  };
  std::vector<Neighbor> neighbors;
  Array<Index> sent_rows;

  [[nodiscard]] Index ghosts() const;
};

/// Fetches the values of other ranks' rows that this rank's rows refer to.
class Halo {
 public:
  Halo(Communicator communicator, HaloPlan plan);

  /// Brings the ghosts of `x` up to date while `meanwhile` does local work.
  void exchange(const Vector& x, const std::function<void()>& meanwhile);

  [[nodiscard]] const Vector& ghosts() const { return ghosts_; }

 private:
  Communicator communicator_;
  Array<Index> sent_rows_;
  Vector ghosts_;
  Vector outgoing_;
  /// Where messages land when MPI cannot write to `ghosts_`; otherwise empty.
  Vector incoming_;
  std::vector<Swap> swaps_;
};

}  // namespace strata
