#include "strata/sparse/finish.hpp"

#include "strata/sparse/traverse.hpp"

namespace strata::kernel {
namespace {

template <class Scalar>
struct FinishLater {
  Finish<Scalar> finish;
  Scalar* y;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    finished(finish, lanes, i, Simd<W, Scalar>::load(y + i)).store(y + i);
  }
};

}  // namespace

template <class Scalar>
void finish_blocks(const Schedule& blocks, const Finish<Scalar>& finish, Scalar* y) {
  traverse("finish", blocks, FinishLater<Scalar>{.finish = finish, .y = y});
}

#define INSTANTIATE(Scalar) \
  template void finish_blocks(const Schedule&, const Finish<Scalar>&, Scalar*);
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata::kernel
