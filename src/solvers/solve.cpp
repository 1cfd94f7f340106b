// The loop around every solver. It alone forms true residuals, and it alone declares convergence.
#include "solvers/solve.hpp"

#include <cmath>

#include "core/primitives.hpp"

namespace strata {
namespace {

struct Candidate {
  Choice<SolverModule> solver;
  Bid bid;
};

template <class Scalar>
std::vector<Candidate> in_turn(const std::vector<Choice<SolverModule>>& solvers,
                               Task<Scalar>& task) {
  if (solvers.size() == 1) return {{.solver = solvers.front(), .bid = {}}};
  std::vector<Candidate> candidates;
  for (const Choice<SolverModule>& solver : solvers) {
    if (solver->bid == nullptr || (task.options().preconditioner && !solver->preconditioned)) {
      continue;
    }
    if (const std::optional<Bid> bid = solver->bid(task.profile())) {
      candidates.push_back({.solver = solver, .bid = *bid});
    }
  }
  std::ranges::sort(candidates, {}, [](const Candidate& candidate) {
    return std::pair(-candidate.bid.strength, candidate.solver->info.name);
  });
  return candidates;
}

/// x with its true residual.
template <class Scalar>
class Iterate {
 public:
  Iterate(Task<Scalar>& task, System<Scalar>& system, const Array<Scalar>& b, Array<Scalar>& x,
          const SolveOptions& options)
      : task_(&task),
        system_(&system),
        b_(&b),
        x_(&x),
        next_("next x", b.size()),
        r_("true residual", b.size()),
        b_norm_(system.norm(b)),
        tolerance_(options.tolerance),
        monitor_(options.tolerance, options.progress) {
    if (!std::isfinite(b_norm_)) {
      throw InputError("the right-hand side's norm is more than a double holds; scale it");
    }
    if (b_norm_ > 0 && system.world().any(x.size() > 0)) {
      measure(x);
      if (!std::isfinite(norm_)) {
        throw InputError("the guess's residual is more than a double holds");
      }
    } else {
      x = system.filled("x", 0);
      scale(r_, 1, b);
      norm_ = b_norm_;
    }
    monitor_.confirm(residual());
  }

  [[nodiscard]] double residual() const { return norm_ == 0 ? 0 : norm_ / b_norm_; }
  [[nodiscard]] bool converged() const { return residual() <= tolerance_; }
  [[nodiscard]] Monitor& monitor() { return monitor_; }

  Status run(Method<Scalar>& method) {
    while (!converged()) {
      if (monitor_.exhausted()) return Status::limit;
      const Count iterations = monitor_.iterations();
      const double before = norm_;
      std::optional<Status> failure = method.improve(
          {.residual = r_, .norm = norm_, .x = *x_, .next_x = next_, .monitor = monitor_});
      measure(next_);
      const bool finite = std::isfinite(residual());
      if (!failure && (!finite || monitor_.iterations() == iterations)) failure = Status::breakdown;
      const bool again = failure && !converged() && !monitor_.exhausted() && recovers(method);
      if (finite) {
        std::swap(*x_, next_);
        if (norm_ > before && before < best_norm_) set_aside(before);
      } else {
        measure(*x_);
      }
      monitor_.confirm(residual());
      if (again || (failure && failure != Status::diverged)) return_to_best();
      if (failure && !again && !converged()) return *failure;
    }
    return Status::converged;
  }

  void return_to_best() {
    if (norm_ <= best_norm_) return;
    scale(*x_, 1, best_);
    measure(*x_);
    monitor_.confirm(residual());
  }

 private:
  /// Keeps the x that a pass has just made worse.
  void set_aside(double norm) {
    if (best_.size() == 0) best_ = {"best x", next_.size()};
    std::swap(best_, next_);
    best_norm_ = norm;
  }

  /// A stronger setting may find the matrix singular, or not fit.
  bool recovers(Method<Scalar>& method) {
    try {
      return method.recover();
    } catch (const InputError& error) {
      task_->note(error.what());
      return false;
    }
  }

