#include "app/settings/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <sstream>
#include <vector>

#include "strata/solvers/solve_options.hpp"

namespace strata {
namespace {

/// A module checks the value itself, so these options take any text.
std::vector<Option> options_of_modules() {
  std::vector<Option> options;
  for (const ModuleOption& declared : module_options()) {
    const Parameter& parameter = *declared.parameter;
    if (std::ranges::count(options, parameter.name, &Option::name) > 0) continue;
    const auto has_other_default = [&](const ModuleOption& other) {
      return other.parameter->name == parameter.name &&
             other.parameter->default_value != parameter.default_value;
    };
    const std::string fallback = std::ranges::any_of(module_options(), has_other_default)
                                     ? "'xhpcg list' shows each default"
                                     : fmt::format("{} by default", parameter.default_value);
    options.push_back({parameter.name,
                       Option::Kind::text,
                       std::string(parameter.values),
                       {CommandId::solve},
                       "",
                       fmt::format("{}; {}", parameter.description, fallback)});
  }
  return options;
}

/// Help lists the options in this order.
std::vector<Option> make_options() {
  using enum CommandId;
  using enum Option::Kind;
  const std::vector every{run, verify, solve, sweep, compare, list};
  // clang-format off
  std::vector table{
    Option{"nx", whole, "N", {run, verify}, "box", "Points per rank along x: a multiple of 8, at least 16. A side that is left out takes the largest given"},
    Option{"ny", whole, "N", {run, verify}, "box", "Points per rank along y"},
    Option{"nz", whole, "N", {run, verify}, "box", "Points per rank along z"},
    Option{"size", text, "N|P%|auto", {run, verify}, "box", "A cube of side N; the smallest cube whose timed arrays fill P% of memory; or the shape that fills 25% and is fastest in trials"},
    Option{"npx", whole, "N", {run, verify}, "grid", "Ranks along x. Axes that are left out or 0 share the remaining ranks"},
    Option{"npy", whole, "N", {run, verify}, "grid", "Ranks along y"},
    Option{"npz", whole, "N", {run, verify}, "grid", "Ranks along z"},
    Option{"pz", whole, "P", {run, verify}, "", "The first P z-layers of ranks have the depth zl, and the others zu"},
    Option{"zl", whole, "N", {run, verify}, "", "The depth of the lower layers"},
    Option{"zu", whole, "N", {run, verify}, "", "The depth of the upper layers"},
    Option{"rt", number, "SECONDS", {run, verify}, "", "How long the timed sets go on: 60 by default, 1800 for an official run, 0 for one set"},
    Option{"hpcg-dat", path, "FILE", {run, verify}, "", "Read this in place of hpcg.dat. An argument that ends in .dat means the same"},
    Option{"rules", text, "CLASS", {run}, "", "strict, standard (the default) or research"},
    Option{"techniques", comma_list, "A,B|none", {run}, "", "Exactly these techniques, and not all that the rules allow"},
    Option{"min-gflops", number, "X", {run}, "", "Exit with status 1 if the rating is below X"},
    Option{"reference-cache", path, "DIR", {run}, "", "Share the reference phase with other runs of this geometry and build. A run that skips it cannot be submitted"},
    Option{"per-node", flag, "", {run}, "", "Screen the nodes: each runs a problem of its own, and then all run one together. Write nodes.csv, and exit with status 1 if a node is slow or computes wrongly"},
    Option{"per-gpu", flag, "", {run}, "", "Screen in the same way, with a problem for each GPU"},
    Option{"slow-by", text, "P%", {run}, "", "In a screening, a node or GPU is slow if its rating is more than this below the median; 10% by default"},
    Option{"min-node-gflops", number, "X", {run}, "", "In a screening, a node or GPU is also slow if its rating is below X"},
    Option{"uncoupled", flag, "", {run}, "", "Leave out a screening's second stage, in which all ranks run one problem"},
    Option{"nodes", whole, "N", {run}, "", "For a dry run: plan for N nodes, which are like this one unless --memory is given"},
    Option{"memory", text, "SIZE", {run}, "", "For a dry run on other hardware: the memory of a node, or of its GPUs together, such as 512GiB"},
    Option{"gpus-per-node", whole, "N", {run}, "", "With --memory: each node has N GPUs, and not just CPUs"},
    Option{"bandwidth", number, "GB/S", {run}, "", "With --memory: the STREAM triad of a node, or of its GPUs together. It gives the expected rating and wall time"},
    Option{"host-bandwidth", number, "GB/S", {run}, "", "With --gpus-per-node: the triad of a node's CPUs, which run the reference phase; 300 by default"},
    Option{"dry-run", flag, "", {run, sweep}, "", "Print the plan with its memory and wall time, and stop"},
    Option{"ranks-per-node", whole, "N", {run, sweep}, "", "For a dry run; by default as in this job, or else one for each core or GPU. With --memory, one for each node or GPU"},
    Option{"solver", text, "NAME", {solve, verify}, "", "A solver from 'xhpcg list'. By default solve takes 'auto', and verify 'all'"},
    Option{"preconditioner", text, "NAME", {solve, verify}, "", "One from 'xhpcg list'. By default solve takes 'auto', and verify 'all'"},
    Option{"matrix", path, "FILE", {solve, verify}, "source", "A Matrix Market file, plain, gzipped or in a tar archive; - is standard input. For solve it is the same as MATRIX. verify checks the formats and orderings on it"},
    Option{"generate", text, "NAME", {solve}, "source", "In place of a file, a generator from 'xhpcg list'"},
    Option{"tile", flag, "", {solve}, "", "Repeat MATRIX along the diagonal, up to --rows"},
    Option{"rows", number, "N", {solve}, "", "The size of a generated or tiled matrix"},
    Option{"rhs", path, "FILE", {solve}, "", "b, as a Matrix Market file with a column for each right-hand side; A times a vector of ones by default"},
    Option{"guess", path, "FILE", {solve}, "", "The first x; zero by default"},
    Option{"output", path, "FILE", {solve}, "", "Write x with 17 digits, gzipped if the name ends in .gz"},
    Option{"tolerance", number, "X", {solve}, "", "On the norm of the true b - Ax over that of b; 1e-8 by default"},
    Option{"absolute-tolerance", number, "X", {solve}, "", "On the norm of b - Ax itself; the looser of the two tolerances counts"},
    Option{"max-iterations", number, "N", {solve}, "", "10000 by default"},
    Option{"precision", text, "auto|double", {solve}, "", "auto lets inner iterations and factors use floats until they stall"},
    Option{"exchange", text, "compressed|full", {solve}, "", "Ranks swap only the values that they need (the default), or their bands' whole ranges"},
    Option{"distribution", text, "rows|metis", {solve}, "", "Ranks own consecutive rows (the default), or the parts of a graph partitioning"},
    Option{"format", text, "NAME", {run, verify, solve}, "", "The storage format, as NAME or NAME:KEY=VALUE,... from 'xhpcg list'. run and solve take 'auto', and verify 'all'"},
    Option{"ordering", text, "NAME", {run, verify, solve}, "", "The order of the smoother's rows, as NAME or NAME:KEY=VALUE,... from 'xhpcg list'. run takes 'auto', and verify 'all'"},
    Option{"threads", whole, "N", {run, verify, solve}, "", "Threads per rank; by default OMP_NUM_THREADS, or one for each of the rank's cores"},
    Option{"gpu-mpi", text, "auto|direct|staged", {run, verify, solve}, "", "Whether MPI sends straight from a GPU's memory, or the messages are staged in the host's. auto, the default, is direct where MPI supports it"},
    Option{"ranks", whole, "N", {run, verify, solve, sweep}, "", "The ranks that a dry run plans for, or that a sweep starts; there 'auto' tries each number that fills the node. Otherwise any other number is refused"},
    Option{"repeats", whole, "N", {sweep}, "", "How often each point runs; 1 by default"},
    Option{"launcher", words, "WORDS", {sweep}, "", "What starts a point, such as 'srun -n {ranks} -c {threads}'; by default this build's mpiexec"},
    Option{"title", text, "TEXT", {sweep}, "", "The heading of the page; the setup's name by default"},
    Option{"results", words, "FILES", {compare}, "", "The same as RESULT...: reports, JSON files or folders of them. A baseline comes first"},
    Option{"threshold", text, "P%", {compare}, "", "The loss of speed beyond which it exits with status 1; 5% by default"},
    Option{"csv", path, "FILE", {compare}, "", "Also write a row for each result as CSV"},
    Option{"html", path, "FILE", {run, solve, sweep, compare}, "", "Also write the results as a page with plots"},
    Option{"setup", path, "FILE", every, "", "Read options from a YAML file; flags override it"},
    Option{"json", path, "FILE", every, "", "Also write the results as JSON"},
    Option{"output-dir", path, "DIR", every, "", "Where the files of a run, a sweep or a history go; the working directory by default. A solve adds its page"},
  };
  // clang-format on
  const std::vector<Option> derived = options_of_modules();
  table.insert(std::ranges::find(table, "exchange", &Option::name), derived.begin(), derived.end());
  return table;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// Returns the known name that is a typing error away, or else one that starts alike.
std::optional<std::string_view> likely_meant(std::string_view name,
                                             std::span<const std::string_view> known) {
  const std::string_view nearest = std::ranges::min(
      known, {}, [name](std::string_view key) { return edit_distance(name, key); });
  if (edit_distance(name, nearest) <= (name.size() + 1) / 3) return nearest;
  for (const std::string_view key : known) {
    if (name.starts_with(std::string(key) + '-') || (name.size() >= 3 && key.starts_with(name))) {
      return key;
    }
  }
  return std::nullopt;
}

std::string_view group_of(std::string_view name) {
  const std::string_view group = find_option(name).group;
  return group.empty() ? name : group;
}

}  // namespace

bool Option::applies_to(CommandId command) const {
  return std::ranges::count(commands, command) > 0;
}

std::span<const Option> all_options() {
  static const std::vector<Option> options = make_options();
  return options;
}

const Option& find_option(std::string_view name, std::string_view where, std::string_view prefix,
                          std::span<const std::string_view> other_keys) {
  const std::span<const Option> options = all_options();
  const auto exact = std::ranges::find(options, name, &Option::name);
  if (exact != options.end()) return *exact;
  name = name.substr(0, 80);
  std::vector<std::string_view> known(other_keys.begin(), other_keys.end());
  for (const Option& option : options) known.push_back(option.name);
  const std::optional<std::string_view> nearest = likely_meant(name, known);
  throw InputError("{}unknown option '{}{}'; {}'xhpcg --help' lists all", where, prefix, name,
                   nearest ? fmt::format("the nearest is '{}{}', and ", prefix, *nearest) : "");
}

std::string expand_home(std::string path) {
  if (!path.starts_with('~')) return path;
  const std::string user = path.substr(1, path.find('/') - 1);
  // NOLINTBEGIN(concurrency-mt-unsafe): only one thread reads options
  const char* home = user.empty() ? std::getenv("HOME") : nullptr;
  if (home == nullptr) {
    const passwd* const account = user.empty() ? getpwuid(getuid()) : getpwnam(user.c_str());
    if (account == nullptr) return path;
    home = account->pw_dir;
  }
  // NOLINTEND(concurrency-mt-unsafe)
  return path.replace(0, 1 + user.size(), home);
}

void Settings::set(const Option& option, std::string text, std::string origin) {
  const Value& value =
      values_[option.name] = {.text = std::move(text), .origin = std::move(origin)};
  if (value.text.empty()) throw InputError("{} needs a value", value.origin);
  if (option.kind == Option::Kind::whole && !parse_whole(value.text)) {
    refuse(option.name, "it must be a whole number from 0 to 2147483647");
  }
  if (option.kind == Option::Kind::number && !parse_number(value.text)) {
    refuse(option.name, "it must be a number, 0 or more");
  }
  if (option.kind == Option::Kind::flag && value.text != "true" && value.text != "false") {
    refuse(option.name, "it must be true or false");
  }
}

void Settings::fall_back_on(const Settings& weaker) {
  auto undecided = weaker.values_;
  std::erase_if(undecided, [this](const auto& entry) { return decides(entry.first); });
  values_.merge(undecided);
}

void Settings::overlay(const Settings& stronger) {
  for (const auto& [name, value] : stronger.values_) values_[name] = value;
}

bool Settings::decides(std::string_view name) const {
  return std::ranges::any_of(values_, [group = group_of(name)](const auto& entry) {
    return group_of(entry.first) == group;
  });
}

const Settings::Value* Settings::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : &found->second;
}

std::optional<Index> Settings::whole(std::string_view name) const {
  return parse_whole(text(name));
}

std::optional<Index> Settings::count(std::string_view name, Index most) const {
  const std::optional<Index> value = whole(name);
  if (value && (*value < 1 || *value > most)) {
    refuse(name, fmt::format("it must be from 1 to {}", most));
  }
  return value;
}

std::vector<std::string> Settings::words(std::string_view name) const {
  std::istringstream all(text(name));
  const bool listed = all.view().ends_with(word_end);
  std::vector<std::string> found;
  for (std::string word; listed ? std::getline(all, word, word_end) : all >> word;) {
    found.push_back(word);
  }
  return found;
}

std::optional<double> Settings::number(std::string_view name) const {
  return parse_number(text(name));
}

std::optional<double> Settings::share(std::string_view name) const {
  if (find(name) == nullptr) return std::nullopt;
  std::string number = text(name);
  if (number.ends_with('%')) number.pop_back();
  const double percent = parse_number(number).value_or(100);
  if (percent >= 100) refuse(name, "it must be a percentage below 100, such as 5%");
  return percent / 100;
}

std::string Settings::text(std::string_view name, std::string_view fallback) const {
  const Value* const value = find(name);
  return value != nullptr ? value->text : std::string(fallback);
}

std::string_view Settings::one_of(std::string_view name,
                                  std::initializer_list<std::string_view> words) const {
  const auto* const found = std::ranges::find(words, text(name, *words.begin()));
  if (found == words.end()) {
    refuse(name, fmt::format("it must be {}", fmt::join(words.begin(), words.end(), " or ")));
  }
  return *found;
}

void Settings::refuse(std::string_view name, std::string_view problem) const {
  const Value& value = values_.at(name);
  throw InputError("{} is '{}', but {}", value.origin, value.text, problem);
}

void Settings::refuse_any(std::initializer_list<std::string_view> names,
                          std::string_view problem) const {
  for (const std::string_view name : names) {
    if (find(name) != nullptr) refuse(name, problem);
  }
}

}  // namespace strata
