#include "reference/problem.hpp"

#include <sys/mman.h>

namespace strata::reference {
namespace {

constexpr int level_count = 4;
constexpr int outside = -1;

/// Visits the points from `low` to `high`, both included, x fastest.
template <class Visit>
void for_points(const Point& low, const Point& high, const Visit& visit) {
  for (int z = low[2]; z <= high[2]; ++z) {
    for (int y = low[1]; y <= high[1]; ++y) {
      for (int x = low[0]; x <= high[0]; ++x) visit(Point{x, y, z});
    }
  }
}

/// The local number of each point of a box and of the shell around it.
class Numbering {
 public:
  explicit Numbering(const Point& sides)
      : sides_(sides), numbers_(slot({sides[0], sides[1], sides[2]}) + 1, outside) {}

  int& operator[](const Point& p) { return numbers_[slot(p)]; }

 private:
  [[nodiscard]] std::int64_t slot(const Point& p) const {
    return p[0] + 1 + (sides_[0] + 2) * (p[1] + 1 + std::int64_t{sides_[1] + 2} * (p[2] + 1));
  }

  Point sides_;
  std::vector<int> numbers_;
};

Point place_of(const Domain& domain) {
  const auto [px, py, pz] = domain.process_grid;
  return {domain.rank % px, domain.rank / px % py, domain.rank / px / py};
}

/// Numbers the ghosts that lie in one of the 26 directions, if a rank is there.
void add_neighbor(Level& level, Numbering& number, const Domain& domain, const Point& direction) {
  Point place = place_of(domain);
  Point low{};
  Point high{};
  for (int axis = 0; axis < 3; ++axis) {
    place[axis] += direction[axis];
    if (place[axis] < 0 || place[axis] >= domain.process_grid[axis]) return;
    low[axis] = direction[axis] > 0 ? level.sides[axis] - 1 : 0;
    high[axis] = direction[axis] < 0 ? 0 : level.sides[axis] - 1;
  }
  Neighbor& neighbor = level.neighbors.emplace_back();
  neighbor.rank =
      place[0] + domain.process_grid[0] * (place[1] + domain.process_grid[1] * place[2]);
  for_points(low, high, [&](const Point& p) {
    neighbor.sent_rows.push_back(number[p]);
    neighbor.ghost_columns.push_back(level.size_with_ghosts);
    number[{p[0] + direction[0], p[1] + direction[1], p[2] + direction[2]}] =
        level.size_with_ghosts++;
  });
}

/// Asks for huge pages, without which a sweep spends much of its time on translating addresses.
void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes, MADV_HUGEPAGE);
  }
#endif
}

Level generate_level(const Domain& domain, const Coefficient& coefficient) {
  const Point place = place_of(domain);
  Level level;
  level.sides = {domain.nx, domain.ny, domain.nz};
  const Point last{level.sides[0] - 1, level.sides[1] - 1, level.sides[2] - 1};

  Numbering number(level.sides);
  for_points({0, 0, 0}, last, [&](const Point& p) {
    if (p[0] % 2 == 0 && p[1] % 2 == 0 && p[2] % 2 == 0) level.coarse_rows.push_back(level.size);
    number[p] = level.size++;
  });
  level.size_with_ghosts = level.size;
  for_points({-1, -1, -1}, {1, 1, 1}, [&](const Point& direction) {
    if (direction != Point{0, 0, 0}) add_neighbor(level, number, domain, direction);
  });

  const std::int64_t nx = domain.nx;
  const std::int64_t ny = domain.ny;
  const std::int64_t z0 = domain.first_plane;
  const auto global = [&](const Point& p) {
    const std::int64_t y = place[1] * ny + p[1] + domain.process_grid[1] * ny * (z0 + p[2]);
    return place[0] * nx + p[0] + domain.process_grid[0] * nx * y;
  };

  level.rows = std::make_unique_for_overwrite<Row[]>(level.size);  // NOLINT(*-avoid-c-arrays)
  prefer_huge_pages(level.rows.get(), level.size * sizeof(Row));
  level.diagonal.resize(level.size);
#pragma omp parallel for
  for (int z = 0; z <= last[2]; ++z) {
    for_points({0, 0, z}, {last[0], last[1], z}, [&](const Point& p) {
      Row& row = level.rows[number[p]];
      row.length = 0;
      for_points({p[0] - 1, p[1] - 1, z - 1}, {p[0] + 1, p[1] + 1, z + 1}, [&](const Point& q) {
        if (number[q] == outside) return;
        row.columns[row.length] = number[q];
        row.values[row.length++] = coefficient(global(p), global(q));
      });
      level.diagonal[number[p]] = coefficient(global(p), global(p));
    });
  }
  return level;
}

}  // namespace

double hpcg_coefficient(std::int64_t row, std::int64_t column) { return row == column ? 26 : -1; }

std::vector<Level> generate_levels(Domain domain, const Coefficient& coefficient) {
  std::vector<Level> levels;
  for (int depth = 0; depth < level_count; ++depth) {
    levels.push_back(generate_level(domain, coefficient));
    domain.nx /= 2;
    domain.ny /= 2;
    domain.nz /= 2;
    domain.first_plane /= 2;
  }
  return levels;
}

}  // namespace strata::reference
