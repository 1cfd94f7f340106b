#include "reference/preconditioners.hpp"

#include <algorithm>
#include <cmath>

namespace strata::reference {
namespace {

using Size = std::size_t;

Numbers gauss_seidel(const Dense& a, Sweeping sweeping, const Numbers& r, Numbers x) {
  const Numbers before = x;
  for (int half = 0; half < 2; ++half, std::ranges::reverse(sweeping.order)) {
    for (const Size i : sweeping.order) {
      Number sum = r[i];
      for (Size j = 0; j < x.size(); ++j) {
        if (j != i) sum -= a[i][j] * (sweeping.owners[j] == sweeping.owners[i] ? x : before)[j];
      }
      x[i] = sum / a[i][i];
    }
  }
  return x;
}

/// Solves by ILU(0) within each rank's rows. That is Gaussian elimination which skips every update
/// of an entry that is zero in A.
Numbers incomplete_lu(const Dense& a, const Sweeping& sweeping, Numbers x) {
  const std::vector<Size>& order = sweeping.order;
  const auto has = [&](Size i, Size j) {
    return a[i][j] != Number() && sweeping.owners[i] == sweeping.owners[j];
  };
  Dense lu = a;
  for (auto k = order.begin(); k != order.end(); ++k) {
    for (auto i = k + 1; i != order.end(); ++i) {
      if (!has(*i, *k)) continue;
      lu[*i][*k] /= lu[*k][*k];
      x[*i] -= lu[*i][*k] * x[*k];
      for (auto j = k + 1; j != order.end(); ++j) {
        if (has(*i, *j)) lu[*i][*j] -= lu[*i][*k] * lu[*k][*j];
      }
    }
  }
  for (auto i = order.rbegin(); i != order.rend(); ++i) {
    for (auto j = order.rbegin(); j != i; ++j) {
      if (has(*i, *j)) x[*i] -= lu[*i][*j] * x[*j];
    }
    x[*i] /= lu[*i][*i];
  }
  return x;
}

Numbers divide_by_row_sums(const Dense& a, const Sweeping& /*sweeping*/, Numbers r) {
  for (Size i = 0; i < r.size(); ++i) {
    double sum = 0;
    for (const Number& value : a[i]) sum += std::abs(value.real()) + std::abs(value.imag());
    r[i] /= sum;
  }
  return r;
}

Dense stencil(int side) {
  const int size = side * side * side;
  Dense a(size, Numbers(size));
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      const auto near = [&](int stride) {
        return std::abs(i / stride % side - j / stride % side) <= 1;
      };
      if (near(1) && near(side) && near(side * side)) a[i][j] = i == j ? 26 : -1;
    }
  }
  return a;
}

// NOLINTNEXTLINE(misc-no-recursion): four levels deep
Numbers v_cycle(const Dense& a, const Sweeping& sweeping, const Numbers& r, int levels) {
  Numbers x = gauss_seidel(a, sweeping, r, Numbers(r.size()));
  if (levels == 1) return x;
  const auto side = static_cast<Size>(std::lround(std::cbrt(r.size())));
  std::vector<Size> even_points;
  Sweeping coarse;
  Numbers coarse_r;
  for (Size i = 0; i < r.size(); ++i) {
    if (i % side % 2 != 0 || i / side % side % 2 != 0 || i / side / side % 2 != 0) continue;
    coarse.order.push_back(even_points.size());
    coarse.owners.push_back(sweeping.owners[i]);
    even_points.push_back(i);
    coarse_r.push_back(r[i]);
    for (Size j = 0; j < r.size(); ++j) coarse_r.back() -= a[i][j] * x[j];
  }
  const Numbers correction =
      v_cycle(stencil(static_cast<int>(side + 1) / 2), coarse, coarse_r, levels - 1);
  for (Size k = 0; k < even_points.size(); ++k) x[even_points[k]] += correction[k];
  return gauss_seidel(a, sweeping, r, x);
}

}  // namespace

const std::vector<PreconditionerTrial>& preconditioner_trials() {
  static const std::vector<PreconditionerTrial> all{
      {"none", "", [](const Dense&, const Sweeping&, const Numbers& r) { return r; }},
      {"diagonal", "",
       [](const Dense& a, const Sweeping&, const Numbers& r) { return diagonal_inverse(a)(r); }},
      {"row-sums", "", divide_by_row_sums},
      {"sgs", "",
       [](const Dense& a, const Sweeping& sweeping, const Numbers& r) {
         return gauss_seidel(a, sweeping, r, Numbers(r.size()));
       }},
      {"ilu", "", incomplete_lu},
      {"multigrid", "",
       [](const Dense& a, const Sweeping& sweeping, const Numbers& r) {
         return v_cycle(a, sweeping, r, 4);
       },
       "constant", "hyperplane"},
      {"sap", "partitions=2",
       [](const Dense& a, const Sweeping&, const Numbers& r) { return solve_directly(a, r); }},
  };
  return all;
}

}  // namespace strata::reference
