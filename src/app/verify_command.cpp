#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/job.hpp"
#include "app/output/outputs.hpp"
#include "app/settings/solve_inputs.hpp"
#include "app/settings/verify_request.hpp"
#include "benchmark/verification.hpp"
#include "verification/solvers.hpp"
#include "verification/user_matrix.hpp"

namespace strata {
namespace {

/// Runs `verify`. If a module throws, that is printed and added to `rows` as a failed check.
void record_errors(const Communicator& world, const Modules& modules, Json& rows,
                   const std::function<void()>& verify) {
  const std::string_view format = modules.format.text();
  const std::string_view ordering = modules.ordering.text();
  try {
    verify();
  } catch (const Error& error) {
    say(world, "{:<9} {:<12} FAILED: {}", format, ordering, error.what());
    rows.push_back(
        {{"format", format}, {"ordering", ordering}, {"error", error.what()}, {"passed", false}});
  }
}

/// Prints a row for each kernel and adds it to `rows`.
void verify_pair(const Communicator& world, Verifier& verifier, const Modules& modules,
                 Json& rows) {
  const std::string_view format = modules.format.text();
  const std::string_view ordering = modules.ordering.text();
  record_errors(world, modules, rows, [&] {
    for (const KernelCheck& comparison : verifier.verify(modules.format)) {
      say(world, "{:<9} {:<12} {:<26}{:>12.1e}{:>15.1e}{:>11.0e}  {}", format, ordering,
          comparison.kernel, comparison.hpcg_error, comparison.random_error, comparison.tolerance,
          comparison.passed() ? "ok" : "FAILED");
      rows.push_back({{"format", format},
                      {"ordering", ordering},
                      {"kernel", comparison.kernel},
                      {"hpcg_error", comparison.hpcg_error},
                      {"random_error", comparison.random_error},
                      {"tolerance", comparison.tolerance},
                      {"passed", comparison.passed()}});
    }
  });
}

/// Checks each solver or preconditioner in each format, prints the results, and adds them to
/// `rows`. `verify(world, module, options)` returns the checks of one module.
template <class Module, class Verify>
void verify_in_formats(const Communicator& world, const std::vector<Choice<Module>>& modules,
                       const std::vector<Choice<FormatModule>>& formats, const Verify& verify,
                       Json& rows) {
  const std::string kind(Module::kind);
  say(world, "\n{:<9} {:<52}{:<15}{:>9}{:>9}{:>11}", "format", kind, "after", "real", "complex",
      "tolerance");
  for (const auto& format : formats) {
    for (const auto& module : modules) {
      try {
        for (const SolverCheck& check : verify(world, module, {.format = format})) {
          say(world, "{:<9} {:<52}{:<15}{:>9.1e}{:>9}{:>11.0e}  {}", format.text(), check.module,
              check.what, check.real_error,
              check.complex_error ? fmt::format("{:.1e}", *check.complex_error) : "-",
              check.tolerance, check.passed() ? "ok" : "FAILED");
          rows.push_back(
              {{"format", format.text()},
               {kind, check.module},
               {"after", check.what},
               {"real_error", check.real_error},
               {"complex_error", check.complex_error ? Json(*check.complex_error) : Json()},
               {"tolerance", check.tolerance},
               {"passed", check.passed()}});
        }
      } catch (const Error& error) {
        say(world, "{:<9} {:<52}FAILED: {}", format.text(), module.text(), error.what());
        rows.push_back({{"format", format.text()},
                        {kind, module.text()},
                        {"error", error.what()},
                        {"passed", false}});
      }
    }
  }
}

template <class Scalar>
void verify_on_matrix(const Communicator& world, const VerifyRequest& request, Inputs& inputs,
                      Json& rows) {
  const System<Scalar> system(inputs.matrix<Scalar>());
  const MatrixVerifier<Scalar> verifier(system);
  say(world, "  matrix      {}: {} rows\n\n{:<9} {:<12} {:<26}{:>9}{:>11}", inputs.name(),
      system.rows().partition.rows(), "format", "ordering", "kernel", "error", "tolerance");
  const auto verify = [&](const Modules& modules) {
    const auto report = [&](const char* kernel, double error) {
      const bool passed = error <= verifier.tolerance();
      say(world, "{:<9} {:<12} {:<26}{:>9.1e}{:>11.0e}  {}", modules.format.text(),
          modules.ordering.text(), kernel, error, verifier.tolerance(), passed ? "ok" : "FAILED");
      rows.push_back({{"format", modules.format.text()},
                      {"ordering", modules.ordering.text()},
                      {"kernel", kernel},
                      {"matrix_error", error},
                      {"tolerance", verifier.tolerance()},
                      {"passed", passed}});
    };
    const auto errors = verifier.verify(modules);
    report("SpMV", errors.spmv);
    if (errors.smoother) {
      report("smoother, zero guess", *errors.smoother);
    } else {
      say(world, "{:<22} the smoother is not checked: the diagonal has a zero or is too weak", "");
    }
  };
  for (const auto& ordering : request.orderings) {
    for (const auto& format : request.formats) {
      const Modules modules{.format = format, .ordering = ordering};
      record_errors(world, modules, rows, [&] {
        try {
          verify(modules);
        } catch (const ResourceError& error) {
          // A format whose padding cannot fit is not wrong, but a run must check something.
          if (request.formats.size() == 1) throw;
          say(world, "{:<9} {:<12} not checked: {}", format.text(), ordering.text(), error.what());
        }
      });
    }
  }
}

/// Writes the results, and returns the exit status.
int conclude_checks(const Communicator& world, const Settings& settings, Json json,
                    const Json& rows) {
  const auto failures = std::count_if(rows.begin(), rows.end(),
                                      [](const Json& row) { return row.at("passed") == false; });
  say(world, "\n{} of {} checks failed", failures, rows.size());
  json.update(Json{{"passed", failures == 0}, {"checks", rows}});
  write_json(world, settings, json);
  return failures == 0 ? exit_success : exit_failure;
}

int verify_matrix_command(const Communicator& world, const Settings& settings,
                          const VerifyRequest& request) {
  for (const char* option : {"solver", "preconditioner"}) {
    if (settings.find(option) == nullptr) continue;
    settings.refuse(option, "verify checks only formats and orderings on a matrix file");
  }
  Inputs inputs(world, settings);
  require_writable(world, settings);
  const Machine machine(world, settings);
  machine.announce();
  Json rows = Json::array();
  if (inputs.is_complex()) {
    verify_on_matrix<Complex>(world, request, inputs, rows);
  } else {
    verify_on_matrix<double>(world, request, inputs, rows);
  }
  Json json = machine.provenance();
  json["matrix"] = inputs.name();
  return conclude_checks(world, settings, json, rows);
}

}  // namespace

int verify_command(const Communicator& world, const Settings& settings) {
  const VerifyRequest request(settings);
  if (settings.find("matrix") != nullptr) return verify_matrix_command(world, settings, request);
  const auto names = [&](const char* option) { return settings.find(option) != nullptr; };
  const bool names_method = names("solver") || names("preconditioner");
  const bool checks_all = !names_method && !names("ordering") && !names("format");
  const bool checks_kernels = names("ordering") || !names_method;
  const Machine machine(world, settings);
  const Job job(machine, settings, VerifyRequest::default_box, request.largest_format());
  job.require_room(request.footprint(job.box()));
  require_writable(world, settings);
  job.announce();

  Json rows = Json::array();
  if (checks_kernels) {
    say(world, "\n{:<9} {:<12} {:<26}{:>12}{:>15}{:>11}", "format", "ordering", "kernel",
        "HPCG values", "random values", "tolerance");
    for (const auto& ordering : request.orderings) {
      Verifier verifier(world, job.geometry(), ordering);
      for (const auto& format : request.formats) {
        verify_pair(world, verifier, {.format = format, .ordering = ordering}, rows);
      }
    }
  }
  if (checks_all || names("solver")) {
    verify_in_formats(world, request.solvers, request.formats, verify_solver, rows);
  }
  if (checks_all || names("preconditioner")) {
    verify_in_formats(world, request.preconditioners, request.formats, verify_preconditioner, rows);
  }
  return conclude_checks(world, settings, job.provenance(), rows);
}

}  // namespace strata
