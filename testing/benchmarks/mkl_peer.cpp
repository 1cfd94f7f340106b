// HPCG's timed loop on MKL's sparse kernels, in one process. Usage: mkl_peer SIDE
// MKL keeps the natural order, so 50 iterations match the reference. Its analysis is not charged.
#include <fmt/format.h>
#include <mkl_cblas.h>
#include <mkl_spblas.h>

#include <cmath>
#include <deque>
#include <iostream>

#include "benchmark/rating.hpp"

namespace strata {
namespace {

using Values = std::vector<double>;

void require(sparse_status_t status) {
  if (status == SPARSE_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("MKL failed with status {}", static_cast<int>(status)));
}

/// One multigrid level. MKL goes on reading the arrays that it was created from.
class MklMatrix {
 public:
  explicit MklMatrix(const reference::Level& level) {
    for (int i = 0; i < level.size; ++i) {
      const reference::Row& row = level.rows[i];
      columns_.insert(columns_.end(), row.columns.begin(), row.columns.begin() + row.length);
      values_.insert(values_.end(), row.values.begin(), row.values.begin() + row.length);
      starts_.push_back(static_cast<MKL_INT>(columns_.size()));
    }
    require(mkl_sparse_d_create_csr(&handle_, SPARSE_INDEX_BASE_ZERO, level.size, level.size,
                                    starts_.data(), &starts_[1], columns_.data(), values_.data()));
    constexpr int many_calls = 1'000'000;
    require(mkl_sparse_set_symgs_hint(handle_, untransposed, symmetric, many_calls));
    require(mkl_sparse_set_dotmv_hint(handle_, untransposed, general, many_calls));
    require(mkl_sparse_set_memory_hint(handle_, SPARSE_MEMORY_AGGRESSIVE));
    require(mkl_sparse_optimize(handle_));
  }
  ~MklMatrix() { mkl_sparse_destroy(handle_); }
  MklMatrix(const MklMatrix&) = delete;
  MklMatrix& operator=(const MklMatrix&) = delete;

  [[nodiscard]] LevelSize size() const {
    return {.equations = std::ssize(starts_) - 1, .nonzeros = std::ssize(values_)};
  }

  /// Smooths from `guess` times x, so MKL can skip the products with a zero guess.
  void smooth(double guess, const Values& b, Values& x) const {
    require(mkl_sparse_d_symgs(untransposed, handle_, symmetric, guess, b.data(), x.data()));
  }
  /// Smooths from zero, and forms A x in the same call.
  void smooth_and_multiply(const Values& b, Values& x, Values& ax) const {
    require(
        mkl_sparse_d_symgs_mv(untransposed, handle_, symmetric, 0, b.data(), x.data(), ax.data()));
  }
  /// Returns x·Ax.
  double multiply(const Values& x, Values& ax) const {
    double dot = 0;
    require(mkl_sparse_d_dotmv(untransposed, 1, handle_, general, x.data(), 0, ax.data(), &dot));
    return dot;
  }

 private:
  static constexpr sparse_operation_t untransposed = SPARSE_OPERATION_NON_TRANSPOSE;
  static constexpr matrix_descr general{.type = SPARSE_MATRIX_TYPE_GENERAL,
                                        .mode = SPARSE_FILL_MODE_FULL,
                                        .diag = SPARSE_DIAG_NON_UNIT};
  static constexpr matrix_descr symmetric{
      .type = SPARSE_MATRIX_TYPE_SYMMETRIC, .mode = general.mode, .diag = general.diag};

  std::vector<MKL_INT> starts_{0};
  std::vector<MKL_INT> columns_;
  Values values_;
  sparse_matrix_t handle_ = nullptr;
};

struct MklLevel {
  explicit MklLevel(const reference::Level& level)
      : a(level), coarse_rows(level.coarse_rows), b(level.zeros()), x(b), ax(b) {}

  MklMatrix a;
  std::vector<int> coarse_rows;
  Values b;
  Values x;
  Values ax;
};

/// From the finest level's b to its x.
void v_cycle(std::deque<MklLevel>& levels) {
  for (int depth = 0; depth + 1 < level_count; ++depth) {
    MklLevel& fine = levels[depth];
    Values& coarse_b = levels[depth + 1].b;
    fine.a.smooth_and_multiply(fine.b, fine.x, fine.ax);
#pragma omp parallel for
    for (std::size_t i = 0; i < coarse_b.size(); ++i) {
      coarse_b[i] = fine.b[fine.coarse_rows[i]] - fine.ax[fine.coarse_rows[i]];
    }
  }
  levels.back().a.smooth(0, levels.back().b, levels.back().x);
  for (int depth = level_count - 2; depth >= 0; --depth) {
    MklLevel& fine = levels[depth];
    const Values& coarse_x = levels[depth + 1].x;
#pragma omp parallel for
    for (std::size_t i = 0; i < coarse_x.size(); ++i) fine.x[fine.coarse_rows[i]] += coarse_x[i];
    fine.a.smooth(1, fine.b, fine.x);
  }
}

struct SolveSummary {
  double scaled_residual;
  double seconds;
};

SolveSummary solve(std::deque<MklLevel>& levels, int iterations) {
  MklLevel& finest = levels.front();
  Values& r = finest.b;
  const Values& z = finest.x;
  Values& ap = finest.ax;
  const auto rows = static_cast<MKL_INT>(r.size());
  finest.a.multiply(Values(rows, 1), r);
  Values x(rows);
  Values p(rows);
  const double b_norm = cblas_dnrm2(rows, r.data(), 1);

  const Stopwatch stopwatch;
  double r_squared = 0;
  double rz = 0;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    v_cycle(levels);
    const double last_rz = std::exchange(rz, cblas_ddot(rows, r.data(), 1, z.data(), 1));
    cblas_daxpby(rows, 1, z.data(), 1, iteration > 0 ? rz / last_rz : 0, p.data(), 1);
    const double alpha = rz / finest.a.multiply(p, ap);
    r_squared = 0;
#pragma omp parallel for simd reduction(+ : r_squared)
    for (MKL_INT i = 0; i < rows; ++i) {
      r[i] -= alpha * ap[i];
      r_squared += r[i] * r[i];
      x[i] += alpha * p[i];
    }
  }
  return {.scaled_residual = std::sqrt(r_squared) / b_norm, .seconds = stopwatch.seconds()};
}

void rate(int side) {
  std::deque<MklLevel> levels;
  std::vector<LevelSize> sizes;
  const reference::Domain cube{.process_grid = {1, 1, 1}, .nx = side, .ny = side, .nz = side};
  for (const reference::Level& level :
       reference::generate_levels(cube, reference::hpcg_coefficient)) {
    sizes.push_back(levels.emplace_back(level).a.size());
  }
  // MKL finishes its analysis in the first calls.
  solve(levels, 2);
  const SolveSummary solved = solve(levels, reference_iterations);
  // The peer starts from r = b, so it is not credited with HPCG's first product.
  const double flops =
      model_work(sizes, 1, reference_iterations).flops() - model_work(sizes, 1, 0).flops();
  fmt::print("scaled_residual={:.6e} gflops={:.3f}\n", solved.scaled_residual,
             flops / solved.seconds / 1e9);
}

}  // namespace
}  // namespace strata

int main(int argc, char** argv) try {
  const strata::Index side = strata::parse_whole(argc == 2 ? argv[1] : "").value_or(0);
  if (side < strata::smallest_side || side % strata::side_multiple != 0 || side > 400) {
    throw std::runtime_error("usage: mkl_peer SIDE, with a multiple of 8 from 16 to 400");
  }
  strata::rate(side);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
