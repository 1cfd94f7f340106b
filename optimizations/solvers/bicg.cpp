// Preconditioned BiCG. It keeps the conjugates of the shadow vectors, so the adjoint becomes the
// transpose and no kernel conjugates. For A = Aᵀ the shadow vectors then equal their partners, and
// are not formed unless a breakdown calls for another shadow residual.
#include "optimizations/solvers/bicg_accounts.hpp"
#include "strata/solvers/method.hpp"
#include "strata/sparse/strips.hpp"
#include "strata/systems/rearrange.hpp"

namespace strata {
namespace {

/// BiCG iterates on two sides: the system with A, and its shadow with Aᵀ. Each has these vectors.
template <class Scalar>
struct Side {
  Array<Scalar> r;
  Array<Scalar> p;
  /// q = A p
  Array<Scalar> q;
  /// z = M⁻¹ r is stored only if the preconditioner has a pass of its own.
  Array<Scalar> z;

  [[nodiscard]] const Scalar* z_or_r() const { return z.size() > 0 ? z.data() : r.data(); }
};

/// Subtracts alpha q from r on both sides, and sums ‖r‖². If `fused`, it also sums rho, which is
/// the shadow's r times `scale` times r.
template <class Scalar>
struct ResidualUpdate {
  using Values = Strip<Scalar>::Values;
  Scalar alpha;
  Scalar* r;
  const Scalar* q;
  Scalar* shadow_r;
  Scalar* shadow_q;
  const Scalar* scale;
  bool fused;
  /// The shadow's q is set to zero if the next product adds to it.
  bool clear;

  KOKKOS_INLINE_FUNCTION void operator()(const Strip<Scalar>& strip) const {
    const Values step = Values::all(alpha);
    Values squares;
    Values rho;
    for (Index i = strip.first; i < strip.end; i += strip.step) {
      const Values own = strip.read(r + i) - step * strip.read(q + i);
      own.store(r + i);
      Values other = own;
      if (shadow_r != nullptr) {
        other = strip.read(shadow_r + i) - step * strip.read(shadow_q + i);
        other.store(shadow_r + i);
        if (clear) Values().store(shadow_q + i);
      }
      squares = squares + by_component(own, own);
      if (fused) rho = rho + other * (scale != nullptr ? strip.read(scale + i) * own : own);
    }
    strip.set_sum(0, squares.component_sum());
    strip.set_sum(1, rho.sum());
  }
};

/// Adds alpha p to d, and then sets p = scale z + beta p on both sides.
template <class Scalar>
struct DirectionUpdate {
  using Values = Strip<Scalar>::Values;
  Scalar alpha;
  Scalar beta;
  Scalar* d;
  Scalar* p;
  const Scalar* z;
  Scalar* shadow_p;
  const Scalar* shadow_z;
  const Scalar* scale;

  KOKKOS_INLINE_FUNCTION void operator()(const Strip<Scalar>& strip) const {
    const Values step = Values::all(alpha);
    const Values kept = Values::all(beta);
    for (Index i = strip.first; i < strip.end; i += strip.step) {
      const Values factor = scale != nullptr ? strip.read(scale + i) : Values();
      const auto scaled = [&](const Values& rows) {
        return scale != nullptr ? factor * rows : rows;
      };
      const Values direction = strip.read(p + i);
      (strip.read(d + i) + step * direction).store(d + i);
      (scaled(strip.read(z + i)) + kept * direction).store(p + i);
      if (shadow_p == nullptr) continue;
      (scaled(strip.read(shadow_z + i)) + kept * strip.read(shadow_p + i)).store(shadow_p + i);
    }
  }
};

/// Returns xᵀy, without conjugating. All ranks must call this.
template <class Scalar>
Scalar bilinear(const VectorSpace<Scalar>& space, const Scalar* x, const Scalar* y) {
  for_each_strip(
      "bilinear", space, components_of<Scalar>, KOKKOS_LAMBDA(const Strip<Scalar>& strip) {
        typename Strip<Scalar>::Values sum;
        for (Index i = strip.first; i < strip.end; i += strip.step) {
          sum = sum + strip.read(x + i) * strip.read(y + i);
        }
        strip.set_sum(0, sum.sum());
      });
  return scalar_at<Scalar>(space.strip_totals(components_of<Scalar>), 0);
}

template <class Scalar>
class Bicg final : public Method<Scalar> {
 public:
  Bicg(SolveContext<Scalar>& context, const Parameters& parameters)
      : context_(&context),
        symmetric_(context.facts.is_symmetric(false)),
        a_(packed(context, !symmetric_ && parameters.text("adjoint") == "auto")),
        space_(&a_.matrix->space()),
        fused_(parameters.text("fused") == "yes"),
        separate_(a_.is_general() || (a_.inverse && !fused_)),
        shadowed_(!symmetric_),
        accounts_(is_complex<Scalar>, context.system().rows().count(), a_.matrix->nonzeros(),
                  fused_),
        d_("correction", space_->layout().rows) {
    if (symmetric_) return;
    // Only a diagonal preconditioner is its own transpose.
    if (a_.is_general()) {
      const System<Scalar> transpose(transposed(context.system().rows()));
      transpose_ = context.template precondition_transpose<Scalar>(transpose);
      return;
    }
    paired_ =
        parameters.text("adjoint") == "auto" && !context.world().any(!a_.matrix->has_spmv_pair());
    if (!paired_) transpose_.matrix = context.packer.pack_transpose();
  }

