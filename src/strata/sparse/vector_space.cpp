#include "strata/sparse/vector_space.hpp"

#include "strata/core/meter.hpp"
#include "strata/core/primitives.hpp"
#include "strata/sparse/strips.hpp"
#include "strata/sparse/traverse.hpp"

namespace strata {
namespace {

template <int W, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void store_dot(double* block_sums, Index i, const Simd<W, Scalar>& x,
                                           const Simd<W, Scalar>& y) {
  store_block_sum(block_sums, i, by_component(x, y).component_sum());
}

template <class Scalar>
struct Waxpby {
  Scalar* w;
  double alpha;
  const Scalar* x;
  Coefficient beta;
  const Scalar* y;

  [[nodiscard]] int passes() const { return x == y ? 2 : 3; }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    (alpha * lanes.stream(x + i) + beta.value() * lanes.stream(y + i)).store(w + i);
  }
};

template <class Scalar>
struct Dot {
  const Scalar* x;
  const Scalar* y;
  double* block_sums;

  [[nodiscard]] int passes() const { return x == y ? 1 : 2; }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    store_dot(block_sums, i, lanes.stream(x + i), lanes.stream(y + i));
  }
};

template <class Scalar>
struct AxpyAndDot {
  Scalar* r;
  Coefficient alpha;
  const Scalar* q;
  double* block_sums;

  /// It reads r and q, and writes r.
  [[nodiscard]] static int passes() { return 3; }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    const auto updated = lanes.stream(r + i) + alpha.value() * lanes.stream(q + i);
    updated.store(r + i);
    store_dot(block_sums, i, updated, updated);
  }
};

template <class Scalar>
struct AxpyAndXpay {
  Scalar* x;
  Coefficient alpha;
  Scalar* p;
  const Scalar* z;
  Coefficient beta;

  /// It reads x, p and z, and writes x and p.
  [[nodiscard]] static int passes() { return 5; }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    const auto direction = lanes.stream(p + i);
    const auto after_axpy = lanes.stream(x + i) + alpha.value() * direction;
    const auto after_xpay = lanes.stream(z + i) + beta.value() * direction;
    after_axpy.store(x + i);
    after_xpay.store(p + i);
  }
};

template <class Scalar>
struct ScaleAndDot {
  Scalar* z;
  const Scalar* scale;
  const Scalar* r;
  double* block_sums;

  /// It reads scale and r, and writes z.
  [[nodiscard]] static int passes() { return 3; }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Lanes<W> lanes, Index i) const {
    const auto plain = lanes.stream(r + i);
    const auto scaled = lanes.stream(scale + i) * plain;
    scaled.store(z + i);
    store_dot(block_sums, i, plain, scaled);
  }
};

/// Runs a kernel on all rows, and counts its passes over vectors as traffic.
template <class Scalar, class Kernel>
void run(const char* label, const VectorSpace<Scalar>& space, const Kernel& kernel) {
  traverse(label, space.layout().vector_schedule, kernel);
  space.count_passes(kernel.passes());
}

}  // namespace

template <class Scalar>
VectorSpace<Scalar>::VectorSpace(Communicator communicator, std::shared_ptr<const Layout> layout)
    : communicator_(std::move(communicator)),
      layout_(std::move(layout)),
      block_sums_("block sums", Count{components_of<Scalar>} * layout_->blocks()) {}

template <class Scalar>
Array<Scalar> VectorSpace<Scalar>::zeros(const std::string& label) const {
  Values x(label, layout_->rows);
  set_zero(x);
  return x;
}

template <class Scalar>
void VectorSpace<Scalar>::reorder(Values& x, double factor, const Original& original) const {
  Scalar* const to = x.data();
  const DoubleOf<Scalar>* const from = original.data();
  const Index* const source = layout_->original.data();
  for_each_row(
      "reorder", layout_->vector_schedule, KOKKOS_LAMBDA(Index i) {
        to[i] = source[i] == no_row ? Scalar{} : converted<Scalar>(factor * from[source[i]]);
      });
}

template <class Scalar>
Array<Scalar> VectorSpace<Scalar>::reordered(const Original& original) const {
  Values x("reordered", layout_->rows);
  reorder(x, 1, original);
  return x;
}

template <class Scalar>
void VectorSpace<Scalar>::restore(Original& original, double factor, const Values& x,
                                  const Original* base) const {
  DoubleOf<Scalar>* const to = original.data();
  const DoubleOf<Scalar>* const added = base != nullptr ? base->data() : nullptr;
  const Scalar* const from = x.data();
  const Index* const position = layout_->position.data();
  for_each_index(
      "restore order", layout_->position.size(), KOKKOS_LAMBDA(Count i) {
        const auto value = factor * converted<DoubleOf<Scalar>>(from[position[i]]);
        to[i] = added != nullptr ? added[i] + value : value;
      });
}

template <class Scalar>
std::vector<DoubleOf<Scalar>> VectorSpace<Scalar>::original_on_host(const Values& x) const {
  Original original("original order", layout_->position.size());
  restore(original, 1, x);
  return original.to_host();
}

