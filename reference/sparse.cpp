#include "reference/sparse.hpp"

#include <algorithm>
#include <numeric>

namespace strata::reference {

BoundedSum row_product(const std::map<std::int64_t, Number>& row,
                       const std::function<Number(std::int64_t)>& x) {
  BoundedSum sum;
  for (const auto& [column, value] : row) {
    sum.value += value * x(column);
    sum.scale += std::abs(value * x(column));
  }
  return sum;
}

std::vector<BoundedSum> undo_gauss_seidel(const SparseRows& a, const std::vector<int>& position,
                                          const Numbers& z) {
  std::vector<BoundedSum> middle(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    const BoundedSum upper =
        row_product(a[i], [&](std::int64_t j) { return position[j] >= position[i] ? z[j] : 0; });
    const Number diagonal = a[i].at(static_cast<std::int64_t>(i));
    middle[i] = {.value = upper.value / diagonal, .scale = upper.scale / std::abs(diagonal)};
  }
  std::vector<BoundedSum> result(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (const auto& [j, value] : a[i]) {
      if (position[j] > position[i]) continue;
      result[i].value += value * middle[j].value;
      result[i].scale += std::abs(value) * middle[j].scale;
    }
  }
  return result;
}

bool sweep_may_overflow(const SparseRows& a, const std::vector<int>& position) {
  std::vector<std::int64_t> order(a.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int64_t row) { return position[row]; });
  std::vector<double> bound(a.size());
  for (int half = 0; half < 2; ++half, std::ranges::reverse(order)) {
    for (const std::int64_t i : order) {
      const double sum =
          1 + row_product(a[i], [&](std::int64_t j) { return j != i ? bound[j] : 0; }).scale;
      bound[i] = sum / std::abs(a[i].at(i));
      if (std::max(sum, bound[i]) > 1e280) return true;
    }
  }
  return false;
}

}  // namespace strata::reference
