#include "benchmark/verification.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "benchmark/problem.hpp"
#include "benchmark/reference_answers.hpp"
#include "strata/core/hash.hpp"
#include "strata/core/primitives.hpp"

namespace strata {
namespace {

constexpr double kernel_tolerance = 1e-13;
constexpr double cycle_tolerance = 1e-12;
constexpr double solver_tolerance = 1e-10;

/// Returns an entry of a matrix that is symmetric and diagonally dominant, and otherwise random.
double random_coefficient(std::int64_t row, std::int64_t column) {
  const double unit = hashed_fraction(std::min(row, column), std::max(row, column));
  return row == column ? 26 + 4 * unit : 0.2 - 1.2 * unit;
}

/// Returns |difference / scale|. NaN becomes infinity, because a maximum would drop it.
double relative(double difference, double scale) {
  const double ratio = std::abs(difference / scale);
  return std::isnan(ratio) ? std::numeric_limits<double>::infinity() : ratio;
}

double dot_error(double found, const DotAnswer& answer) {
  return relative(found - answer.value, answer.scale);
}

/// Runs a problem's kernels on the reference's inputs. Each method returns an error.
class KernelErrors {
 public:
  KernelErrors(Problem& problem, const Techniques& techniques, const ReferenceAnswers& answers)
      : problem_(&problem),
        answers_(&answers),
        space_(&problem.matrix().space()),
        smoother_(problem.matrix(), techniques),
        b_(space_->reordered(answers.b)),
        x_(space_->zeros("x")),
        y_(space_->zeros("y")),
        restored_("original order", answers.b.size()) {}

  double product() {
    problem_->matrix().spmv(fresh_x(), y_);
    const double alone = error(y_, answers_->product);
    space_->set_zero(y_);
    const double dot = space_->total(problem_->matrix().spmv_and_dot(x_, y_));
    return std::max({alone, error(y_, answers_->product), dot_error(dot, answers_->product_dot)});
  }

  double smoother_from_zero() {
    smoother_.smooth_from_zero(b_, fresh_x());
    return error(x_, answers_->smoothed_from_zero);
  }

  double smoother_from_guess() {
    smoother_.smooth(b_, fresh_x());
    return error(x_, answers_->smoothed_from_x);
  }

  double smoother_after_correction() {
    smoother_.smooth_from_zero(b_, fresh_x());
    add_indexed<double>(answers_->correction.size(),
                        {x_.data(), problem_->matrix().coarse_positions().data()}, 1,
                        {answers_->correction.data()});
    smoother_.smooth_after_correction(b_, x_, false);
    return error(x_, answers_->smoothed_after_correction);
  }

  double v_cycle() {
    const std::optional<LocalSum> share = problem_->multigrid().apply(b_, fresh_x());
    const double dot = share ? space_->total(*share) : space_->dot(b_, x_);
    return std::max(error(x_, answers_->cycled), dot_error(dot, answers_->cycled_dot));
  }

  double dots() {
    const double dot = space_->dot(b_, fresh_x());
    const double square = space_->total(space_->axpy_and_dot(x_, ReferenceAnswers::alpha, b_));
    return std::max({dot_error(dot, answers_->dot), dot_error(square, answers_->square),
                     error(x_, answers_->x_plus_b)});
  }

  double updates() {
    space_->waxpby(y_, ReferenceAnswers::alpha, b_, ReferenceAnswers::beta, fresh_x());
    const double combination = error(y_, answers_->combination);
    space_->reorder(y_, 1, answers_->b);
    space_->axpy_and_xpay(y_, ReferenceAnswers::alpha, x_, b_, ReferenceAnswers::beta);
    return std::max(
        {combination, error(y_, answers_->after_axpy), error(x_, answers_->after_xpay)});
  }

  double cg() {
    const std::vector<double> history = problem_->cg().solve(
        b_, fresh_x(), &problem_->multigrid(), {.max_iterations = ReferenceAnswers::cg_iterations});
    return std::max(error(x_, answers_->solution),
                    relative(history.back() - answers_->residual, answers_->residual));
  }

 private:
  Vector& fresh_x() {
    space_->reorder(x_, 1, answers_->x);
    return x_;
  }

  double error(const Vector& found, const Vector& answer) {
    const Communicator& world = space_->communicator();
    space_->restore(restored_, -1, found, &answer);
    const double difference = world.max(largest_distance(answer.size(), {restored_.data()}, 0));
    return relative(difference, world.max(largest_distance(answer.size(), {answer.data()}, 0)));
  }

