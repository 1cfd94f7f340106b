// The kernels see a general sparse matrix, so they must be right on ones unlike the stencil.
#include <algorithm>
#include <cmath>
#include <random>

#include "strata/core/primitives.hpp"
#include "testing/unit/host_matrix.hpp"

namespace strata {
namespace {

using Values = std::vector<double>;

void gauss_seidel(const RealRows& rows, std::vector<Index> order, const Values& b, Values& x) {
  for (int half = 0; half < 2; ++half, std::ranges::reverse(order)) {
    for (const Index i : order) {
      double sum = b[i];
      double diagonal = 0;
      for (const auto& [column, value] : rows[i]) {
        diagonal += column == i ? value : 0;
        sum -= column == i ? 0 : value * x[column];
      }
      x[i] = sum / diagonal;
    }
  }
}

void expect_right_kernels(const RealRows& rows, const Modules& modules) {
  const auto size = static_cast<Index>(rows.size());
  std::vector<Index> coarse;
  for (Index i = 0; i < size; i += 5) coarse.push_back(i);
  const Pattern pattern = pattern_of(rows);
  const Array<Index> coarse_rows("coarse", coarse);
  const Graph graph{.matrix = pattern, .coarse_rows = coarse_rows, .grid = {}};
  SweptMatrix<double> matrix(world(), lay_out(graph, modules), graph, values_of(rows),
                             modules.format, Techniques::allowed_by(Rules::standard));
  const VectorSpace<double>& space = matrix.space();
  std::vector<Index> order = space.layout().original.to_host();
  std::erase(order, no_row);
  const auto expect_near = [&](const Vector& tuned, const Values& plain, const char* kernel) {
    const Values values = space.original_on_host(tuned);
    EXPECT_TRUE(std::ranges::equal(values, plain, [](double a, double b) {
      return std::abs(a - b) < 1e-11;
    })) << kernel;
  };

  const Values plain_b = random_values(size, 1, -1, 1);
  const Vector b = space.reordered({"b", plain_b});
  Vector x = space.zeros("x");
  matrix.spmv(b, x);
  expect_near(x, product(rows, plain_b), "product");

  Smoother smoother(matrix, Techniques::allowed_by(Rules::standard));
  Values plain_x(size);
  gauss_seidel(rows, order, plain_b, plain_x);
  smoother.smooth_from_zero(b, x);
  expect_near(x, plain_x, "from zero");

  const Values correction = random_values(std::ssize(coarse), 2, -1, 1);
  for (std::size_t i = 0; i < coarse.size(); ++i) plain_x[coarse[i]] += correction[i];
  add_indexed<double>(std::ssize(coarse),
                      {.data = x.data(), .at = matrix.coarse_positions().data()}, 1,
                      {Vector("correction", correction).data()});
  gauss_seidel(rows, order, plain_b, plain_x);
  smoother.smooth_after_correction(b, x, false);
  expect_near(x, plain_x, "after a correction");

  gauss_seidel(rows, order, plain_b, plain_x);
  smoother.smooth(b, x);
  expect_near(x, plain_x, "from any guess");
}

TEST(GeneralMatrix, EveryModuleIsRightOnRandomOnes) {
  const std::vector<Shape> shapes{
      {.size = 1, .band = 0, .longest = 0},          {.size = 31, .band = 31, .longest = 99},
      {.size = 33, .band = 2, .longest = 0},         {.size = 9000, .band = 20, .longest = 40},
      {.size = 1500, .band = 1500, .longest = 1200}, {.size = 50000, .band = 50000, .longest = 30}};
  for (int seed = 0; const Shape& shape : shapes) {
    const RealRows rows = random_rows(shape, ++seed);
    for (const Modules& modules : all_module_pairs()) {
      SCOPED_TRACE(fmt::format("{} on {} rows", name_of(modules), shape.size));
      expect_right_kernels(rows, modules);
    }
  }
}

TEST(GeneralMatrix, EveryModuleMultipliesInAllFourScalarsAndBothLayouts) {
  const RealRows real_rows = random_rows({.size = 700, .band = 400, .longest = 200}, 9);
  HostRows<std::complex<double>> rows;
  for (const auto& real : real_rows) {
    auto& row = rows.emplace_back();
    // Every seventh row is empty, diagonal and all.
    if (rows.size() % 7 == 0) continue;
    for (const auto& [column, value] : real) {
      row.emplace_back(column, std::polar(std::abs(value), 1.0 + column));
    }
  }
  for (const Modules& modules : all_module_pairs()) {
    for (const bool swept : {true, false}) {
      expect_right_product(real_rows, modules, swept);
      expect_right_product<true>(real_rows, modules, swept);
      expect_right_product(rows, modules, swept);
      expect_right_product<true>(rows, modules, swept);
    }
  }
}

TEST(GeneralMatrix, PaddingThatCannotFitIsRefusedBeforehand) {
  RealRows rows(2000000);
  for (Index i = 0; i < std::ssize(rows); ++i) rows[0].emplace_back(i, 1.0);
  const auto multiply = [&] {
    expect_right_product(
        rows, {.format = Formats::choose("ell"), .ordering = Orderings::choose("natural")});
  };
  EXPECT_THAT(multiply, testing::ThrowsMessage<std::runtime_error>(
                            testing::ContainsRegex("ell needs 4(7999|8000)\\.")));
}

TEST(GeneralMatrix, OffsetsOnTheEdgeOfEachWidth) {
  for (const Index offset : {143, 144, -112, -113, 32783, 32784, -32752, -32753}) {
    // Row 0 sets the base, and row 1 lies `offset` from it.
    constexpr Index middle = 32801;
    RealRows rows(std::size_t{2} * middle);
    for (Index i = 0; i < std::ssize(rows); ++i) rows[i] = {{i, 2.0}};
    rows[0].emplace_back(middle, 0.5);
    rows[1].emplace_back(middle + offset, 0.25);
    expect_right_product(
        rows, {.format = Formats::choose("sell"), .ordering = Orderings::choose("natural")});
  }
}

}  // namespace
}  // namespace strata
