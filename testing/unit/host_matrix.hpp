// Plain matrices on the host, to compare the formats with.
#pragma once

#include <algorithm>
#include <complex>
#include <map>
#include <random>
#include <vector>

#include "testing/unit/support.hpp"

namespace strata {

template <class Value>
using HostRows = std::vector<std::vector<std::pair<Index, Value>>>;

using RealRows = HostRows<double>;

struct Shape {
  Index size;
  /// How far from the diagonal entries fall, which decides the width that indices need.
  Index band;
  /// Of the middle row. The others have up to eight entries off the diagonal, or none.
  Index longest;
};

/// Unsymmetric, with unsorted rows and a dominant diagonal.
inline RealRows random_rows(const Shape& shape, int seed) {
  std::mt19937 random(seed);
  RealRows rows(shape.size);
  for (Index i = 0; i < shape.size; ++i) {
    const Index length = i == shape.size / 2 ? shape.longest : static_cast<Index>(random() % 9);
    std::uniform_int_distribution<Index> column(std::max(0, i - shape.band),
                                                std::min(shape.size - 1, i + shape.band));
    std::map<Index, double> entries;
    for (Index k = 0; k < length; ++k) {
      entries[column(random)] = std::uniform_real_distribution(-1.0, 1.0)(random);
    }
    entries[i] = length + 1;
    rows[i].assign(entries.begin(), entries.end());
    std::ranges::shuffle(rows[i], random);
  }
  return rows;
}

template <class Value>
Pattern pattern_of(const HostRows<Value>& rows) {
  std::vector<Count> offsets{0};
  std::vector<Index> columns;
  for (const auto& row : rows) {
    for (const auto& entry : row) columns.push_back(entry.first);
    offsets.push_back(std::ssize(columns));
  }
  return {.offsets = {"offsets", offsets}, .columns = {"columns", columns}, .halo = {}};
}

inline double stored(double value) { return value; }
inline Complex stored(std::complex<double> value) { return {value.real(), value.imag()}; }

template <class Value>
auto values_of(const HostRows<Value>& rows) {
  std::vector<decltype(stored(Value()))> values;
  for (const auto& row : rows) {
    for (const auto& entry : row) values.push_back(stored(entry.second));
  }
  return Array<decltype(stored(Value()))>("values", values);
}

template <class Value>
std::vector<Value> product(const HostRows<Value>& rows, const std::vector<Value>& x) {
  std::vector<Value> y(x.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const auto& [column, value] : rows[i]) y[i] += value * x[column];
  }
  return y;
}

inline double loaded(double value) { return value; }
inline std::complex<double> loaded(Complex value) { return {value.real, value.imaginary}; }

template <class Value>
auto on_device(const std::vector<Value>& x) {
  std::vector<decltype(stored(Value()))> values;
  values.reserve(x.size());
  for (const Value& value : x) values.push_back(stored(value));
  return Array<decltype(stored(Value()))>("values", values);
}

/// With `swept`, the matrix is split as for a smoother, and otherwise whole as for a solver.
template <class Scalar, class Value>
std::vector<Value> packed_product(const HostRows<Value>& rows, const std::vector<Value>& x,
                                  const Modules& modules, const Techniques& techniques,
                                  bool swept) {
  const Pattern pattern = pattern_of(rows);
  const Array<Index> no_rows;
  const Graph graph{.matrix = pattern, .coarse_rows = no_rows, .grid = {}};
  Matrix<Scalar> matrix(world(), swept ? lay_out(graph, modules) : lay_out(pattern, modules.format),
                        graph, values_of(rows), modules.format, techniques);
  auto y = matrix.space().zeros("y");
  matrix.spmv(matrix.space().reordered(on_device(x)), y);
  std::vector<Value> result;
  for (const auto& value : matrix.space().original_on_host(y)) result.push_back(loaded(value));
  return result;
}

/// Row by row, to within rounding of that row's own terms.
template <bool Single = false, class Value>
void expect_right_product(const HostRows<Value>& rows, const Modules& modules, bool swept = true) {
  using Wide = decltype(stored(Value()));
  using Scalar = std::conditional_t<Single, SingleOf<Wide>, Wide>;
  const std::vector<double> random = random_values(2 * std::ssize(rows), 5, -1, 1);
  std::vector<Value> x(rows.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = random[2 * i];
    if constexpr (!std::is_same_v<Value, double>) x[i].imag(random[2 * i + 1]);
  }
  const std::vector<Value> expected = product(rows, x);
  for (const Techniques& techniques :
       {Techniques::allowed_by(Rules::standard), Techniques::for_solves()}) {
    const std::vector<Value> found = packed_product<Scalar>(rows, x, modules, techniques, swept);
    int wrong_rows = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      double scale = 0;
      for (const auto& entry : rows[i]) scale += std::abs(entry.second);
      wrong_rows += std::abs(found[i] - expected[i]) <= (Single ? 1e-6 : 1e-14) * scale ? 0 : 1;
    }
    EXPECT_EQ(wrong_rows, 0) << name_of(modules) << " and " << techniques.listed();
  }
}

}  // namespace strata
