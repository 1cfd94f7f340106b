#include "strata/solvers/attempts.hpp"

#include <cmath>

#include "strata/solvers/outer_loop.hpp"
#include "strata/solvers/singularity.hpp"

namespace strata {
namespace {

/// The equilibrated norm gets the slack that well-scaled rows have anyway, so the same accuracy
/// costs no more iterations. A loose tolerance gets less, or it would let any x pass.
template <class Scalar>
Norms goal_of(const StoppingRule& rule, const System<Scalar>& system, const Array<Scalar>& b) {
  const double b_norm = rule.absolute_tolerance > 0 ? system.norm(b) : 0;
  const double plain = std::max(rule.tolerance, b_norm > 0 ? rule.absolute_tolerance / b_norm : 0);
  return {.plain = plain,
          .equilibrated = std::max(plain, std::min(well_scaled_spread * plain, std::sqrt(plain)))};
}

/// A candidate runs until it succeeds, fails, or is stopped because another promises more. The next
/// one then goes on from the best x so far. A matrix that proves singular ends the whole solve,
/// because no other solver would do better.
template <class Scalar>
class Attempts {
 public:
  Attempts(System<Scalar>& system, SolveContext<Scalar>& context,
           SolverCandidates<Scalar>& candidates, const SolveOptions& options,
           const Array<Scalar>& b, Array<Scalar>& x)
      : system_(&system),
        context_(&context),
        candidates_(&candidates),
        options_(&options),
        monitor_(options.stop, options.progress),
        loop_(system, b, x, goal_of(options.stop, system, b), monitor_) {
    candidates.reset();
    if (const std::optional<Count> row = unsolvable_row(system, b)) {
      context.log.note(
          fmt::format("the matrix is singular: row {} is empty, and b is not zero there", *row));
      singular_ = true;
    }
  }

  /// Fills in all but the times and the report.
  Outcome run() {
    Status status =
        loop_.residual().meets_goal() && !singular_ ? Status::converged : Status::breakdown;
    while (!is_success(status) && !singular_ && !outcome_.interrupted &&
           candidates_->any_waiting() &&
           (outcome_.solvers.empty() || monitor_.iterations_left() > 0)) {
      if (Candidate<Scalar>* const next = candidates_->next(monitor_)) {
        status = recorded_attempt(*next).value_or(status);
      }
    }
    if (!is_success(status) && !options_->keeps_last_x) settle_for_best(status);
    if (!is_success(status)) explain_failure(status);
    outcome_.status = outcome_.interrupted && !is_success(status) ? Status::limit : status;
    outcome_.iterations = monitor_.iterations();
    outcome_.residual = loop_.residual().norms().plain;
    outcome_.history = monitor_.history();
    return std::move(outcome_);
  }

  [[nodiscard]] double reporting_seconds() const { return reporting_.seconds; }

 private:
  std::optional<Status> recorded_attempt(Candidate<Scalar>& candidate) {
    const Stopwatch stopwatch;
    const Count first = monitor_.iterations();
    const double setup_before = context_->log.setup_cost.seconds;
    const double reporting_before = reporting_.seconds;
    const std::optional<Status> status = attempt(candidate);
    const double seconds = stopwatch.seconds() - (reporting_.seconds - reporting_before);
    const double setup = context_->log.setup_cost.seconds - setup_before;
    outcome_.attempts.push_back({.solver = candidate.text(),
                                 .iterations = monitor_.iterations() - first,
                                 .setup_seconds = setup,
                                 .solve_seconds = std::max(0.0, seconds - setup)});
    return status;
  }

  /// Returns nothing if the candidate could not be set up.
  std::optional<Status> attempt(Candidate<Scalar>& candidate) {
    outcome_.solvers.push_back(candidate.solver);
    loop_.return_to_best();
    context_->use_preconditioner(candidate.preconditioner);
    if (!candidate.factored) announce(candidate);
    if (!candidates_->set_up(candidate, monitor_)) return std::nullopt;

    const Count first = monitor_.iterations();
    const Count stall = stall_iterations(system_->rows().partition.rows());
    Verdict verdict = Verdict::go_on;
    monitor_.stop_unless([&] {
      verdict = candidates_->judge(candidate, monitor_.iterations() - first, monitor_);
      if (verdict == Verdict::stalled || monitor_.is_stuck_for(stall)) diagnose(candidate);
      return !is_interrupted() && verdict == Verdict::go_on && !singular_;
    });
    // A singular matrix is not worth factoring again, so a cheaper search for a null vector leads.
    const auto may_recover = [&] { return candidate.price <= stall || !has_null_vector(); };
    const auto note = [this](const std::string& reason) {
      suspect_ = true;
      context_->log.note(reason);
    };
    const Status status = loop_.run(*candidate.method, {.allowed = may_recover, .note = note});
    monitor_.stop_unless({});
    context_->log.report.format = context_->packer.format_text();
    metered(reporting_, [&] { candidate.method->describe(context_->log.report); });
    // A caller who limits the iterations of each time step should not pay for a set-up in each.
    const bool cut_short = status == Status::limit && monitor_.iterations_left() == 0;
    candidates_->end_turn(candidate, is_success(status) || cut_short, verdict);
    if (is_success(status)) return status;

    // A stationary method such as Jacobi diverges on many regular matrices, and is never
    // recommended.
    if (status == Status::breakdown ||
        (status == Status::diverged && candidate.solver->recommend != nullptr)) {
      diagnose(candidate);
    }
    if (singular_) return Status::breakdown;
    if (candidates_->any_waiting() && !outcome_.interrupted) {
      context_->log.note(fmt::format("{} {} at a residual of {:.1e}", candidate.text(),
                                     verdict == Verdict::go_on
                                         ? fmt::format("ended with '{}'", name_of(status))
                                         : "is too slow, and stops",
                                     loop_.residual().norms().plain));
    }
    return status;
  }