  void begin() override {
    fruitless_ = 0;
    shadow_changes_ = 0;
    shadowed_ = !symmetric_;
    if (!shadowed_) shadow_ = {};
  }

  std::optional<Status> improve(const Restart<Scalar>& restart) override {
    // A residual that has grown this much has lost all its digits.
    constexpr double runaway = 1e13;
    start(restart);
    Scalar alpha{};
    Scalar rho{};
    double least = 1;
    for (bool first = true;; first = false) {
      auto [norm, next_rho] = update_residuals(alpha);
      least = std::min(least, norm);
      if (!first && !restart.monitor.step(norm)) {
        if (std::isfinite(norm)) update_directions(alpha, {});
        break;
      }
      if (separate_ || !fused_) next_rho = precondition();
      const bool sound = is_divisor(next_rho) && norm < runaway * least;
      update_directions(alpha, first || !sound ? Scalar{} : next_rho / rho);
      rho = next_rho;
      alpha = sound ? rho / multiply() : Scalar{};
      if (!is_divisor(alpha)) break;
    }
    restart.correct(*space_, d_);
    if (least < 0.5) fruitless_ = 0;
    if (restart.monitor.arrived() || restart.monitor.exhausted()) return std::nullopt;
    return Status::breakdown;
  }

  bool recover() override {
    constexpr int most_fruitless = 3;
    if (fruitless_++ == most_fruitless) return false;
    if (shadow_changes_++ == 0) {
      context_->log.note("bicg broke down, and restarts with another shadow vector");
    }
    shadowed_ = true;
    return true;
  }

  void describe(SolveReport& report) override {
    report.set_kernels(context_->world(), accounts_.take_costs(), "elementwise");
    report.set_figure("matrix_passes_per_iteration", shadowed_ && !paired_ ? 2 : 1);
    report.set_figure("products_per_iteration", sides());
    report.set_figure("shadow_restarts", shadow_changes_);
  }

 private:
  static Preconditioned<Scalar> packed(SolveContext<Scalar>& context, bool for_pairs) {
    if (!context.preconditioner()->transposable) {
      throw InputError("bicg needs the preconditioner's transpose, which {} lacks; use gmres",
                       context.preconditioner()->info.name);
    }
    context.packer.format(for_pairs);
    return context.template precondition<Scalar>();
  }

  [[nodiscard]] int sides() const { return shadowed_ ? 2 : 1; }
  [[nodiscard]] const Side<Scalar>& other() const { return shadowed_ ? shadow_ : own_; }
  [[nodiscard]] const Scalar* fused_scale() const { return separate_ ? nullptr : a_.scale(); }

  void start(const Restart<Scalar>& restart) {
    for (Side<Scalar>* side : {&own_, &shadow_}) {
      if (side == &shadow_ && !shadowed_) break;
      for (Array<Scalar>* vector : {&side->r, &side->p, &side->q, &side->z}) {
        if (vector == &side->z && !separate_) break;
        if (vector->size() == 0) *vector = {"bicg", d_.size()};
        if (vector != &side->r) space_->set_zero(*vector);
      }
      restart.load(*space_, side->r);
    }
    if (shadow_changes_ > 0) {
      space_->reorder(shadow_.r, 1, context_->system().random(shadow_changes_));
    }
    space_->set_zero(d_);
  }

  /// Subtracts alpha q from r. Returns ‖r‖, and also rho if the same pass can form it.
  std::pair<double, Scalar> update_residuals(Scalar alpha) {
    constexpr int sums = 1 + components_of<Scalar>;
    const bool fused = fused_ && !separate_;
    std::span<const double> totals;
    accounts_.charge({.dots = fused ? 1 : 0, .updates = sides()}, [&] {
      for_each_strip("bicg update", *space_, sums,
                     ResidualUpdate<Scalar>{.alpha = alpha,
                                            .r = own_.r.data(),
                                            .q = own_.q.data(),
                                            .shadow_r = shadow_.r.data(),
                                            .shadow_q = shadow_.q.data(),
                                            .scale = fused_scale(),
                                            .fused = fused,
                                            .clear = paired_});
      totals = space_->strip_totals(sums);
    });
    return {std::sqrt(totals.front()), scalar_at<Scalar>(totals, 1)};
  }