  void measure(const Array<Scalar>& x) {
    norm_ = system_->residual(*b_, x, r_);
    // A huge x, as from a singular matrix, can round its residual away.
    if (converged() && 10 * system_->rounding_in_residual(x) > tolerance_ * b_norm_) {
      norm_ = system_->residual(*b_, x, r_, Summing::compensated);
    }
  }

  Task<Scalar>* task_;
  System<Scalar>* system_;
  const Array<Scalar>* b_;
  Array<Scalar>* x_;
  Array<Scalar> next_;
  Array<Scalar> r_;
  Array<Scalar> best_;
  double b_norm_;
  double tolerance_;
  double norm_ = 0;
  double best_norm_ = std::numeric_limits<double>::infinity();
  Monitor monitor_;
};

}  // namespace

template <class Scalar>
Outcome solve(System<Scalar>& system, const Array<Scalar>& b, Array<Scalar>& x,
              const SolveOptions& options) {
  const Communicator& world = system.world();
  const Stopwatch stopwatch;
  const Count sent_before = sent_bytes();
  Task<Scalar> task(system, options.task, options.progress);
  Cost setup;
  Cost reporting;
  const std::vector<Candidate> candidates =
      metered(setup, [&] { return in_turn(options.solvers, task); });
  Iterate<Scalar> iterate(task, system, b, x, options);
  Monitor& monitor = iterate.monitor();

  Status status = iterate.converged() ? Status::converged : Status::breakdown;
  task.report().solver = candidates.front().solver.text();
  for (std::size_t turn = 0; turn < candidates.size() && status != Status::converged; ++turn) {
    const auto& [solver, bid] = candidates[turn];
    const bool last = turn + 1 == candidates.size();
    const Count left = options.max_iterations - monitor.iterations();
    if (turn > 0 && left == 0) break;
    if (candidates.size() > 1) {
      task.note(fmt::format("trying {}: {}", solver.text(), bid.reason));
      iterate.return_to_best();
    }
    task.report() = {.solver = solver.text(),
                     .format = {},
                     .notes = task.report().notes,
                     .figures = {},
                     .kernels = {},
                     .stages = {}};
    std::unique_ptr<Method<Scalar>> method;
    try {
      method = metered(
          setup, [&] { return solver->make.template of<Scalar>()(task, solver.parameters()); });
    } catch (const Unsolvable& reason) {
      task.note(reason.what());
      continue;
    } catch (const InputError& error) {
      if (last && monitor.iterations() == 0) throw;
      task.note(error.what());
      continue;
    }
    // Some iterations are held back for those that may follow, but a short limit is not split.
    constexpr Count least_share = 1000;
    monitor.set_limit(
        monitor.iterations() + (last ? left : std::min(left, std::max(least_share, left / 2))),
        last ? Patience()
             : Patience(300 + 2 * std::sqrt(static_cast<double>(system.rows().partition.rows())),
                        iterate.residual()));
    status = iterate.run(*method);
    metered(reporting, [&] { method->describe(task.report()); });
    if (status != Status::converged && !last) {
      task.note(fmt::format("{} ended with '{}' at a residual of {:.1e}", solver.text(),
                            name_of(status), iterate.residual()));
    }
  }
  if (candidates.size() > 1 && status != Status::converged) iterate.return_to_best();

  device::fence();
  const double setup_seconds = world.max(setup.seconds + task.late_setup().seconds);
  return {.status = status,
          .iterations = monitor.iterations(),
          .residual = iterate.residual(),
          .history = monitor.history(),
          .setup_seconds = setup_seconds,
          .solve_seconds =
              std::max(0.0, world.max(stopwatch.seconds() - reporting.seconds) - setup_seconds),
          .bytes_exchanged = world.total(sent_bytes() - sent_before),
          .report = std::move(task.report())};
}

template Outcome solve(System<double>&, const Vector&, Vector&, const SolveOptions&);
template Outcome solve(System<Complex>&, const Array<Complex>&, Array<Complex>&,
                       const SolveOptions&);

}  // namespace strata