  Problem* problem_;
  const ReferenceAnswers* answers_;
  const VectorSpace<double>* space_;
  Smoother smoother_;
  Vector b_;
  Vector x_;
  Vector y_;
  Vector restored_;
};

struct Check {
  std::string_view kernel;
  double tolerance;
  double (KernelErrors::*error)();
};

constexpr std::array kernel_checks{
    Check{"SpMV", kernel_tolerance, &KernelErrors::product},
    Check{"smoother, zero guess", kernel_tolerance, &KernelErrors::smoother_from_zero},
    Check{"smoother, any guess", kernel_tolerance, &KernelErrors::smoother_from_guess},
    Check{"smoother, corrected guess", kernel_tolerance, &KernelErrors::smoother_after_correction},
    Check{"V-cycle", cycle_tolerance, &KernelErrors::v_cycle},
    Check{"dot products", cycle_tolerance, &KernelErrors::dots},
    Check{"vector updates", kernel_tolerance, &KernelErrors::updates},
    Check{"CG", solver_tolerance, &KernelErrors::cg},
};

/// Returns the layout's order of rows, in the form of the reference's `sweep_groups`.
std::vector<std::vector<int>> sweep_groups(const Layout& layout) {
  std::vector<Index> rows = layout.original.to_host();
  std::vector<std::vector<int>> groups;
  if (layout.independent) {
    for (std::size_t group = 0; group + 1 < layout.group_starts.size(); ++group) {
      std::erase(
          groups.emplace_back(rows.begin() + Count{layout.group_starts[group]} * block_rows,
                              rows.begin() + Count{layout.group_starts[group + 1]} * block_rows),
          no_row);
    }
    return groups;
  }
  std::erase(rows, no_row);
  if (std::ranges::is_sorted(rows)) return groups;
  for (const Index row : rows) groups.push_back({row});
  return groups;
}

/// Returns a reference level's values for use in the benchmark's CSR. That works because both
/// generators list a row's entries in the order of their global columns.
Vector values_of(const reference::Level& level) {
  std::vector<double> values;
  values.reserve(level.size * std::tuple_size_v<decltype(reference::Row::values)>);
  for (int i = 0; i < level.size; ++i) {
    const reference::Row& row = level.rows[i];
    values.insert(values.end(), row.values.begin(), row.values.begin() + row.length);
  }
  return {"random values", values};
}

}  // namespace

/// One set of values for the matrix, either HPCG's or random ones, with the reference's answers.
/// Those are found once the first problem has shown in which order it sweeps.
class Verifier::ValueSet {
 public:
  ValueSet(const Communicator& world, const Geometry& geometry, bool random)
      : world_(world),
        plain_(std::make_unique<reference::Multigrid>(make_reference(
            world, geometry, random ? random_coefficient : reference::hpcg_coefficient))) {
    for (int depth = 0; random && depth < level_count; ++depth) {
      values_.push_back(values_of(plain_->level(depth)));
    }
  }

  /// Returns the kernels' errors in the order of `kernel_checks`. `layouts` is empty in the first
  /// call, which fills it so that calls for other techniques need not order the rows again.
  std::vector<double> errors(const Configuration& configuration, Problem::Layouts& layouts) {
    Problem problem(
        world_, configuration,
        [&](int depth, Csr& matrix, std::optional<Triple>& grid) {
          if (values_.empty()) return;
          if (values_[depth].size() != matrix.values.size()) {
            throw std::logic_error(
                "the generator and the reference disagree on the number of entries");
          }
          matrix.values = values_[depth].mirror("random values", Memory::device);
          grid.reset();
        },
        layouts);
    layouts = problem.multigrid().layouts();
    if (plain_) ask_reference(layouts);
    KernelErrors kernels(problem, configuration.techniques, *answers_);
    std::vector<double> found;
    found.reserve(kernel_checks.size());
    for (const Check& check : kernel_checks) found.push_back((kernels.*check.error)());
    return found;
  }

 private:
  /// A format may sort the rows of an independent group, but that changes no sweep's result.
  void ask_reference(const Problem::Layouts& layouts) {
    for (int depth = 0; depth < level_count; ++depth) {
      plain_->level(depth).sweep_groups = sweep_groups(*layouts.at(depth));
    }
    answers_ = std::make_unique<ReferenceAnswers>(world_, *plain_);
    plain_.reset();
  }

  Communicator world_;
  std::unique_ptr<reference::Multigrid> plain_;
  /// This has the random values of each level, and is empty for HPCG's own values.
  std::vector<Vector> values_;
  std::unique_ptr<ReferenceAnswers> answers_;
};

Verifier::Verifier(Communicator world, const Geometry& geometry, Choice<OrderingModule> ordering)
    : world_(std::move(world)), geometry_(geometry), ordering_(std::move(ordering)) {}

Verifier::~Verifier() = default;

std::vector<KernelCheck> Verifier::verify(const Choice<FormatModule>& format) {
  std::vector<KernelCheck> comparisons;
  comparisons.reserve(kernel_checks.size());
  for (const Check& check : kernel_checks) {
    comparisons.push_back({.kernel = check.kernel, .tolerance = check.tolerance});
  }
  // The research set leaves out carried sums, so that the smoother's other route is checked too.
  Techniques research = Techniques::allowed_by(Rules::research);
  research.carried_sums = false;
  for (const bool random : {false, true}) {
    std::unique_ptr<ValueSet>& values = random ? random_values_ : hpcg_values_;
    if (!values) values = std::make_unique<ValueSet>(world_, geometry_, random);
    Problem::Layouts layouts;
    for (const Techniques& techniques :
         {Techniques(), Techniques::allowed_by(Rules::standard), research}) {
      const std::vector<double> errors =
          values->errors({.geometry = geometry_,
                          .modules = {.format = format, .ordering = ordering_},
                          .techniques = techniques},
                         layouts);
      for (std::size_t i = 0; i < kernel_checks.size(); ++i) {
        double& worst = random ? comparisons[i].random_error : comparisons[i].hpcg_error;
        worst = std::max(worst, errors[i]);
      }
    }
  }
  return comparisons;
}

}  // namespace strata
