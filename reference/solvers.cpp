#include "reference/solvers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace strata::reference {
namespace {

using Size = std::size_t;

Numbers operator+(Numbers x, const Numbers& y) {
  for (Size i = 0; i < x.size(); ++i) x[i] += y[i];
  return x;
}
Numbers operator*(Number factor, Numbers x) {
  for (Number& value : x) value *= factor;
  return x;
}
Numbers operator-(const Numbers& x, const Numbers& y) { return x + Number(-1) * y; }

Numbers operator*(const Dense& a, const Numbers& x) {
  Numbers y(a.size());
  for (Size i = 0; i < a.size(); ++i) {
    for (Size j = 0; j < x.size(); ++j) y[i] += a[i][j] * x[j];
  }
  return y;
}

Number dot(const Numbers& x, const Numbers& y) {
  Number sum = 0;
  for (Size i = 0; i < x.size(); ++i) sum += std::conj(x[i]) * y[i];
  return sum;
}

Dense adjoint(const Dense& a) {
  Dense result = a;
  for (Size i = 0; i < a.size(); ++i) {
    for (Size j = 0; j < a.size(); ++j) result[i][j] = std::conj(a[j][i]);
  }
  return result;
}

/// Returns the weights that bring a combination of these vectors nearest to the target.
Numbers nearest_weights(const std::vector<Numbers>& vectors, const Numbers& target) {
  Dense gram;
  Numbers right;
  for (const Numbers& one : vectors) {
    gram.emplace_back();
    for (const Numbers& other : vectors) gram.back().push_back(dot(one, other));
    right.push_back(dot(one, target));
  }
  return solve_directly(gram, right);
}

Numbers part(const Numbers& x, Size first, Size count) {
  Numbers some(count);
  for (Size i = 0; i < count; ++i) some[i] = x[first + i];
  return some;
}

Dense part(const Dense& a, Size first_row, Size first_column, Size size) {
  Dense some;
  for (Size i = 0; i < size; ++i) some.push_back(part(a[first_row + i], first_column, size));
  return some;
}

/// Solves with each diagonal block alone.
Numbers solve_blocks(const Dense& a, const std::vector<Size>& starts, const Numbers& f) {
  Numbers g;
  for (Size p = 0; p + 1 < starts.size(); ++p) {
    const Size size = starts[p + 1] - starts[p];
    for (const Number& value :
         solve_directly(part(a, starts[p], starts[p], size), part(f, starts[p], size))) {
      g.push_back(value);
    }
  }
  return g;
}

/// Returns [I V; W I] for the k rows on each side of a cut, where V and W are the spikes' tips.
Dense reduced_system(const Dense& a, const std::vector<Size>& starts, Size cut, Size k) {
  Dense system(2 * k, Numbers(2 * k));
  for (Size c = 0; c < 2 * k; ++c) {
    // The spike's right-hand side is the column's entries on the other side of the cut.
    const Size across = c < k ? k : 0;
    Numbers column(a.size());
    for (Size r = across; r < across + k; ++r) column[cut - k + r] = a[cut - k + r][cut - k + c];
    const Numbers spike = solve_blocks(a, starts, column);
    for (Size r = across; r < across + k; ++r) system[r][c] = spike[cut - k + r];
    system[c][c] = 1;
  }
  return system;
}

}  // namespace

