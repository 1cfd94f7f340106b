#include "benchmark/proof.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "strata/core/backend.hpp"
#include "strata/core/hash.hpp"
#include "strata/core/primitives.hpp"

namespace strata {
namespace {

/// HPCG's matrix as its specification words it, with nothing stored.
class Specification {
 public:
  Specification(const Geometry& geometry, int rank) {
    for (int axis = 0; axis < 3; ++axis) {
      box_[axis] = geometry.box_of(rank).at(axis);
      origin_[axis] = geometry.origin_of(rank).at(axis);
      sides_[axis] = geometry.global_sides().at(axis);
    }
  }

  /// Returns a row's entry of a *probe*. That is a vector of ones, or of scrambled whole numbers so
  /// small that all sums are exact.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double probe(Index row, bool ones) const {
    return probe_at(point_of(row), ones);
  }

  /// Returns the row's product with a probe: 26 times its own entry, less those of its neighbours.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double product(Index row, bool ones) const {
    const Point own = point_of(row);
    double sum = 27 * probe_at(own, ones);
    for (Count z = before(own, 2); z <= after(own, 2); ++z) {
      for (Count y = before(own, 1); y <= after(own, 1); ++y) {
        for (Count x = before(own, 0); x <= after(own, 0); ++x) sum -= probe_at({x, y, z}, ones);
      }
    }
    return sum;
  }

