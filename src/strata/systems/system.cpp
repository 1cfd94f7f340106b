#include "strata/systems/system.hpp"

#include <cfloat>

#include "strata/core/hash.hpp"
#include "strata/core/primitives.hpp"
#include "strata/sparse/row_sum.hpp"
#include "strata/sparse/vector_space.hpp"
#include "strata/systems/stencil.hpp"

namespace strata {
namespace {

constexpr int run_width = on_gpu ? 1 : 8;

/// Returns the product of x with a row whose columns are consecutive, and so need not be read.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar dot_run(const Scalar* values, const Scalar* x, Count length) {
  using Run = Simd<run_width, Scalar>;
  const Lanes<run_width> lanes{.bypass = false};
  Run sum;
  Count k = 0;
  for (; k + run_width <= length; k += run_width) {
    sum = sum + lanes.stream(values + k) * Run::load(x + k);
  }
  Scalar rest{};
  for (; k < length; ++k) rest += values[k] * x[k];
  return sum.sum() + rest;
}

/// Returns the sum of the magnitudes. A complex value counts as two real ones.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION double sum_of_magnitudes(const Scalar* values, Count length) {
  using Run = Simd<run_width, Scalar>;
  double sum = 0;
  Count k = 0;
  if (length >= run_width) {
    Run sums;
    for (; k + run_width <= length; k += run_width) sums = sums + Run::load(values + k).absolute();
    sum = sums.component_sum();
  }
  for (; k < length; ++k) sum += magnitude(values[k]);
  return Kokkos::min(sum, DBL_MAX);
}

/// A sum of products that keeps its rounding errors.
struct CompensatedSum {
  double sum;
  double errors = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(double a, double b) {
    // The product is written as an fma, because a compiler could fuse a plain one into the sums
    // below.
    const double product = std::fma(a, b, 0.0);
    const double next = sum + product;
    const double taken = next - sum;
    errors += std::fma(a, b, -product) + ((sum - (next - taken)) + (product - taken));
    sum = next;
  }
};

template <class Scalar>
struct Residual {
  const Count* offsets;
  const Index* columns;
  const Scalar* values;
  const Scalar* x;
  const Scalar* ghosts;
  const Scalar* b;
  Scalar* r;
  Index rows;
  /// `plain` fills in the rows' sizes unless this is null.
  double* row_sizes = nullptr;
  /// `compensated` fills in the rows' rounding floors.
  double* floor = nullptr;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Scalar* own_or_ghost(Index column) const {
    return column < rows ? x + column : ghosts + (column - rows);
  }

  KOKKOS_FORCEINLINE_FUNCTION void plain(Count row) const {
    using One = Simd<1, Scalar>;
    const Count first = offsets[row];
    const Count end = offsets[row + 1];
    const auto sum = [&](const auto& entry_of) {
      return sum_compressed({}, values, columns, first, end, [&](Count k) {
        return One::load(values + k) * One::load(entry_of(columns[k]));
      });
    };
    // Ghosts come only at a row's ends.
    const bool local = first == end || (columns[first] < rows && columns[end - 1] < rows);
    One product;
    if (!local) {
      product = sum([&](Index column) { return own_or_ghost(column); });
    } else if (!on_gpu && end - first >= run_width &&
               columns[end - 1] - columns[first] == end - 1 - first) {
      prefetch<1>(columns + first, 8 * (end - first) * Count{sizeof(Index)});
      product = One::all(dot_run(values + first, x + columns[first], end - first));
    } else {
      product = sum([&](Index column) { return x + column; });
    }
    (One::load(b + row) - product).store(r + row);
    if (row_sizes != nullptr) row_sizes[row] = sum_of_magnitudes(values + first, end - first);
  }

  KOKKOS_FORCEINLINE_FUNCTION void compensated(Count row) const {
    CompensatedSum real{.sum = real_part(b[row])};
    CompensatedSum imaginary{.sum = imaginary_part(b[row])};
    double terms = magnitude(b[row]);
    for (Count k = offsets[row]; k < offsets[row + 1]; ++k) {
      const Scalar a = -values[k];
      const Scalar factor = *own_or_ghost(columns[k]);
      terms += magnitude(a) * magnitude(factor);
      real.add(real_part(a), real_part(factor));
      if (!is_complex<Scalar>) continue;
      real.add(-imaginary_part(a), imaginary_part(factor));
      imaginary.add(real_part(a), imaginary_part(factor));
      imaginary.add(imaginary_part(a), real_part(factor));
    }
    r[row] = scalar_of<Scalar>(real.sum + real.errors, imaginary.sum + imaginary.errors);
    floor[row] = DBL_EPSILON * terms + DBL_TRUE_MIN;
  }
};