Numbers solve_directly(Dense a, Numbers b) {
  const Size n = b.size();
  for (Size k = 0; k < n; ++k) {
    Size pivot = k;
    for (Size i = k; i < n; ++i) pivot = std::norm(a[i][k]) > std::norm(a[pivot][k]) ? i : pivot;
    std::swap(a[k], a[pivot]);
    std::swap(b[k], b[pivot]);
    for (Size i = k + 1; i < n; ++i) {
      if (a[i][k] == Number(0)) continue;
      const Number factor = a[i][k] / a[k][k];
      for (Size j = k; j < n; ++j) a[i][j] -= factor * a[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (Size i = n; i-- > 0;) {
    for (Size j = i + 1; j < n; ++j) b[i] -= a[i][j] * b[j];
    b[i] /= a[i][i];
  }
  return b;
}

Inverse diagonal_inverse(const Dense& a) {
  return [a](Numbers x) {
    for (Size i = 0; i < x.size(); ++i) x[i] /= a[i][i];
    return x;
  };
}

Numbers jor(const Dense& a, const Numbers& b, double omega, int iterations) {
  const Inverse inverse = diagonal_inverse(a);
  Numbers x(b.size());
  for (int k = 0; k < iterations; ++k) x = x + omega * inverse(b - a * x);
  return x;
}

Numbers cg(const Dense& a, const Numbers& b, int iterations) {
  const Inverse inverse = diagonal_inverse(a);
  Numbers x(b.size());
  Numbers r = b;
  Numbers p = inverse(r);
  for (int k = 0; k < iterations; ++k) {
    const Number rho = dot(r, inverse(r));
    const Number alpha = rho / dot(p, a * p);
    x = x + alpha * p;
    r = r - alpha * (a * p);
    p = inverse(r) + dot(r, inverse(r)) / rho * p;
  }
  return x;
}

Numbers bicg(const Dense& a, const Numbers& b, int iterations) {
  const Dense shadow_a = adjoint(a);
  const Inverse inverse = diagonal_inverse(a);
  const Inverse shadow_inverse = diagonal_inverse(shadow_a);
  Numbers x(b.size());
  Numbers r = b;
  Numbers shadow_r = b;
  for (Number& value : shadow_r) value = std::conj(value);
  Numbers p = inverse(r);
  Numbers shadow_p = shadow_inverse(shadow_r);
  for (int k = 0; k < iterations; ++k) {
    const Number rho = dot(shadow_r, inverse(r));
    const Number alpha = rho / dot(shadow_p, a * p);
    x = x + alpha * p;
    r = r - alpha * (a * p);
    shadow_r = shadow_r - std::conj(alpha) * (shadow_a * shadow_p);
    const Number beta = dot(shadow_r, inverse(r)) / rho;
    p = inverse(r) + beta * p;
    shadow_p = shadow_inverse(shadow_r) + std::conj(beta) * shadow_p;
  }
  return x;
}

Numbers gmres(const Dense& a, const Numbers& b, int restart, int iterations) {
  const Inverse inverse = diagonal_inverse(a);
  Numbers x(b.size());
  for (int done = 0; done < iterations; done += restart) {
    const Numbers r = inverse(b - a * x);
    std::vector<Numbers> basis;
    std::vector<Numbers> images;
    for (int j = 0; j < std::min(restart, iterations - done); ++j) {
      Numbers v = j == 0 ? r : images.back();
      for (const Numbers& earlier : basis) v = v - dot(earlier, v) * earlier;
      basis.push_back(1.0 / std::sqrt(dot(v, v)) * v);
      images.push_back(inverse(a * basis.back()));
    }
    const Numbers y = nearest_weights(images, r);
    for (Size j = 0; j < y.size(); ++j) x = x + y[j] * basis[j];
  }
  return x;
}

Inverse sap_inverse(const Dense& a, int partitions, bool coupled) {
  const Size n = a.size();
  const auto count = static_cast<Size>(partitions);
  std::vector<Size> starts{0};
  for (Size p = 0; p < count; ++p) {
    starts.push_back(starts.back() + n / count + (p < n % count ? 1 : 0));
  }
  Size k = 0;
  for (Size i = 0; i < n; ++i) {
    for (Size j = 0; j < n; ++j) {
      k = a[i][j] == Number(0) ? k : std::max(k, std::max(i, j) - std::min(i, j));
    }
  }
  std::vector<Dense> systems;
  for (Size p = 1; p < count && coupled; ++p) {
    systems.push_back(reduced_system(a, starts, starts[p], k));
  }

  return [=](Numbers f) {
    const Numbers g = solve_blocks(a, starts, f);
    for (Size p = 0; p < systems.size(); ++p) {
      const Size cut = starts[p + 1];
      const Numbers y = solve_directly(systems[p], part(g, cut - k, 2 * k));
      const Numbers from_below = part(a, cut - k, cut, k) * part(y, k, k);
      const Numbers from_above = part(a, cut, cut - k, k) * part(y, 0, k);
      for (Size r = 0; r < k; ++r) {
        f[cut - k + r] -= from_below[r];
        f[cut + r] -= from_above[r];
      }
    }
    return solve_blocks(a, starts, f);
  };
}

Numbers bicgstab(const Dense& a, const Numbers& b, const Inverse& inverse, int loops) {
  const Numbers zero(b.size());
  std::array<Numbers, 3> r{b, zero, zero};
  std::array<Numbers, 3> u{zero, zero, zero};
  Numbers y = zero;
  Number rho = 1;
  Number omega = 1;
  Number alpha = 0;
  for (int loop = 0; loop < loops; ++loop) {
    rho *= -omega;
    for (Size j = 0; j < 2; ++j) {
      const Number beta = alpha * dot(b, r.at(j)) / rho;
      rho = dot(b, r.at(j));
      for (Size i = 0; i <= j; ++i) u.at(i) = r.at(i) - beta * u.at(i);
      u.at(j + 1) = a * inverse(u.at(j));
      alpha = rho / dot(b, u.at(j + 1));
      for (Size i = 0; i <= j; ++i) r.at(i) = r.at(i) - alpha * u.at(i + 1);
      y = y + alpha * u[0];
      r.at(j + 1) = a * inverse(r.at(j));
    }
    const Numbers weights = nearest_weights({r[1], r[2]}, r[0]);
    omega = weights[1];
    y = y + weights[0] * r[0] + omega * r[1];
    r[0] = r[0] - weights[0] * r[1] - omega * r[2];
    u[0] = u[0] - weights[0] * u[1] - omega * u[2];
  }
  return inverse(y);
}

const std::vector<Trial>& trials() {
  const auto sap = [](int partitions, bool coupled) {
    return [=](const Dense& a, const Numbers& b, int loops) {
      return bicgstab(a, b, sap_inverse(a, partitions, coupled), loops);
    };
  };
  static const std::vector<Trial> all{
      {"jacobi", "omega=0.8", 5,
       [](const Dense& a, const Numbers& b, int steps) { return jor(a, b, 0.8, steps); }},
      {"cg", "", 5, cg, true},
      {"bicg", "", 5, bicg},
      {"bicg", "adjoint=stored,fused=no", 5, bicg},
      {"gmres", "restart=4", 7,
       [](const Dense& a, const Numbers& b, int steps) { return gmres(a, b, 4, steps); }},
      {"bicgstab", "", 2,
       [](const Dense& a, const Numbers& b, int loops) {
         return bicgstab(a, b, diagonal_inverse(a), loops);
       }},
      {"sap", "partitions=7,coupling=decoupled,outer=bicgstab", 1, sap(7, false)},
      {"sap", "partitions=19,coupling=coupled,outer=bicgstab", 1, sap(19, true)},
  };
  return all;
}

}  // namespace strata::reference
