#include "benchmark/verification.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "benchmark/problem.hpp"
#include "benchmark/reference_run.hpp"
#include "core/hash.hpp"
#include "core/primitives.hpp"

namespace strata {
namespace {

constexpr double kernel_tolerance = 1e-13;
constexpr double cycle_tolerance = 1e-12;
constexpr double solver_tolerance = 1e-10;

/// Symmetric and diagonally dominant, and otherwise without pattern.
double random_coefficient(std::int64_t row, std::int64_t column) {
  const double unit = hashed_fraction(std::min(row, column), std::max(row, column));
  return row == column ? 26 + 4 * unit : 0.2 - 1.2 * unit;
}

/// The same problem on the reference and on the modules.
class Twins {
 public:
  Twins(const Communicator& world, const Configuration& configuration, bool random)
      : world_(world),
        network_(network_over(world)),
        techniques_(configuration.techniques),
        plain_(make_reference(world, configuration.geometry,
                              random ? random_coefficient : reference::hpcg_coefficient)),
        tuned_(world, configuration,
               [&](int depth, Csr& matrix, std::optional<Triple>& grid) {
                 if (!random) return;
                 take_values(plain_.level(depth), matrix);
                 grid.reset();
               }),
        a_(plain_.level()),
        matrix_(tuned_.matrix()),
        space_(matrix_.space()) {
    for (int depth = 0; depth < level_count; ++depth) {
      std::vector<Index> order =
          tuned_.multigrid().matrix(depth).space().layout().original.to_host();
      std::erase(order, no_row);
      plain_.level(depth).sweep_order = std::move(order);
    }
  }

  double product() {
    Both x = random_pair();
    Both y = random_pair();
    reference::spmv(network_, a_, x.plain, y.plain);
    matrix_.multiply(x.tuned, y.tuned);
    const double alone = error(y);
    const double dot = space_.total(matrix_.multiply_and_dot(x.tuned, y.tuned));
    return std::max({alone, error(y), dot_error(dot, x, y)});
  }

  double smoother_from_zero() {
    const Both b = random_pair();
    Both x = random_pair();
    Smoother smoother(matrix_, techniques_);
    smooth_from_zero(smoother, b, x);
    return error(x);
  }

  double smoother_from_guess() {
    const Both b = random_pair();
    Both x = random_pair();
    reference::symgs(network_, a_, b.plain, x.plain);
    Smoother(matrix_, techniques_).smooth(b.tuned, x.tuned);
    return error(x);
  }

  double smoother_after_correction() {
    const Both b = random_pair();
    Both x = random_pair();
    Smoother smoother(matrix_, techniques_);
    smooth_from_zero(smoother, b, x);
    const std::vector<double> correction =
        random_vector(std::ssize(a_.coarse_rows), next_seed(), -1, 1).to_host();
    for (std::size_t i = 0; i < correction.size(); ++i) x.plain[a_.coarse_rows[i]] += correction[i];
    add_indexed<double>(std::ssize(correction), {x.tuned.data(), matrix_.coarse_positions().data()},
                        1, {Vector("correction", correction).data()});
    reference::symgs(network_, a_, b.plain, x.plain);
    smoother.smooth_after_correction(b.tuned, x.tuned, false);
    return error(x);
  }

  double v_cycle() {
    const Both r = random_pair();
    Both z = random_pair();
    plain_.v_cycle(r.plain, z.plain);
    const std::optional<LocalSum> share = tuned_.multigrid().apply(r.tuned, z.tuned);
    return std::max(error(z), share ? dot_error(space_.total(*share), r, z) : 0);
  }

  double dots() {
    Both x = random_pair();
    const Both y = random_pair();
    const double plain = dot_error(space_.dot(x.tuned, y.tuned), x, y);
    reference::waxpby(a_, 1, x.plain, 0.7, y.plain, x.plain);
    const double square = space_.total(space_.add_and_square(x.tuned, 0.7, y.tuned));
    return std::max({plain, dot_error(square, x, x), error(x)});
  }

  double updates() {
    Both x = random_pair();
    Both p = random_pair();
    Both z = random_pair();
    reference::waxpby(a_, 0.3, x.plain, -1.9, p.plain, z.plain);
    space_.combine(z.tuned, 0.3, x.tuned, -1.9, p.tuned);
    reference::waxpby(a_, 1, x.plain, 0.6, p.plain, x.plain);
    reference::waxpby(a_, 1, z.plain, -0.4, p.plain, p.plain);
    space_.step_and_turn(x.tuned, 0.6, p.tuned, z.tuned, -0.4);
    return std::max({error(z), error(x), error(p)});
  }