template <class Scalar>
Residual<Scalar> residual_of(const System<Scalar>& system, const Halo<Scalar>& halo,
                             const Array<Scalar>& b, const Array<Scalar>& x, Array<Scalar>& r) {
  return {.offsets = system.pattern().offsets.data(),
          .columns = system.pattern().columns.data(),
          .values = system.values().data(),
          .x = x.data(),
          .ghosts = halo.ghosts().data(),
          .b = b.data(),
          .r = r.data(),
          .rows = system.rows().count()};
}

constexpr Count least_parallel_entries = 8 * least_parallel_steps;

}  // namespace

template <class Scalar>
System<Scalar>::System(HostCsr<Scalar> rows)
    : rows_(std::move(rows)),
      pattern_{.offsets = rows_.offsets.mirror("row offsets", Memory::device),
               .columns = rows_.columns.mirror("columns", Memory::device),
               .halo = plan_halo(rows_.world, rows_.partition, rows_.ghosts)},
      values_(rows_.values.mirror("values", Memory::device)),
      halo_(rows_.world,
            {.neighbors = pattern_.halo.neighbors,
             .sent_rows = pattern_.halo.sent_rows.mirror("sent rows", Memory::device)}) {}

template <class Scalar>
Graph System<Scalar>::graph(const Array<Index>& coarse_rows) const {
  std::optional<Triple> box = recipe != nullptr ? recipe->grid : std::nullopt;
  if (box) {
    const Count plane = Count{(*box)[0]} * (*box)[1];
    (*box)[2] = static_cast<Index>(rows_.count() / plane);
    if (rows_.count() == 0 || rows_.first() % plane != 0 || rows_.count() % plane != 0) box.reset();
  }
  return {.matrix = pattern_, .coarse_rows = coarse_rows, .grid = box};
}

template <class Scalar>
Array<Index> System<Scalar>::coarse_rows() const {
  if (recipe == nullptr || !recipe->regridded || !recipe->grid) return {};
  return stencil_on(*recipe->grid).coarse_rows(rows_.first(), rows_.count());
}

template <class Scalar>
void System<Scalar>::replace_values(Array<Scalar> values) {
  values_ = values.mirror("values", Memory::device);
  rows_.values = std::move(values);
  row_sizes_ = {};
}

template <class Scalar>
Array<Scalar> System<Scalar>::filled(const std::string& label, double value) const {
  return strata::filled(label, rows_.count(), scalar_of<Scalar>(value));
}

template <class Scalar>
Array<Scalar> System<Scalar>::random(int seed) const {
  Array<Scalar> values("random", rows_.count());
  Scalar* const to = values.data();
  const Count first = rows_.first();
  for_each_index(
      "random", values.size(), KOKKOS_LAMBDA(Count i) {
        to[i] = scalar_of<Scalar>(hashed_fraction(seed, first + i) - 0.5,
                                  hashed_fraction(-seed, first + i) - 0.5);
      });
  return values;
}

template <class Scalar>
double System<Scalar>::residual(const Array<Scalar>& b, const Array<Scalar>& x, Array<Scalar>& r) {
  halo_.exchange(x);
  Residual<Scalar> of = residual_of(*this, halo_, b, x, r);
  if (row_sizes_.size() == 0) {
    row_sizes_ = {"row sizes", of.rows};
    of.row_sizes = row_sizes_.data();
  }
  // A CPU's work item takes a run of rows, for which a local copy keeps the pointers in registers.
  constexpr Count run = on_gpu ? 1 : 64;
  for_each_index(
      "true residual", divide_up<Count>(of.rows, run), values_.size() > least_parallel_entries,
      KOKKOS_LAMBDA(Count item) {
        const Residual<Scalar> local = of;
        const Count end = Kokkos::min(Count{local.rows}, (item + 1) * run);
        for (Count row = item * run; row < end; ++row) local.plain(row);
      });
  return norm(r);
}

template <class Scalar>
double System<Scalar>::compensated_residual(const Array<Scalar>& b, const Array<Scalar>& x,
                                            Array<Scalar>& r, Vector& floor) {
  halo_.exchange(x);
  Residual<Scalar> of = residual_of(*this, halo_, b, x, r);
  of.floor = floor.data();
  for_each_index(
      "compensated residual", of.rows, values_.size() > least_parallel_entries,
      KOKKOS_LAMBDA(Count row) { of.compensated(row); });
  return norm(r);
}

template <class Scalar>
double System<Scalar>::norm(const Array<Scalar>& x) const {
  return norm_from_square(world(),
                          world().sum(dot_indexed<Scalar>(x.size(), {x.data()}, {x.data()})), x);
}

template <class Scalar>
std::optional<Count> System<Scalar>::first_user_row(std::optional<Index> local_row) const {
  constexpr double none = std::numeric_limits<double>::infinity();
  double row = none;
  if (local_row) {
    row =
        static_cast<double>(user_rows.empty() ? rows_.first() + *local_row : user_rows[*local_row]);
  }
  row = world().min(row);
  return row == none ? std::nullopt : std::optional(static_cast<Count>(row) + 1);
}

template class System<double>;
template class System<Complex>;

}  // namespace strata
