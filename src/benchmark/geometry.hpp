#pragma once

#include <array>

#include "strata/core/types.hpp"

namespace strata {

/// Each level halves every side, and the coarsest keeps at least two points.
inline constexpr Index side_multiple = 8;
inline constexpr Index smallest_side = 16;

using GlobalTriple = std::array<Count, 3>;

/// How the global grid is divided among the ranks, on one level.
struct Geometry {
  Triple process_grid{1, 1, 1};
  /// Every rank has this box, except that those in the first `lower_layers` layers along z have a
  /// depth of `lower_depth`.
  Triple box{};
  Index lower_layers = 0;
  Index lower_depth = 0;

  [[nodiscard]] Index depth_of_layer(Index layer) const {
    return layer < lower_layers ? lower_depth : box[2];
  }

  [[nodiscard]] Triple place_of(int rank) const {
    return {rank % process_grid[0], rank / process_grid[0] % process_grid[1],
            rank / process_grid[0] / process_grid[1]};
  }
  [[nodiscard]] int rank_at(const Triple& place) const {
    return place[0] + process_grid[0] * (place[1] + process_grid[1] * place[2]);
  }

  [[nodiscard]] Triple box_of(int rank) const {
    return {box[0], box[1], depth_of_layer(place_of(rank)[2])};
  }
  [[nodiscard]] Triple largest_box() const { return box_of(0)[2] > box[2] ? box_of(0) : box; }
  [[nodiscard]] GlobalTriple origin_of(int rank) const { return corner(place_of(rank)); }
  [[nodiscard]] GlobalTriple global_sides() const { return corner(process_grid); }

  /// Returns the rank whose box has this global row.
  [[nodiscard]] int owner_of(Count row) const {
    const GlobalTriple sides = global_sides();
    const Count line = row / sides[0];
    const Count z = line / sides[1];
    const Count lower_planes = Count{lower_layers} * lower_depth;
    const Count layer =
        z < lower_planes ? z / lower_depth : lower_layers + (z - lower_planes) / box[2];
    return rank_at({static_cast<Index>(row % sides[0] / box[0]),
                    static_cast<Index>(line % sides[1] / box[1]), static_cast<Index>(layer)});
  }

  [[nodiscard]] Count equations() const {
    const GlobalTriple sides = global_sides();
    return sides[0] * sides[1] * sides[2];
  }

  [[nodiscard]] Geometry coarsened() const {
    return {.process_grid = process_grid,
            .box = {box[0] / 2, box[1] / 2, box[2] / 2},
            .lower_layers = lower_layers,
            .lower_depth = lower_depth / 2};
  }

 private:
  [[nodiscard]] GlobalTriple corner(const Triple& place) const {
    const Count lower = place[2] < lower_layers ? place[2] : lower_layers;
    return {Count{place[0]} * box[0], Count{place[1]} * box[1],
            lower * lower_depth + (place[2] - lower) * box[2]};
  }
};

}  // namespace strata