template <class Scalar>
void VectorSpace<Scalar>::set_zero(Values& x) const {
  Scalar* const to = x.data();
  for_each_row("set zero", layout_->vector_schedule, KOKKOS_LAMBDA(Index i) { to[i] = Scalar{}; });
  count_passes(1);
}

template <class Scalar>
void VectorSpace<Scalar>::waxpby(Values& w, double alpha, const Values& x, Coefficient beta,
                                 const Values& y) const {
  run("waxpby", *this,
      Waxpby<Scalar>{.w = w.data(), .alpha = alpha, .x = x.data(), .beta = beta, .y = y.data()});
}

template <class Scalar>
void VectorSpace<Scalar>::invert(Values& y, const Values& x) const {
  Scalar* const to = y.data();
  const Scalar* const from = x.data();
  const Index* const original = layout_->original.data();
  for_each_row(
      "invert", layout_->vector_schedule, KOKKOS_LAMBDA(Index i) {
        to[i] = original[i] == no_row ? Scalar{} : scalar_of<Scalar>(1) / from[i];
      });
  count_passes(2);
}

template <class Scalar>
LocalSum VectorSpace<Scalar>::local_dot(const Values& x, const Values& y) const {
  run("dot", *this, Dot<Scalar>{.x = x.data(), .y = y.data(), .block_sums = block_sums()});
  return sum_of_blocks();
}

template <class Scalar>
DoubleOf<Scalar> VectorSpace<Scalar>::scalar_total(const LocalSum& share) const {
  std::array parts{share.value(), share.imaginary()};
  communicator_.sum_each(std::span(parts).first(components_of<Scalar>));
  return scalar_of<DoubleOf<Scalar>>(parts[0], parts[1]);
}

template <class Scalar>
LocalSum VectorSpace<Scalar>::axpy_and_dot(Values& r, Coefficient alpha, const Values& q) const {
  run("axpy and dot", *this,
      AxpyAndDot<Scalar>{.r = r.data(), .alpha = alpha, .q = q.data(), .block_sums = block_sums()});
  return sum_of_blocks();
}

template <class Scalar>
void VectorSpace<Scalar>::axpy_and_xpay(Values& x, Coefficient alpha, Values& p, const Values& z,
                                        Coefficient beta) const {
  run("axpy and xpay", *this,
      AxpyAndXpay<Scalar>{
          .x = x.data(), .alpha = alpha, .p = p.data(), .z = z.data(), .beta = beta});
}

template <class Scalar>
LocalSum VectorSpace<Scalar>::scale_and_dot(Values& z, const Values& scale, const Values& r) const {
  run("scale and dot", *this,
      ScaleAndDot<Scalar>{
          .z = z.data(), .scale = scale.data(), .r = r.data(), .block_sums = block_sums()});
  return sum_of_blocks();
}

template <class Scalar>
LocalSum VectorSpace<Scalar>::sum_of_blocks(bool with_imaginary,
                                            std::optional<Index> blocks) const {
  return summation_.start(block_sums(), blocks.value_or(layout_->blocks()),
                          with_imaginary && is_complex<Scalar>);
}

template <class Scalar>
double* VectorSpace<Scalar>::strip_sums(int count) const {
  if (count > std::ssize(totals_)) {
    totals_.resize(std::max<std::size_t>(64, 2 * static_cast<std::size_t>(count)));
    strip_sums_ = {"strip sums", std::ssize(totals_) * strip_count(layout_->rows)};
  }
  return strip_sums_.data();
}

template <class Scalar>
std::span<const double> VectorSpace<Scalar>::strip_totals(int count) const {
  const std::span<double> totals = std::span(totals_).first(count);
  summation_.add(strip_sums_.data(), strip_count(layout_->rows), totals);
  communicator_.sum_each(totals);
  return totals;
}

template <class Scalar>
void VectorSpace<Scalar>::count_passes(int passes) const {
  counters().memory_bytes += Count{passes} * layout_->rows * Count{sizeof(Scalar)};
}

template <class Scalar>
double norm_from_square(const Communicator& world, double square, const Array<Scalar>& x) {
  constexpr double limit = is_single<Scalar> ? 1e24 : 1e280;
  if (square > 1 / limit && square < limit) return std::sqrt(square);
  const Scalar* const value = x.data();
  double largest = 0;
  Kokkos::parallel_reduce(
      "largest entry", range(0, x.size()),
      KOKKOS_LAMBDA(Count i, double& part) {
        // This avoids fmax, on which GCC 12 crashes when it compiles for aarch64.
        part = Kokkos::max(part, static_cast<double>(modulus(value[i])));
      },
      Kokkos::Max<double>(largest));
  const double unit = std::max(world.max(largest), std::numeric_limits<double>::min());
  double scaled = 0;
  Kokkos::parallel_reduce(
      "scaled squares", range(0, x.size()),
      KOKKOS_LAMBDA(Count i, double& part) {
        part += squared_modulus(converted<DoubleOf<Scalar>>(value[i]) / unit);
      },
      scaled);
  return unit * std::sqrt(world.sum(scaled));
}

#define INSTANTIATE(Scalar)           \
  template class VectorSpace<Scalar>; \
  template double norm_from_square(const Communicator&, double, const Array<Scalar>&);
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
