#include "reference/algorithm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata::reference {
namespace {

void exchange_ghosts(const Network& network, const Level& a, Vector& x) {
  std::vector<Message> messages;
  for (const Neighbor& neighbor : a.neighbors) {
    Message& message = messages.emplace_back();
    message.rank = neighbor.rank;
    for (const int row : neighbor.sent_rows) message.sent.push_back(x[row]);
    message.received.resize(neighbor.ghost_columns.size());
  }
  network.swap(messages);
  for (std::size_t n = 0; n < messages.size(); ++n) {
    const std::vector<int>& ghosts = a.neighbors[n].ghost_columns;
    for (std::size_t g = 0; g < ghosts.size(); ++g) x[ghosts[g]] = messages[n].received[g];
  }
}

/// Asks memory for a row that is needed soon. A core cannot foresee enough of them by itself.
void prefetch(const Level& a, int i) {
  constexpr std::size_t cache_line = 64;
  const auto* const row = reinterpret_cast<const char*>(&a.rows[std::clamp(i, 0, a.size - 1)]);
  for (std::size_t at = 0; at < sizeof(Row); at += cache_line) __builtin_prefetch(row + at);
}
constexpr int rows_ahead = 8;

double row_product(const Row& row, const Vector& x) {
  double sum = 0;
  for (int k = 0; k < row.length; ++k) sum += row.values[k] * x[row.columns[k]];
  return sum;
}

void relax(const Level& a, int i, const Vector& r, Vector& x) {
  const Row& row = a.rows[i];
  double sum = r[i];
  for (int k = 0; k < row.length; ++k) {
    if (row.columns[k] != i) sum -= row.values[k] * x[row.columns[k]];
  }
  x[i] = sum / a.diagonal[i];
}

void relax_group(const Level& a, const std::vector<int>& rows, const Vector& r, Vector& x) {
#pragma omp parallel for if (rows.size() > 100)
  for (const int row : rows) relax(a, row, r, x);
}

/// Does the sweep in natural order, bit for bit, on many threads. The x-line (y, z) belongs to wave
/// y + 2z. Its neighbours all lie in other waves, and those that precede it in earlier ones. So the
/// lines of one wave can be swept at once.
void sweep_lines(const Level& a, bool forward, const Vector& r, Vector& x) {
  const int nx = a.sides[0];
  const int ny = a.sides[1];
  const int nz = a.sides[2];
  const auto in_sweep_order = [&](int i) { return forward ? i : a.size - 1 - i; };
#pragma omp parallel
  for (int wave = 0; wave < ny + 2 * nz - 2; ++wave) {
#pragma omp for
    for (int z = std::max(0, (wave - ny + 2) / 2); z <= std::min(nz - 1, wave / 2); ++z) {
      const int first = nx * (wave - 2 * z + ny * z);
      for (int i = first; i < first + nx; ++i) {
        prefetch(a, in_sweep_order(i + rows_ahead));
        relax(a, in_sweep_order(i), r, x);
      }
    }
  }
}

}  // namespace

double dot(const Network& network, const Level& a, const Vector& x, const Vector& y) {
  // Each plane gets a sum of its own, so that the result does not depend on the threads.
  const int plane = a.sides[0] * a.sides[1];
  Vector sums(a.sides[2]);
#pragma omp parallel for
  for (int z = 0; z < a.sides[2]; ++z) {
    const int first = z * plane;
    sums[z] =
        std::inner_product(x.begin() + first, x.begin() + first + plane, y.begin() + first, 0.0);
  }
  return network.sum(std::accumulate(sums.begin(), sums.end(), 0.0));
}

void waxpby(const Level& a, double alpha, const Vector& x, double beta, const Vector& y,
            Vector& w) {
#pragma omp parallel for
  for (int i = 0; i < a.size; ++i) w[i] = alpha * x[i] + beta * y[i];
}

void spmv(const Network& network, const Level& a, Vector& x, Vector& y) {
  exchange_ghosts(network, a, x);
#pragma omp parallel for
  for (int i = 0; i < a.size; ++i) {
    prefetch(a, i + rows_ahead);
    y[i] = row_product(a.rows[i], x);
  }
}

void symgs(const Network& network, const Level& a, const Vector& r, Vector& x) {
  exchange_ghosts(network, a, x);
  if (a.sweep_groups.empty()) {
    sweep_lines(a, true, r, x);
    sweep_lines(a, false, r, x);
  } else {
    for (const std::vector<int>& group : a.sweep_groups) relax_group(a, group, r, x);
    for (std::size_t g = a.sweep_groups.size(); g-- > 0;) relax_group(a, a.sweep_groups[g], r, x);
  }
}

Multigrid::Multigrid(Network network, std::vector<Level> levels)
    : network_(std::move(network)), levels_(std::move(levels)) {
  for (std::size_t depth = 0; depth + 1 < levels_.size(); ++depth) {
    const Level& coarse = levels_[depth + 1];
    work_.push_back({.coarse_r = coarse.zeros(), .coarse_x = coarse.zeros()});
  }
}

// NOLINTNEXTLINE(misc-no-recursion): four levels deep
void Multigrid::v_cycle(const Vector& r, Vector& x, std::size_t depth) {
  const Level& a = levels_[depth];
#pragma omp parallel for
  for (double& value : x) value = 0;
  symgs(network_, a, r, x);
  if (depth + 1 == levels_.size()) return;

  Work& work = work_[depth];
  const int coarse_size = levels_[depth + 1].size;
  // The coarser level takes the residual only at its own points.
  exchange_ghosts(network_, a, x);
#pragma omp parallel for
  for (int i = 0; i < coarse_size; ++i) {
    const int row = a.coarse_rows[i];
    prefetch(a, row + 2 * rows_ahead);
    work.coarse_r[i] = r[row] - row_product(a.rows[row], x);
  }
  v_cycle(work.coarse_r, work.coarse_x, depth + 1);
#pragma omp parallel for
  for (int i = 0; i < coarse_size; ++i) x[a.coarse_rows[i]] += work.coarse_x[i];
  symgs(network_, a, r, x);
}

Vector Multigrid::cg(const Vector& b, Vector& x, int iterations,
                     const std::function<void(int)>& progress) {
  const Level& a = levels_.front();
  Vector r = a.zeros();
  Vector z = a.zeros();
  Vector p = a.zeros();
  Vector ap = a.zeros();
  spmv(network_, a, x, ap);
  waxpby(a, 1, b, -1, ap, r);
  const double initial_norm = std::sqrt(dot(network_, a, r, r));

  Vector history;
  double previous_rz = 0;
  for (int k = 1; k <= iterations; ++k) {
    v_cycle(r, z);
    const double rz = dot(network_, a, r, z);
    waxpby(a, 1, z, k == 1 ? 0 : rz / previous_rz, p, p);
    spmv(network_, a, p, ap);
    const double alpha = rz / dot(network_, a, p, ap);
    waxpby(a, 1, x, alpha, p, x);
    waxpby(a, 1, r, -alpha, ap, r);
    history.push_back(std::sqrt(dot(network_, a, r, r)) / initial_norm);
    previous_rz = rz;
    if (progress) progress(k);
  }
  return history;
}

}  // namespace strata::reference
