// The options of a solve, and how they are read from text.
#pragma once

#include <map>

#include "strata/solvers/method.hpp"

namespace strata {

/// This maps the names of options to their values, as in {{"tolerance", "1e-10"}}.
using Options = std::map<std::string, std::string>;

/// A module's parameter that is also an option of its own.
struct ModuleOption {
  std::string_view kind;
  const Parameter* parameter;
};

/// Lists those of all solvers, preconditioners and generators. Modules may share a name.
const std::vector<ModuleOption>& module_options();

/// Reads options from text, and says where the user wrote a wrong one.
class OptionReader {
 public:
  /// `origins` has the place of each option for messages. By default that is the option's name.
  explicit OptionReader(Options values = {}, Options origins = {})
      : values_(std::move(values)), origins_(std::move(origins)) {}

  /// Returns the empty text for an option that is not given.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::string origin(const std::string& name) const;
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  /// Reads a whole number, which may be written as 2e7.
  [[nodiscard]] std::optional<Count> count(const std::string& name, Count least) const;
  [[noreturn]] void refuse(const std::string& name, std::string_view problem) const;

  /// Returns the module that the option names, or nothing for none or 'auto'.
  template <class Module>
  [[nodiscard]] std::optional<Choice<Module>> module(const std::string& name) const {
    if (text(name).empty() || text(name) == "auto") return std::nullopt;
    std::optional<Choice<Module>> named;
    try {
      named = Registry<Module>::choose(text(name));
    } catch (const InputError& error) {
      throw InputError("{}: {}", origin(name), error.what());
    }
    return with_options(*named);
  }

  /// Sets those of the module's parameters that are given as options.
  template <class Module>
  [[nodiscard]] Choice<Module> with_options(const Choice<Module>& choice) const {
    return Choice<Module>(*choice, parameters_of(choice->info, choice.text()));
  }

  /// Returns a warning for each given option of this kind of module that none of `users` takes.
  [[nodiscard]] std::vector<std::string> unused(std::string_view kind,
                                                const std::vector<const ModuleInfo*>& users,
                                                std::string_view who) const;
  [[nodiscard]] std::string no_use_for(const std::string& name, std::string_view who) const;

 private:
  [[nodiscard]] std::string parameters_of(const ModuleInfo& module, const std::string& given) const;

  Options values_;
  Options origins_;
};

struct SolveOptions {
  /// With several, the matrix decides their order, and each takes over if the one before it fails.
  std::vector<Choice<SolverModule>> solvers = Solvers::allowed_by(Rules::research);
  // NOLINTBEGIN(readability-redundant-member-init): a caller may leave these out
  SetupOptions setup{};
  /// The tolerances hold for the true residual b - A x.
  StoppingRule stop{.max_iterations = 10000, .tolerance = 1e-8};
  Progress progress{};
  /// If this is given, it is asked now and then. The solve ends soon after any rank's says yes.
  std::function<bool()> interrupted{};
  /// A failed solve then returns its last x and not its best, to compare iterates with a reference.
  bool keeps_last_x = false;
  /// This is the text that the rest was read from, for warnings of options that had no use.
  OptionReader given{OptionReader()};
  // NOLINTEND(readability-redundant-member-init)
};

/// These are the options that `read_solve_options` looks at.
std::vector<std::string_view> solve_option_names();

/// Throws an InputError for a wrong value. It does not communicate.
SolveOptions read_solve_options(const OptionReader& given);

/// Returns a warning for each given option that had no effect on the solvers that `ran`.
std::vector<std::string> unused_options(const SolveOptions& options,
                                        const std::vector<Choice<SolverModule>>& ran, bool swept);

}  // namespace strata