  /// Applies the preconditioner if it has a pass of its own, and returns rho.
  Scalar precondition() {
    if (separate_) {
      accounts_.charge({.scalings = sides()}, [&] {
        a_.inverse->apply(own_.r, own_.z);
        if (shadowed_) (transpose_.inverse ? transpose_ : a_).inverse->apply(shadow_.r, shadow_.z);
      });
    }
    return dot(other().r.data(), own_.z_or_r());
  }

  void update_directions(Scalar alpha, Scalar beta) {
    accounts_.charge({.scalings = fused_scale() != nullptr ? sides() : 0, .updates = 1 + sides()},
                     [&] {
                       for_each_strip("bicg turn", *space_, 0,
                                      DirectionUpdate<Scalar>{.alpha = alpha,
                                                              .beta = beta,
                                                              .d = d_.data(),
                                                              .p = own_.p.data(),
                                                              .z = own_.z_or_r(),
                                                              .shadow_p = shadow_.p.data(),
                                                              .shadow_z = shadow_.z_or_r(),
                                                              .scale = fused_scale()});
                     });
  }

  /// Sets q = A p on both sides, and returns the shadow's p times the system's q.
  Scalar multiply() {
    Scalar total{};
    accounts_.charge({.products = sides(), .dots = fused_ ? 1 : 0}, [&] {
      LocalSum sum;
      if (paired_) {
        sum = a_.matrix->spmv_pair(own_.p, own_.q, shadow_.p, shadow_.q);
      } else {
        // The shadow's product goes first, so that waiting for the sum waits for both products.
        if (shadowed_) (transpose_.matrix ? transpose_ : a_).matrix->spmv(shadow_.p, shadow_.q);
        sum = a_.matrix->apply(
            nullptr, own_.p, own_.q,
            {.sum = fused_ ? kernel::Sum::bilinear : kernel::Sum::none, .with = other().p.data()});
      }
      if (fused_) total = space_->scalar_total(sum);
    });
    return fused_ ? total : dot(other().p.data(), own_.q.data());
  }

  Scalar dot(const Scalar* x, const Scalar* y) {
    Scalar total{};
    accounts_.charge({.dots = 1}, [&] { total = bilinear(*space_, x, y); });
    return total;
  }

  SolveContext<Scalar>* context_;
  bool symmetric_;
  Preconditioned<Scalar> a_;
  /// The transpose is not packed if A is symmetric, or if both products come from one pass.
  Preconditioned<Scalar> transpose_;
  const VectorSpace<Scalar>* space_;
  bool fused_;
  /// This is true if the preconditioner has a pass of its own.
  bool separate_;

  /// The shadow's vectors are formed only if this is true.
  bool shadowed_;
  /// This is true if one pass over the matrix gives both products.
  bool paired_ = false;
  /// So many breakdowns have led to a new, random shadow residual.
  int shadow_changes_ = 0;
  /// So many recoveries have followed since a restart last halved its residual.
  int fruitless_ = 0;
  BicgAccounts accounts_;
  Array<Scalar> d_;
  Side<Scalar> own_;
  Side<Scalar> shadow_;
};

std::optional<Recommendation> recommend(const Profile& matrix) {
  // On a positive definite matrix, BiCG would only repeat the iterates of CG.
  if (matrix.may_be_definite()) return std::nullopt;
  if (matrix.symmetric) {
    return Recommendation{.priority = Priority::symmetric,
                          .reason = "the matrix is symmetric, so one product an iteration suffices",
                          .optimal = true};
  }
  return Recommendation{.priority = Priority::general,
                        .reason = "the matrix is not symmetric, and restarts would slow gmres",
                        .products = 2};
}

constexpr std::array parameters{
    Parameter{"adjoint", "auto", "auto|stored",
              "stored packs a second matrix even where one pass could give both products"},
    Parameter{"fused", "yes", "yes|no",
              "no gives each of the four kernels passes of its own, to time them apart"},
};

const Solvers::Entry entry({
    .info = {.name = "bicg",
             .rules = Rules::strict,
             .description = "Biconjugate gradients, with both products in one pass where that wins",
             .parameters = parameters},
    .make = solve_by<Bicg>,
    .recommend = recommend,
    .transposes = true,
});

}  // namespace
}  // namespace strata
