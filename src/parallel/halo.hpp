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

/// The bytes of vectors that this rank has sent to others. Like a clock, it only grows.
inline Count& sent_bytes() {
  static Count bytes = 0;
  return bytes;
}

/// Fetches the values of other ranks' rows that this rank's rows refer to.
template <class Scalar>
class Halo {
 public:
  Halo(Communicator communicator, HaloPlan plan);

  /// Brings the ghosts of `x` up to date while `meanwhile` does local work.
  void exchange(const Array<Scalar>& x, const std::function<void()>& meanwhile);
  /// The other way round: adds a value for each ghost to its owner's `y`. For CPUs alone.
  void add_to_owners(const Array<Scalar>& sums, Array<Scalar>& y);

  [[nodiscard]] const Array<Scalar>& ghosts() const { return ghosts_; }

 private:
  Communicator communicator_;
  HaloPlan plan_;
  Array<Scalar> ghosts_;
  Array<Scalar> outgoing_;
  /// Where messages land when MPI cannot write to `ghosts_`; otherwise empty.
  Array<Scalar> incoming_;
  std::vector<Swap> swaps_;
};

}  // namespace strata