  /// Starts this candidate's report, and keeps only what concerns the whole solve.
  void announce(const Candidate<Scalar>& candidate) {
    if (candidates_->all().size() > 1) {
      context_->log.note(
          fmt::format("trying {}: {}", candidate.text(), candidate.recommendation.reason));
    }
    SolveReport& report = context_->log.report;
    report = {.solver = candidate.solver.text(),
              .format = {},
              .ordering = {},
              .notes = report.notes,
              .figures = {},
              .kernels = {},
              .stages = report.stages};
  }

  bool is_interrupted() {
    // Asking all ranks costs a reduction, which is nothing beside this many entries.
    constexpr Count entries_between = 10'000'000;
    constexpr Count most_between = 32;
    if (!options_->interrupted || --until_poll_ > 0) return outcome_.interrupted;
    const Communicator& world = system_->world();
    if (poll_interval_ == 0) {
      const Count entries = 1 + world.total(system_->values().size()) / world.size();
      poll_interval_ = std::clamp<Count>(entries_between / entries, 1, most_between);
    }
    until_poll_ = poll_interval_;
    outcome_.interrupted = outcome_.interrupted || world.any(options_->interrupted());
    return outcome_.interrupted;
  }

  bool has_null_vector() {
    if (!null_vector_) {
      null_vector_ = finds_null_vector(*system_, options_->stop.max_iterations,
                                       [this] { return !is_interrupted(); });
    }
    return *null_vector_;
  }

  /// Looks for a null vector, after a candidate has got stuck or broken down. A singular system
  /// that has a solution defeats factors but not a Krylov method, so only such a method's failure
  /// counts.
  void diagnose(const Candidate<Scalar>& candidate) {
    if (singular_ || (candidate.recommendation.direct && candidates_->any_waiting()) ||
        !has_null_vector()) {
      return;
    }
    singular_ = true;
    context_->log.note("the matrix is singular, and b may lie outside its range");
  }

  void explain_failure(Status status) {
    const TrueResidual<Scalar>& residual = loop_.residual();
    if (status == Status::breakdown && !singular_ && !suspect_ && !candidates_->met_singularity()) {
      context_->log.note(
          "the iteration cannot go on, as it would divide by zero or leave a double's range");
    }
    if (!singular_ && residual.norms().plain <= residual.goal().plain) {
      context_->log.note(fmt::format(
          "the residual is small only beside the largest rows; with equilibrated rows it is {:.1e}",
          residual.norms().equilibrated));
    }
  }

  void settle_for_best(Status status) {
    loop_.return_to_best();
    loop_.return_to_guess_if_better();
    // Along a null vector, x can grow without limit and without a trace in the residual.
    constexpr double moderate_growth = 1e4;
    const bool may_be_singular = singular_ || suspect_ || candidates_->met_singularity();
    if (status == Status::breakdown && may_be_singular &&
        loop_.residual().growth() > moderate_growth) {
      loop_.return_to_guess();
    }
  }

  System<Scalar>* system_;
  SolveContext<Scalar>* context_;
  SolverCandidates<Scalar>* candidates_;
  const SolveOptions* options_;
  Monitor monitor_;
  OuterLoop<Scalar> loop_;
  Outcome outcome_;
  Cost reporting_;
  Count poll_interval_ = 0;
  Count until_poll_ = 0;
  /// This is empty until a null vector has been sought.
  std::optional<bool> null_vector_;
  /// The solve ends once the matrix is known to be singular.
  bool singular_ = false;
  /// A solver has called the matrix singular, which may be its own weakness.
  bool suspect_ = false;
};

}  // namespace

template <class Scalar>
Outcome attempt_solve(System<Scalar>& system, SolveContext<Scalar>& context,
                      SolverCandidates<Scalar>& candidates, const SolveOptions& options,
                      const Array<Scalar>& b, Array<Scalar>& x) {
  const Communicator& world = system.world();
  SolveLog& log = context.log;
  const Stopwatch stopwatch;
  const Count sent_before = world.counters().value_bytes;
  const double setup_before = log.setup_cost.seconds;
  Attempts<Scalar> attempts(system, context, candidates, options, b, x);
  Outcome outcome = attempts.run();
  device::fence();
  const double seconds = setup_before + stopwatch.seconds() - attempts.reporting_seconds();
  outcome.setup_seconds = world.max(std::exchange(log.setup_cost, {}).seconds);
  outcome.solve_seconds = std::max(0.0, world.max(seconds) - outcome.setup_seconds);
  outcome.bytes_exchanged = world.total(world.counters().value_bytes - sent_before);
  outcome.warnings = unused_options(options, outcome.solvers, !log.report.ordering.empty());
  outcome.report = log.report;
  log.report.notes.clear();
  log.report.kernels.clear();
  return outcome;
}

#define INSTANTIATE(Scalar)                                                      \
  template Outcome attempt_solve(System<Scalar>&, SolveContext<Scalar>&,         \
                                 SolverCandidates<Scalar>&, const SolveOptions&, \
                                 const Array<Scalar>&, Array<Scalar>&);
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