  /// Returns true if this row lies at the same point as that row of the next coarser level.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool lies_on(Index row, const Specification& coarser,
                                                    Index coarse_row) const {
    const Point fine = point_of(row);
    const Point coarse = coarser.point_of(coarse_row);
    return fine[0] == 2 * coarse[0] && fine[1] == 2 * coarse[1] && fine[2] == 2 * coarse[2];
  }

 private:
  using Point = Kokkos::Array<Count, 3>;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Point point_of(Index row) const {
    const Index line = row / box_[0];
    return {origin_[0] + row % box_[0], origin_[1] + line % box_[1], origin_[2] + line / box_[1]};
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION static Count before(const Point& p, int axis) {
    return Kokkos::max(p[axis] - 1, Count{0});
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Count after(const Point& p, int axis) const {
    return Kokkos::min(p[axis] + 1, sides_[axis] - 1);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double probe_at(const Point& p, bool ones) const {
    if (ones) return 1;
    return 1 +
           static_cast<int>(hashed_bits(p[0] + sides_[0] * (p[1] + sides_[1] * p[2]), 0) >> 48U);
  }

  Kokkos::Array<Index, 3> box_{};
  Point origin_{};
  Point sides_{};
};

/// Counts, over all ranks, the i below `count` for which `is_right(i)` is false.
template <class Test>
Count count_wrong(const Communicator& world, Count count, const Test& is_right) {
  Count wrong = 0;
  Kokkos::parallel_reduce(
      "count wrong rows", range(0, count),
      KOKKOS_LAMBDA(Count i, Count & sum) { sum += is_right(static_cast<Index>(i)) ? 0 : 1; },
      wrong);
  return world.total(wrong);
}

Vector make_probe(const VectorSpace<double>& space, const Specification& level, bool ones) {
  Vector probe = space.zeros("probe");
  double* const to = probe.data();
  const Index* const position = space.layout().position.data();
  Kokkos::parallel_for(
      "make probe", range(0, space.layout().position.size()),
      KOKKOS_LAMBDA(Count row) { to[position[row]] = level.probe(static_cast<Index>(row), ones); });
  return probe;
}

/// Counts the rows that differ from the specification. A wrong value, column or ghost changes its
/// row's product with the scrambled probe.
Count wrong_rows(SweptMatrix<double>& matrix, const Specification& level) {
  const VectorSpace<double>& space = matrix.space();
  Vector image = space.zeros("image of probe");
  matrix.spmv(make_probe(space, level, false), image);
  const double* const product = image.data();
  const double* const inverse = matrix.inverse_diagonal().data();
  const Index* const position = space.layout().position.data();
  return count_wrong(
      space.communicator(), space.layout().position.size(), KOKKOS_LAMBDA(Index row) {
        return product[position[row]] == level.product(row, false) &&
               inverse[position[row]] == 1.0 / 26;
      });
}

Count wrong_coarse_points(const SweptMatrix<double>& matrix, const Specification& level,
                          const Specification& coarser) {
  const Index* const position = matrix.coarse_positions().data();
  const Index* const original = matrix.space().layout().original.data();
  return count_wrong(
      matrix.space().communicator(), matrix.coarse_positions().size(),
      KOKKOS_LAMBDA(Index i) { return level.lies_on(original[position[i]], coarser, i); });
}

Count wrong_right_hand_sides(const VectorSpace<double>& space, const Vector& rhs,
                             const Specification& level) {
  const double* const b = rhs.data();
  const Index* const position = space.layout().position.data();
  return count_wrong(
      space.communicator(), space.layout().position.size(),
      KOKKOS_LAMBDA(Index row) { return b[position[row]] == level.product(row, true); });
}

void require_none(Proof& proof, Count wrong, const std::string& what) {
  if (wrong > 0) proof.faults.push_back(fmt::format("{} {} are not HPCG's.", wrong, what));
}

void prove_level(Proof& proof, Problem& problem, const Geometry& geometry, int depth) {
  SweptMatrix<double>& matrix = problem.multigrid().matrix(depth);
  const Communicator& world = matrix.space().communicator();
  const Specification level(geometry, world.rank());
  require_none(proof, wrong_rows(matrix, level), fmt::format("rows of level {}", depth));
  require_none(proof, wrong_coarse_points(matrix, level, {geometry.coarsened(), world.rank()}),
               fmt::format("coarse points of level {}", depth));

  const auto [nx, ny, nz] = geometry.global_sides();
  const std::array<Count, 3> expected{nx * ny * nz, (3 * nx - 2) * (3 * ny - 2) * (3 * nz - 2),
                                      depth + 1 < level_count ? nx * ny * nz / 8 : 0};
  const std::array<Count, 3> found{world.total(matrix.space().layout().position.size()),
                                   problem.sizes().at(depth).nonzeros,
                                   world.total(matrix.coarse_positions().size())};
  if (found == expected) return;
  proof.faults.push_back(fmt::format(
      "Level {} has {} rows, {} nonzeros and {} coarse points, where HPCG's has {}, {} and {}.",
      depth, found[0], found[1], found[2], expected[0], expected[1], expected[2]));
}

void prove_right_hand_side(Proof& proof, Problem& problem) {
  const VectorSpace<double>& space = problem.matrix().space();
  const Specification level(problem.geometry(), space.communicator().rank());
  require_none(proof, wrong_right_hand_sides(space, problem.b(), level), "entries of b");

  const Vector ones = make_probe(space, level, true);
  Vector difference = space.zeros("A·1 - b");
  for (int call = 0; call < 2; ++call) {
    problem.matrix().spmv(ones, difference);
    space.waxpby(difference, 1, difference, -1, problem.b());
    proof.spmv_residuals.push_back(
        space.communicator().max(largest_distance(difference.size(), {difference.data()}, 0)));
  }
  if (const double worst = std::ranges::max(proof.spmv_residuals); worst != 0) {
    proof.faults.push_back(fmt::format("A·1 differs from b by up to {:g}.", worst));
  }
}

}  // namespace

Proof prove_problem(Problem& problem) {
  Proof proof;
  Geometry geometry = problem.geometry();
  for (int depth = 0; depth < level_count; ++depth, geometry = geometry.coarsened()) {
    prove_level(proof, problem, geometry, depth);
  }
  prove_right_hand_side(proof, problem);
  constexpr int few = 2;
  problem.solve({.max_iterations = few});
  return prove_solution(std::move(proof), problem, few);
}

Proof prove_solution(Proof proof, Problem& problem, int iterations) {
  const VectorSpace<double>& space = problem.matrix().space();
  const auto norm = [&](const Vector& v) { return std::sqrt(space.dot(v, v)); };
  Vector residual = space.zeros("true residual");
  problem.matrix().residual(problem.b(), problem.x(), residual);
  const double b_norm = norm(problem.b());
  proof.true_residual = norm(residual) / b_norm;

  // The true residual and CG's own may drift apart by a rounding of A x or b in each iteration, and
  // again when the true one is formed.
  constexpr double matrix_norm = 52;
  const double allowed = (iterations + 8) * std::numeric_limits<double>::epsilon() *
                         (matrix_norm * norm(problem.x()) / b_norm + 1);
  space.waxpby(residual, 1, residual, -1, problem.cg().residual());
  const double gap = norm(residual) / b_norm;
  if (std::isnan(gap) || gap > allowed) {
    proof.faults.push_back(
        fmt::format("After {} iterations the true residual is {:.3g} of ‖b‖ away from CG's own, "
                    "where rounding explains {:.3g}.",
                    iterations, gap, allowed));
  }
  return proof;
}

}  // namespace strata
