#include "benchmark/stencil.hpp"

#include "core/backend.hpp"
#include "core/primitives.hpp"

namespace strata {
namespace {

constexpr double diagonal_value = 26;
constexpr double neighbor_value = -1;
constexpr int directions = 27;
constexpr int center = directions / 2;

struct Point {
  Index x;
  Index y;
  Index z;
};

/// Directions are numbered x fastest, each component from -1 to 1.
KOKKOS_FORCEINLINE_FUNCTION Point step_of(int direction) {
  return {.x = direction % 3 - 1, .y = direction / 3 % 3 - 1, .z = direction / 9 - 1};
}

KOKKOS_FORCEINLINE_FUNCTION Point point_at(Count number, const Point& sides) {
  const Index line = static_cast<Index>(number) / sides.x;
  return {.x = static_cast<Index>(number) % sides.x, .y = line % sides.y, .z = line / sides.y};
}

KOKKOS_FORCEINLINE_FUNCTION Index number_of(const Point& p, const Point& sides) {
  return p.x + sides.x * (p.y + sides.y * p.z);
}

/// A box and the 26 faces, edges and corners of ghosts around it, called regions.
struct Box {
  Point sides;
  /// The first column of each region, or `no_row` beyond the global grid.
  Kokkos::Array<Index, directions> first_column;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Point sides_of(const Point& region) const {
    return {.x = region.x == 0 ? sides.x : 1,
            .y = region.y == 0 ? sides.y : 1,
            .z = region.z == 0 ? sides.z : 1};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_interior(const Point& p) const {
    return p.x > 0 && p.y > 0 && p.z > 0 && p.x < sides.x - 1 && p.y < sides.y - 1 &&
           p.z < sides.z - 1;
  }

  /// The column of the point one step from `p`, or `no_row`.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index column(const Point& p, const Point& step) const {
    const Point q{.x = p.x + step.x, .y = p.y + step.y, .z = p.z + step.z};
    const Point region{.x = q.x < 0 || q.x == sides.x ? step.x : 0,
                       .y = q.y < 0 || q.y == sides.y ? step.y : 0,
                       .z = q.z < 0 || q.z == sides.z ? step.z : 0};
    const Index first = first_column[center + region.x + 3 * region.y + 9 * region.z];
    const Point within{
        .x = region.x == 0 ? q.x : 0, .y = region.y == 0 ? q.y : 0, .z = region.z == 0 ? q.z : 0};
    return first == no_row ? no_row : first + number_of(within, sides_of(region));
  }

  /// Calls `visit(column)` for each entry of a row.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_column(Count row, const Visit& visit) const {
    const Point p = point_at(row, sides);
    if (is_interior(p)) {
      for (Index z = -1; z <= 1; ++z) {
        for (Index y = -1; y <= 1; ++y) {
          const Index middle = static_cast<Index>(row) + sides.x * (y + sides.y * z);
          for (Index x = -1; x <= 1; ++x) visit(middle + x);
        }
      }
      return;
    }
    for (int direction = 0; direction < directions; ++direction) {
      const Index found = column(p, step_of(direction));
      if (found != no_row) visit(found);
    }
  }
};

/// Numbers the ghosts, and lists for each neighbour the own points that face it.
HaloPlan plan_halo(const Geometry& geometry, int rank, Box& box) {
  const Triple place = geometry.place_of(rank);
  const Index rows = box.sides.x * box.sides.y * box.sides.z;
  HaloPlan plan;
  Index columns = rows;
  for (int direction = 0; direction < directions; ++direction) {
    const Point step = step_of(direction);
    const Triple other{place[0] + step.x, place[1] + step.y, place[2] + step.z};
    bool exists = direction != center;
    for (int axis = 0; axis < 3; ++axis) {
      exists = exists && other.at(axis) >= 0 && other.at(axis) < geometry.process_grid.at(axis);
    }
    box.first_column[direction] = exists ? columns : no_row;
    if (!exists) continue;
    const Point face = box.sides_of(step);
    const Index size = face.x * face.y * face.z;
    plan.neighbors.push_back({.rank = geometry.rank_at(other), .sent = size, .received = size});
    columns += size;
  }

  plan.sent_rows = {"sent rows", columns - rows};
  for (int direction = 0; direction < directions; ++direction) {
    if (box.first_column[direction] == no_row) continue;
    const Point sides = box.sides;
    const Point step = step_of(direction);
    const Point face = box.sides_of(step);
    const Index corner = number_of({.x = step.x > 0 ? sides.x - 1 : 0,
                                    .y = step.y > 0 ? sides.y - 1 : 0,
                                    .z = step.z > 0 ? sides.z - 1 : 0},
                                   sides);
    Index* const sent = plan.sent_rows.data() + (box.first_column[direction] - rows);
    Kokkos::parallel_for(
        "list sent rows", range(0, Count{face.x} * face.y * face.z),
        KOKKOS_LAMBDA(Count i) { sent[i] = corner + number_of(point_at(i, face), sides); });
  }
  box.first_column[center] = 0;
  return plan;
}

}  // namespace

Csr generate_stencil(const Geometry& geometry, int rank) {
  const Triple sides = geometry.box_of(rank);
  const Count rows = volume(sides);
  Box box{.sides = {.x = sides[0], .y = sides[1], .z = sides[2]}, .first_column = {}};
  Csr matrix;
  matrix.halo = plan_halo(geometry, rank, box);

  matrix.offsets = {"row offsets", rows + 1};
  Count* const offsets = matrix.offsets.data();
  Kokkos::parallel_for(
      "count stencil entries", range(0, rows), KOKKOS_LAMBDA(Count row) {
        Count length = 0;
        box.for_each_column(row, [&](Index /*column*/) { ++length; });
        offsets[row] = length;
      });
  const Count entries = exclusive_scan(matrix.offsets);

  matrix.columns = {"columns", entries};
  matrix.values = {"values", entries};
  Index* const columns = matrix.columns.data();
  double* const values = matrix.values.data();
  Kokkos::parallel_for(
      "generate stencil", range(0, rows), KOKKOS_LAMBDA(Count row) {
        Count entry = offsets[row];
        box.for_each_column(row, [&](Index column) {
          columns[entry] = column;
          values[entry++] = column == row ? diagonal_value : neighbor_value;
        });
      });
  return matrix;
}

Vector stencil_rhs(const Csr& matrix) {
  Vector rhs("b", matrix.rows());
  double* const b = rhs.data();
  const Count* const offsets = matrix.offsets.data();
  Kokkos::parallel_for(
      "generate b", range(0, matrix.rows()), KOKKOS_LAMBDA(Count row) {
        const auto neighbors = static_cast<double>(offsets[row + 1] - offsets[row] - 1);
        b[row] = diagonal_value + neighbors * neighbor_value;
      });
  return rhs;
}

Array<Index> even_points(const Triple& box) {
  const Point fine{.x = box[0], .y = box[1], .z = box[2]};
  const Point coarse{.x = box[0] / 2, .y = box[1] / 2, .z = box[2] / 2};
  Array<Index> points("coarse rows", Count{coarse.x} * coarse.y * coarse.z);
  Index* const row = points.data();
  Kokkos::parallel_for(
      "list even points", range(0, points.size()),
      KOKKOS_LAMBDA(Count i) { row[i] = 2 * number_of(point_at(i, coarse), fine); });
  return points;
}

}  // namespace strata