  double cg() {
    // Few enough that the residual stays well above rounding noise.
    constexpr int iterations = 4;
    const Both b = random_pair();
    Both x = random_pair();
    const std::vector<double> expected = plain_.cg(b.plain, x.plain, iterations);
    const std::vector<double> history =
        tuned_.cg().solve(b.tuned, x.tuned, &tuned_.multigrid(), {.max_iterations = iterations});
    return std::max(error(x), relative(history.back() - expected.back(), expected.back()));
  }

 private:
  struct Both {
    reference::Vector plain;
    Vector tuned;
  };

  /// Both generators list a row's entries in the order of their global columns.
  static void take_values(const reference::Level& level, Csr& matrix) {
    std::vector<double> values;
    for (int i = 0; i < level.size; ++i) {
      const reference::Row& row = level.rows[i];
      values.insert(values.end(), row.values.begin(), row.values.begin() + row.length);
    }
    if (std::ssize(values) != matrix.values.size()) {
      throw std::logic_error("the generator and the reference disagree on the number of entries");
    }
    matrix.values = {"random values", values};
  }

  int next_seed() { return seeds_++ * world_.size() + world_.rank(); }

  Both random_pair() {
    std::vector<double> values = random_vector(a_.size, next_seed(), -1, 1).to_host();
    Vector tuned = space_.reordered({"random", values});
    values.resize(a_.size_with_ghosts);
    return {.plain = std::move(values), .tuned = std::move(tuned)};
  }

  void smooth_from_zero(Smoother& smoother, const Both& b, Both& x) {
    x.plain = a_.zeros();
    reference::symgs(network_, a_, b.plain, x.plain);
    smoother.smooth_from_zero(b.tuned, x.tuned);
  }

  /// Infinite for NaN, which a maximum would drop.
  static double relative(double difference, double scale) {
    const double ratio = std::abs(difference / scale);
    return std::isnan(ratio) ? std::numeric_limits<double>::infinity() : ratio;
  }

  [[nodiscard]] double error(const Both& x) const {
    const std::vector<double> tuned = space_.original_on_host(x.tuned);
    double difference = 0;
    double scale = 0;
    for (std::size_t i = 0; i < tuned.size(); ++i) {
      difference = std::max(difference, relative(tuned[i] - x.plain[i], 1));
      scale = std::max(scale, std::abs(x.plain[i]));
    }
    return relative(world_.max(difference), world_.max(scale));
  }

  [[nodiscard]] double dot_error(double tuned, const Both& x, const Both& y) const {
    const auto dot = [&](const Both& u, const Both& v) {
      return reference::dot(network_, a_, u.plain, v.plain);
    };
    const double expected = dot(x, y);
    const double x_squared = dot(x, x);
    return relative(tuned - expected, std::sqrt(x_squared * dot(y, y)));
  }

  Communicator world_;
  reference::Network network_;
  Techniques techniques_;
  reference::Multigrid plain_;
  Problem tuned_;
  const reference::Level& a_;
  Matrix<double>& matrix_;
  const VectorSpace<double>& space_;
  int seeds_ = 0;
};

struct Check {
  std::string_view kernel;
  double tolerance;
  double (Twins::*error)();
};

constexpr std::array checks{
    Check{"SpMV", kernel_tolerance, &Twins::product},
    Check{"smoother, zero guess", kernel_tolerance, &Twins::smoother_from_zero},
    Check{"smoother, any guess", kernel_tolerance, &Twins::smoother_from_guess},
    Check{"smoother, corrected guess", kernel_tolerance, &Twins::smoother_after_correction},
    Check{"V-cycle", cycle_tolerance, &Twins::v_cycle},
    Check{"dot products", cycle_tolerance, &Twins::dots},
    Check{"vector updates", kernel_tolerance, &Twins::updates},
    Check{"CG", solver_tolerance, &Twins::cg},
};

}  // namespace

std::vector<Comparison> verify(const Communicator& world, const Geometry& geometry,
                               const Modules& modules) {
  std::vector<Comparison> comparisons;
  comparisons.reserve(checks.size());
  for (const Check& check : checks) {
    comparisons.push_back({.kernel = check.kernel, .tolerance = check.tolerance});
  }
  for (const Techniques& techniques : {Techniques(), Techniques::allowed_by(Rules::standard),
                                       Techniques::allowed_by(Rules::research)}) {
    for (const bool random : {false, true}) {
      Twins twins(world, {.geometry = geometry, .modules = modules, .techniques = techniques},
                  random);
      for (std::size_t i = 0; i < checks.size(); ++i) {
        double& worst = random ? comparisons[i].random_error : comparisons[i].hpcg_error;
        worst = std::max(worst, (twins.*checks.at(i).error)());
      }
    }
  }
  return comparisons;
}

}  // namespace strata
