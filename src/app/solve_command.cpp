#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/machine.hpp"
#include "app/output/outputs.hpp"
#include "app/output/vector_file.hpp"
#include "app/page/page.hpp"
#include "app/settings/solve_options.hpp"
#include "app/system/files.hpp"
#include "systems/rearrange.hpp"

namespace strata {
namespace {

struct Solved {
  Outcome outcome;
  Count rows = 0;
  Count nonzeros = 0;
  double read_seconds = 0;
  /// The values that all ranks receive for one product.
  Count ghosts = 0;
  /// The largest |x_i - 1|, if b is A·1.
  std::optional<double> error;
};

template <class Scalar>
Solved read_and_solve(const Communicator& world, const Settings& settings, Inputs& inputs,
                      const Distribution& distribution, const SolveOptions& options) {
  const Stopwatch reading;
  // The small files go first, so that their faults show at once.
  const auto rhs = inputs.rhs<Scalar>();
  const auto guess = inputs.guess<Scalar>();
  Rows<Scalar> rows = inputs.matrix<Scalar>();
  Array<Scalar> b = rhs ? Array<Scalar>("b", *rhs) : row_sums(rows);
  Array<Scalar> x = guess ? Array<Scalar>("x", *guess) : Array<Scalar>();
  Solved solved;
  solved.rows = rows.partition.rows();
  solved.nonzeros = world.total(rows.values.size());
  solved.read_seconds = world.max(reading.seconds());
  say(world, "  matrix      {}: {} rows, {} {} nonzeros, in {:.3g} s\n", inputs.name(), solved.rows,
      solved.nonzeros, is_complex<Scalar> ? "complex" : "real", solved.read_seconds);

  const Stopwatch arranging;
  std::optional<Renumbering> back;
  if (distribution.by_graph && solved.rows > world.size()) {
    const Renumbering renumbering = partition_graph(rows);
    back = renumbering.inverse(world, rows.partition);
    rows = renumbered(rows, renumbering);
    b = {"b", renumbered(world, b.to_host(), renumbering)};
    if (guess) x = {"x", renumbered(world, *guess, renumbering)};
  }
  if (distribution.full_exchange) widen_ghosts(rows);
  solved.ghosts = world.total(std::ssize(rows.ghosts));
  System<Scalar> system(std::move(rows));
  system.recipe = back ? nullptr : inputs.recipe();
  if (back) system.user_rows = back->numbers;
  const double arranging_seconds = world.max(arranging.seconds());

  solved.outcome = solve(system, b, x, options);
  solved.outcome.setup_seconds += arranging_seconds;

  const std::vector<Scalar> solution = back ? renumbered(world, x.to_host(), *back) : x.to_host();
  if (!rhs) {
    double error = 0;
    for (const Scalar& value : solution) {
      error = std::max(error, modulus(value - scalar_of<Scalar>(1)));
    }
    solved.error = world.max(error);
  }
  if (settings.find("output") != nullptr) write_vector(world, settings.text("output"), solution);
  return solved;
}

void summarize(const Communicator& world, const Solved& solved) {
  const Outcome& outcome = solved.outcome;
  const SolveReport& report = outcome.report;
  const auto row = [&](std::string_view name, const std::string& text) {
    say(world, "  {:<30}{}", name, text);
  };
  say(world, "{}{}: {} after {} iteration(s), with a true residual of {:.3e}",
      report.notes.empty() ? "" : "\n", report.solver, name_of(outcome.status), outcome.iterations,
      outcome.residual);
  if (solved.error) row("largest error in x", fmt::format("{:.3e}", *solved.error));
  row("set-up, solve",
      fmt::format("{:.3g} s, {:.3g} s", outcome.setup_seconds, outcome.solve_seconds));
  if (!report.format.empty()) {
    row("preconditioner", report.preconditioner);
    row("format, inner precision", fmt::format("{}, {}", report.format, report.precision));
  }
  if (world.size() > 1) {
    row("bytes exchanged",
        fmt::format("{}, at {} values a product", outcome.bytes_exchanged, solved.ghosts));
  }
  for (SolveReport::Figure figure : report.figures) {
    std::ranges::replace(figure.name, '_', ' ');
    row(figure.name, fmt::format("{:.10g}", figure.value));
  }
  for (const auto* timings : {&report.stages, &report.kernels}) {
    for (const auto& [name, seconds, flops] : *timings) {
      row(name,
          fmt::format("{:.3g} s{}", seconds,
                      flops > 0 ? fmt::format(", {:.2f} GFLOP/s", flops / seconds / 1e9) : ""));
    }
  }
}

Json results_json(const Solved& solved, const SolveOptions& options) {
  const Outcome& outcome = solved.outcome;
  const SolveReport& report = outcome.report;
  Json json{{"status", name_of(outcome.status)},
            {"iterations", outcome.iterations},
            {"residual", outcome.residual},
            {"tolerance", options.tolerance},
            {"error", solved.error ? Json(*solved.error) : Json()},
            {"rows", solved.rows},
            {"nonzeros", solved.nonzeros},
            {"solver", report.solver},
            {"preconditioner", report.preconditioner},
            {"format", report.format},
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
  for (const auto& stage : report.stages) json["stages"][stage.name] = {{"seconds", stage.seconds}};
  for (const auto& [name, seconds, flops] : report.kernels) {
    json["kernels"][name] = {
        {"seconds", seconds}, {"flops", flops}, {"gflops", flops > 0 ? flops / seconds / 1e9 : 0}};
  }
  json["history"] = outcome.history;
  return json;
}

}  // namespace

int solve_command(const Communicator& world, const Settings& settings) {
  const SolveOptions options = solve_options(world, settings);
  const Distribution distribution = distribution_of(world, settings);
  Inputs inputs(world, settings);
  require_writable(world, settings, "json");
  require_writable(world, settings, "html");
  require_writable(world, settings, "output");
  const bool page_in_folder =
      settings.find("output-dir") != nullptr && settings.find("html") == nullptr;
  if (page_in_folder) world.on_root([&] { require_writable_folder(output_folder(settings)); });
  const Machine machine(world, settings);
  machine.announce();

  const Solved solved =
      inputs.is_complex() ? read_and_solve<Complex>(world, settings, inputs, distribution, options)
                          : read_and_solve<double>(world, settings, inputs, distribution, options);
  summarize(world, solved);
  Json json = machine.provenance();
  json["matrix"] = inputs.name();
  json["complex"] = inputs.is_complex();
  json.update(results_json(solved, options));
  write_json(world, settings, json);
  world.on_root([&] {
    if (!page_in_folder) return;
    const std::string page = report_page(results_document(settings, json));
    say(world, "Page: {}", write_numbered(output_folder(settings) / "report.html", page).string());
  });
  return solved.outcome.status == Status::converged ? exit_success : exit_failure;
}

}  // namespace strata
