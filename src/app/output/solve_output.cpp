#include "app/output/solve_output.hpp"

#include "app/console.hpp"

namespace strata {

void SolveSummary::add(Outcome next) {
  columns.push_back(
      {.status = next.status, .iterations = next.iterations, .residual = next.residual});
  const auto badness = [](const Outcome& one) {
    return std::tuple(!is_success(one.status), one.status != Status::converged, one.residual);
  };
  if (columns.size() > 1 && badness(outcome) > badness(next)) {
    next.status = outcome.status;
    next.residual = outcome.residual;
    next.history = std::move(outcome.history);
    next.attempts = std::move(outcome.attempts);
  }
  next.iterations += outcome.iterations;
  next.setup_seconds += outcome.setup_seconds;
  next.solve_seconds += outcome.solve_seconds;
  next.bytes_exchanged += outcome.bytes_exchanged;
  if (outcome.solvers.size() > next.solvers.size()) next.warnings = outcome.warnings;
  if (next.report.kernels.empty()) next.report.kernels = std::exchange(outcome.report.kernels, {});
  for (SolveReport::NamedCost& kernel : next.report.kernels) {
    for (const SolveReport::NamedCost& earlier : outcome.report.kernels) {
      if (earlier.name == kernel.name) kernel.cost += earlier.cost;
    }
  }
  next.interrupted = next.interrupted || outcome.interrupted;
  next.solvers.insert(next.solvers.begin(), outcome.solvers.begin(), outcome.solvers.end());
  next.report.notes.insert(next.report.notes.begin(), outcome.report.notes.begin(),
                           outcome.report.notes.end());
  outcome = std::move(next);
}

void say_summary(const Communicator& world, const SolveSummary& solved) {
  const Outcome& outcome = solved.outcome;
  const SolveReport& report = outcome.report;
  const auto row = [&](std::string_view name, const std::string& text) {
    say(world, "  {:<30}{}", name, text);
  };
  say(world, "{}{}: {} after {} iteration(s), with a true residual of {:.3e}",
      report.notes.empty() ? "" : "\n", report.solver, name_of(outcome.status), outcome.iterations,
      outcome.residual);
  for (std::size_t k = 0; k < solved.columns.size() && solved.columns.size() > 1; ++k) {
    const SolveSummary::Column& column = solved.columns[k];
    row(fmt::format("column {}", k + 1),
        fmt::format("{} after {}, at {:.3e}", name_of(column.status), column.iterations,
                    column.residual));
  }
  if (outcome.status == Status::rounding) {
    row("tolerance", "not met, but only because x is rounded to double precision");
  }
  if (outcome.interrupted) row("stopped", "by a signal; x is the best so far");
  if (solved.error) row("largest error in x", fmt::format("{:.3e}", *solved.error));
  row("set-up, solve",
      fmt::format("{:.3g} s, {:.3g} s", outcome.setup_seconds, outcome.solve_seconds));
  if (!report.format.empty()) {
    row("preconditioner", report.preconditioner);
    row("format, inner precision", fmt::format("{}, {}", report.format, report.precision));
  }
  if (!report.ordering.empty()) row("ordering", report.ordering);
  if (world.size() > 1) {
    row("bytes exchanged",
        fmt::format("{}, at {} values a product", outcome.bytes_exchanged, solved.ghosts));
  }
  for (SolveReport::Figure figure : report.figures) {
    std::ranges::replace(figure.name, '_', ' ');
    row(figure.name,
        fmt::format("{:.{}g}", figure.value, figure.value == std::floor(figure.value) ? 15 : 4));
  }
  for (const auto* timings : {&report.stages, &report.kernels}) {
    for (const auto& [name, cost] : *timings) {
      std::string text = fmt::format("{:.3g} s", cost.seconds);
      if (cost.flops > 0) text += fmt::format(", {:.2f} GFLOP/s", cost.gflops());
      if (cost.bytes > 0) text += fmt::format(", {:.1f} GB/s", cost.gbs());
      row(name, text);
    }
  }
}

Json solve_json(const SolveSummary& solved, const StoppingRule& rule) {
  const Outcome& outcome = solved.outcome;
  const SolveReport& report = outcome.report;
  Json json{{"status", name_of(outcome.status)},
            {"iterations", outcome.iterations},
            {"residual", outcome.residual},
            {"tolerance", rule.tolerance},
            {"absolute_tolerance", rule.absolute_tolerance},
            {"partial", outcome.interrupted},
            {"error", solved.error ? Json(*solved.error) : Json()},
            {"rows", solved.rows},
            {"nonzeros", solved.nonzeros},
            {"solver", report.solver},
            {"preconditioner", report.preconditioner},
            {"format", report.format},
            {"ordering", report.ordering},
            {"precision", report.precision},
            {"notes", report.notes},
            {"read_seconds", solved.read_seconds},
            {"setup_seconds", outcome.setup_seconds},
            {"solve_seconds", outcome.solve_seconds},
            {"bytes_exchanged", outcome.bytes_exchanged},
            {"ghosts", solved.ghosts}};
  for (const auto& [name, value] : report.figures) {
    const bool whole = value == std::floor(value) && value < 1e15;
    json[name] = whole ? Json(static_cast<Count>(value)) : Json(value);
  }
  for (const auto& [name, cost] : report.stages) json["stages"][name] = {{"seconds", cost.seconds}};
  for (const auto& [name, cost] : report.kernels) {
    Json& kernel = json["kernels"][name] = {
        {"seconds", cost.seconds}, {"flops", cost.flops}, {"gflops", cost.gflops()}};
    if (cost.bytes > 0) kernel.update(Json{{"bytes", cost.bytes}, {"gbs", cost.gbs()}});
  }
  for (const SolveSummary::Column& column : solved.columns) {
    json["columns"].push_back({{"status", name_of(column.status)},
                               {"iterations", column.iterations},
                               {"residual", column.residual}});
  }
  for (const Attempt& attempt : outcome.attempts) {
    json["attempts"].push_back({{"solver", attempt.solver},
                                {"iterations", attempt.iterations},
                                {"setup_seconds", attempt.setup_seconds},
                                {"solve_seconds", attempt.solve_seconds}});
  }
  json["history"] = outcome.history;
  return json;
}

}  // namespace strata
