#include "strata/solvers/solve_options.hpp"

#include <cmath>

namespace strata {
namespace {

bool takes(const ModuleInfo& module, std::string_view name) {
  return std::ranges::any_of(module.parameters, [&](const Parameter& parameter) {
    return parameter.is_option && parameter.name == name;
  });
}

}  // namespace

const std::vector<ModuleOption>& module_options() {
  static const std::vector<ModuleOption> all = [] {
    std::vector<ModuleOption> found;
    const auto add = [&]<class Module>(const std::vector<Module>& modules) {
      for (const Module& module : modules) {
        for (const Parameter& parameter : module.info.parameters) {
          if (parameter.is_option) found.push_back({Module::kind, &parameter});
        }
      }
    };
    add(Generators::all());
    add(Solvers::all());
    add(Preconditioners::all());
    return found;
  }();
  return all;
}

std::string OptionReader::text(const std::string& name) const {
  return values_.contains(name) ? values_.at(name) : "";
}

std::string OptionReader::origin(const std::string& name) const {
  return origins_.contains(name) ? origins_.at(name) : name;
}

std::optional<double> OptionReader::number(const std::string& name) const {
  const std::optional<double> value = parse_number(text(name));
  if (!value && values_.contains(name)) refuse(name, "it must be a number, 0 or more");
  return value;
}

std::optional<Count> OptionReader::count(const std::string& name, Count least) const {
  constexpr double most = 1e15;
  const std::optional<double> value = number(name);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value) || *value < static_cast<double>(least) || *value > most) {
    refuse(name, fmt::format("it must be a whole number from {} to {:g}", least, most));
  }
  return static_cast<Count>(*value);
}

void OptionReader::refuse(const std::string& name, std::string_view problem) const {
  throw InputError("{} is '{}', but {}", origin(name), text(name), problem);
}

std::string OptionReader::parameters_of(const ModuleInfo& module, const std::string& given) const {
  std::string all = given.substr(std::min(module.name.size() + 1, given.size()));
  for (const Parameter& parameter : module.parameters) {
    const std::string name(parameter.name);
    if (!parameter.is_option || !values_.contains(name)) continue;
    if (!parameter.allows(text(name))) {
      refuse(name, fmt::format("{} takes {}", module.name, parameter.values));
    }
    all += fmt::format("{}{}={}", all.empty() ? "" : ",", name, text(name));
  }
  return all;
}

std::string OptionReader::no_use_for(const std::string& name, std::string_view who) const {
  return fmt::format("{} has no use for {}", who, origin(name));
}

std::vector<std::string> OptionReader::unused(std::string_view kind,
                                              const std::vector<const ModuleInfo*>& users,
                                              std::string_view who) const {
  std::vector<std::string> warnings;
  for (const auto& given : values_) {
    const auto declares = [&](const ModuleOption& option) {
      return option.kind == kind && option.parameter->name == given.first;
    };
    const auto uses = [&](const ModuleInfo* user) { return takes(*user, given.first); };
    if (std::ranges::any_of(module_options(), declares) && std::ranges::none_of(users, uses)) {
      warnings.push_back(no_use_for(given.first, who));
    }
  }
  return warnings;
}

std::vector<std::string_view> solve_option_names() {
  std::vector<std::string_view> names{
      "solver",         "preconditioner", "tolerance", "absolute-tolerance",
      "max-iterations", "precision",      "format",    "ordering"};
  for (const ModuleOption& option : module_options()) {
    const std::string_view name = option.parameter->name;
    if (option.kind != GeneratorModule::kind && std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  }
  return names;
}

SolveOptions read_solve_options(const OptionReader& given) {
  SolveOptions options{.given = given};
  StoppingRule& stop = options.stop;
  stop.tolerance = given.number("tolerance").value_or(stop.tolerance);
  stop.absolute_tolerance = given.number("absolute-tolerance").value_or(0);
  stop.max_iterations = given.count("max-iterations", 0).value_or(stop.max_iterations);

  const std::string precision = given.text("precision");
  if (!precision.empty() && precision != "auto" && precision != "double") {
    given.refuse("precision", "it must be auto or double");
  }
  options.setup = {.format = given.module<FormatModule>("format"),
                   .ordering = given.module<OrderingModule>("ordering"),
                   .preconditioner = given.module<PreconditionerModule>("preconditioner"),
                   .single_allowed = precision != "double"};
  if (const auto solver = given.module<SolverModule>("solver")) {
    options.solvers = {*solver};
    if (!(*solver)->preconditioned) options.setup.preconditioner.reset();
  } else {
    for (Choice<SolverModule>& each : options.solvers) each = given.with_options(each);
  }
  return options;
}

std::vector<std::string> unused_options(const SolveOptions& options,
                                        const std::vector<Choice<SolverModule>>& ran, bool swept) {
  if (ran.empty()) return {};
  const OptionReader& given = options.given;
  const std::string_view last = ran.back()->info.name;
  std::vector<const ModuleInfo*> users;
  users.reserve(ran.size() + 1);
  for (const Choice<SolverModule>& solver : ran) users.push_back(&solver->info);
  if (options.setup.preconditioner) users.push_back(&(*options.setup.preconditioner)->info);
  const std::string who =
      fmt::format("{}{}", last, options.solvers.size() > 1 ? ", which auto chose," : "");
  std::vector<std::string> warnings = given.unused(SolverModule::kind, users, who);
  // Another kind's option may have the same name, and so the same warning.
  for (std::string& warning : given.unused(PreconditionerModule::kind, users, who)) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
  }
  const std::string preconditioner = given.text("preconditioner");
  if (!options.setup.preconditioner && !preconditioner.empty() && preconditioner != "auto") {
    warnings.push_back(given.no_use_for("preconditioner", last));
  }
  if (options.setup.ordering && !swept) {
    warnings.push_back(
        given.no_use_for("ordering", fmt::format("{} without a preconditioner that sweeps", last)));
  }
  return warnings;
}

}  // namespace strata
