#include "strata/solvers/multigrid.hpp"

#include <fmt/format.h>

#include "strata/core/primitives.hpp"

namespace strata {
namespace {

/// Injection takes each coarse row's value from the fine row at the same point.
void restrict_by_injection(const SweptMatrix<double>& fine, const Vector& residual,
                           const Layout& coarse, Vector& b) {
  const Array<Index>& points = fine.coarse_positions();
  fine.space().counters().memory_bytes += copy_indexed<double>(
      points.size(), {b.data(), coarse.position.data()}, {residual.data(), points.data()});
}

void prolong_by_injection(const Layout& coarse, const Vector& correction,
                          const SweptMatrix<double>& fine, Vector& x) {
  const Array<Index>& points = fine.coarse_positions();
  fine.space().counters().memory_bytes += add_indexed<double>(
      points.size(), {x.data(), points.data()}, 1, {correction.data(), coarse.position.data()});
}

}  // namespace

Multigrid::Multigrid(const Communicator& world, const Modules& modules,
                     const Techniques& techniques, const LevelSource& source,
                     const Layouts& layouts, std::shared_ptr<SweptMatrix<double>> finest)
    : techniques_(techniques) {
  for (int depth = 0; depth < level_count; ++depth) {
    const Count bytes_before = allocated_bytes();
    std::shared_ptr<SweptMatrix<double>> packed = std::exchange(finest, {});
    const auto pack = [&](const Graph& graph, const Vector& values) {
      const device::Region region("optimisation");
      const MemoryShare share(world, values.size());
      world.fail_together([&] {
        packed = std::make_shared<SweptMatrix<double>>(
            world, layouts.at(depth) ? layouts.at(depth) : lay_out(graph, modules), graph, values,
            modules.format, techniques);
      });
    };
    if (!packed) source(depth, pack);
    const device::Region region("optimisation");
    world.fail_together([&] { add_level(std::move(packed)); });
    levels_.back().bytes = allocated_bytes() - bytes_before;
  }
}

void Multigrid::add_level(std::shared_ptr<SweptMatrix<double>> matrix) {
  const VectorSpace<double>& space = matrix->space();
  const bool finest = levels_.empty();
  const bool coarsest = levels_.size() + 1 == level_count;
  Smoother smoother(*matrix, techniques_);
  levels_.push_back({.matrix = std::move(matrix),
                     .smoother = std::move(smoother),
                     .residual = coarsest ? Vector() : space.zeros("residual"),
                     .b = finest ? Vector() : space.zeros("coarse b"),
                     .x = finest ? Vector() : space.zeros("coarse x"),
                     .name = fmt::format("level {}", levels_.size()),
                     .costs = {},
                     .bytes = 0});
}

Multigrid::Layouts Multigrid::layouts() const {
  Layouts layouts;
  std::ranges::transform(levels_, layouts.begin(),
                         [](const Level& level) { return level.matrix->space().shared_layout(); });
  return layouts;
}

std::optional<LocalSum> Multigrid::extend_product(const Vector& z, double beta, Vector& y,
                                                  const Vector& p) {
  if (!techniques_.kept_sums) return std::nullopt;
  return matrix().extend_product(levels_.front().smoother.upper_product(), z, beta, y, p);
}

std::vector<LevelCosts> Multigrid::take_costs() {
  std::vector<LevelCosts> costs;
  costs.reserve(levels_.size());
  for (Level& level : levels_) costs.push_back(std::exchange(level.costs, {}));
  return costs;
}

template <class Work>
void Multigrid::charge(Level& level, const LevelStep& step, const Work& work) {
  const device::Region level_region(level.name);
  const device::Region step_region(step.name);
  const Cost halo_before = level.matrix->halo_cost();
  Cost whole;
  {
    const Meter meter(whole, level.matrix->space().counters(), wait_after_each_step_);
    work();
  }
  const Cost halo = level.matrix->halo_cost() - halo_before;
  level.costs.halo += halo;
  level.costs.*step.cost += whole - halo;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as there are levels
std::optional<LocalSum> Multigrid::cycle(std::size_t depth, const Vector& b, Vector& x) {
  Level& fine = levels_[depth];
  charge(fine, smoother_step, [&] { fine.smoother.smooth_from_zero(b, x); });
  if (depth + 1 == levels_.size()) return std::nullopt;

  Level& coarse = levels_[depth + 1];
  const Layout& coarse_layout = coarse.matrix->space().layout();
  charge(fine, residual_step, [&] {
    if (techniques_.restricted_residual) {
      fine.matrix->coarse_residual(b, x, fine.residual);
    } else {
      fine.matrix->residual(b, x, fine.residual);
    }
  });
  charge(fine, transfer_step,
         [&] { restrict_by_injection(*fine.matrix, fine.residual, coarse_layout, coarse.b); });
  cycle(depth + 1, coarse.b, coarse.x);
  charge(fine, transfer_step,
         [&] { prolong_by_injection(coarse_layout, coarse.x, *fine.matrix, x); });
  std::optional<LocalSum> dot;
  charge(fine, smoother_step,
         [&] { dot = fine.smoother.smooth_after_correction(b, x, depth == 0); });
  return dot;
}

}  // namespace strata
