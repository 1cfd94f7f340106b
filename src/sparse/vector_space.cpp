#include "sparse/vector_space.hpp"

#include "core/meter.hpp"
#include "core/pack.hpp"
#include "core/primitives.hpp"
#include "sparse/traverse.hpp"

namespace strata {
namespace {

struct Combine {
  double* w;
  double alpha;
  const double* x;
  double beta;
  const double* y;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    (alpha * lanes.stream(x + i) + beta * lanes.stream(y + i)).store(w + i);
  }
};

struct Dot {
  const double* x;
  const double* y;
  double* block_sums;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    store_block_sum(block_sums, i, (lanes.stream(x + i) * lanes.stream(y + i)).sum());
  }
};

struct AddAndSquare {
  double* r;
  double alpha;
  const double* q;
  double* block_sums;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    const auto updated = lanes.stream(r + i) + alpha * lanes.stream(q + i);
    updated.store(r + i);
    store_block_sum(block_sums, i, (updated * updated).sum());
  }
};

struct StepAndTurn {
  double* x;
  double alpha;
  double* p;
  const double* z;
  double beta;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    const auto direction = lanes.stream(p + i);
    const auto stepped = lanes.stream(x + i) + alpha * direction;
    const auto turned = lanes.stream(z + i) + beta * direction;
    stepped.store(x + i);
    turned.store(p + i);
  }
};

}  // namespace

VectorSpace::VectorSpace(Communicator communicator, Layout layout)
    : communicator_(std::move(communicator)),
      layout_(std::move(layout)),
      block_sums_("block sums", layout_.blocks()) {}

Vector VectorSpace::zeros(const std::string& label) const {
  Vector x(label, layout_.rows);
  set_zero(x);
  return x;
}

Vector VectorSpace::reordered(const Vector& original) const {
  Vector x = zeros("reordered");
  copy_indexed(original.size(), {x.data(), layout_.position.data()}, {original.data()});
  return x;
}

std::vector<double> VectorSpace::original_on_host(const Vector& x) const {
  Vector original("original order", layout_.position.size());
  copy_indexed(original.size(), {original.data()}, {x.data(), layout_.position.data()});
  return original.to_host();
}

void VectorSpace::set_zero(Vector& x) const {
  double* const to = x.data();
  for_each_row("set zero", layout_.all_rows, KOKKOS_LAMBDA(Index i) { to[i] = 0; });
  count_passes(1);
}

void VectorSpace::combine(Vector& w, double alpha, const Vector& x, double beta,
                          const Vector& y) const {
  traverse("combine", layout_.all_rows,
           Combine{.w = w.data(), .alpha = alpha, .x = x.data(), .beta = beta, .y = y.data()});
  count_passes(&x == &y ? 2 : 3);
}

void VectorSpace::invert(Vector& y, const Vector& x) const {
  double* const to = y.data();
  const double* const from = x.data();
  const Index* const original = layout_.original.data();
  for_each_row(
      "invert", layout_.all_rows,
      KOKKOS_LAMBDA(Index i) { to[i] = original[i] == no_row ? 0 : 1 / from[i]; });
  count_passes(2);
}

LocalSum VectorSpace::local_dot(const Vector& x, const Vector& y) const {
  traverse("dot", layout_.all_rows, Dot{.x = x.data(), .y = y.data(), .block_sums = block_sums()});
  count_passes(&x == &y ? 1 : 2);
  return sum_of_blocks();
}

LocalSum VectorSpace::add_and_square(Vector& r, double alpha, const Vector& q) const {
  traverse("add and square", layout_.all_rows,
           AddAndSquare{.r = r.data(), .alpha = alpha, .q = q.data(), .block_sums = block_sums()});
  count_passes(3);
  return sum_of_blocks();
}

void VectorSpace::step_and_turn(Vector& x, double alpha, Vector& p, const Vector& z,
                                double beta) const {
  traverse("step and turn", layout_.all_rows,
           StepAndTurn{.x = x.data(), .alpha = alpha, .p = p.data(), .z = z.data(), .beta = beta});
  count_passes(5);
}

LocalSum VectorSpace::sum_of_blocks() const { return {sum(block_sums_)}; }

void VectorSpace::count_passes(int passes) const {
  counted_bytes() += passes * layout_.vector_bytes();
}

}  // namespace strata
