#include "benchmark/problem.hpp"

#include "benchmark/stencil.hpp"

namespace strata {

Problem::Problem(const Communicator& world, const Configuration& configuration,
                 const Inspector& inspect)
    : multigrid_(configuration.techniques) {
  Cost setup;
  const auto add_level = [&](const Geometry& geometry, int depth) {
    const Count bytes_before = allocated_bytes();
    std::optional<Triple> grid = geometry.box_of(world.rank());
    Csr rows;
    Array<Index> coarse_rows;
    metered(setup, [&] {
      rows = generate_stencil(geometry, world.rank());
      if (depth + 1 < level_count) coarse_rows = even_points(*grid);
      if (depth == 0) b_ = stencil_rhs(rows);
    });
    if (inspect) inspect(depth, rows, grid);

    auto packed = std::make_unique<Matrix<double>>(
        world, Graph{.matrix = rows, .coarse_rows = coarse_rows, .grid = grid}, rows.values,
        configuration.modules, configuration.techniques);
    const Count nonzeros = rows.values.size();
    rows = {};
    coarse_rows = {};
    multigrid_.add_level(std::move(packed), depth + 1 == level_count);
    if (depth == 0) {
      b_ = matrix().space().reordered(b_);
      x_ = matrix().space().zeros("x");
      cg_ = std::make_unique<ConjugateGradient<double>>(matrix(), configuration.techniques);
    }
    sizes_.push_back({.equations = geometry.equations(),
                      .nonzeros = nonzeros,
                      .bytes = static_cast<double>(allocated_bytes() - bytes_before)});
  };

  Cost both;
  world.barrier();
  world.fail_together([&] {
    const Meter meter(both);
    Geometry geometry = configuration.geometry;
    for (int depth = 0; depth < level_count; ++depth) {
      add_level(geometry, depth);
      geometry = geometry.coarsened();
    }
  });
  setup_seconds_ = world.max(setup.seconds);
  optimization_seconds_ = world.max(both.seconds - setup.seconds);
  for (LevelSize& size : sizes_) {
    size.nonzeros = world.total(size.nonzeros);
    size.bytes = world.sum(size.bytes);
  }
}

std::vector<double> Problem::solve(const Vector& b, Preconditioner<double>* preconditioner,
                                   const StoppingRule& rule) {
  matrix().space().set_zero(x_);
  return cg_->solve(b, x_, preconditioner, rule);
}

}  // namespace strata
