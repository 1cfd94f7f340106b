#include "app/screening/screening_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/console.hpp"
#include "app/output/table.hpp"
#include "app/system/process.hpp"
#include "benchmark/host_list.hpp"

namespace strata {
namespace {

constexpr std::size_t most_shown = 12;

std::string without_domain(const std::string& host) { return host.substr(0, host.find('.')); }

bool is_outlier(const ScreenedHost& host) { return host.status != HostStatus::ok; }

/// Returns the few hosts that the terminal has room for, the gravest and slowest first.
std::vector<ScreenedHost> worst(const std::vector<ScreenedHost>& hosts) {
  const auto order = [](const ScreenedHost& host) {
    return std::pair(-static_cast<int>(host.status), host.share_of_median.value_or(0));
  };
  std::vector<ScreenedHost> found(std::min(most_shown, hosts.size()));
  std::ranges::partial_sort_copy(hosts, found, {}, order, order);
  return found;
}

/// Every row has every key, so that the rows also make a CSV file.
Json host_json(const ScreenedHost& host) {
  const HostRun& run = host.run;
  const auto known = [](bool is_known, const auto& value) {
    return is_known ? Json(value) : Json();
  };
  const bool ran = run.sets > 0;
  return {{"host", run.host.text()},
          {"gflops", known(ran, run.gflops)},
          {"stream_gbs", known(ran, run.stream_gbs)},
          {"share_of_median", known(ran && host.share_of_median, host.share_of_median.value_or(0))},
          {"drift", known(run.sets > 1, run.drift)},
          {"residual", known(ran, run.residual)},
          {"status", name_of(host.status)},
          {"reason", host.reason},
          {"gpu", known(!run.gpu.text().empty(), run.gpu.text())},
          {"watts", known(run.watts > 0, run.watts)},
          {"ranks", run.ranks},
          {"threads", known(ran, run.threads)},
          {"iterations", known(ran, run.iterations)},
          {"sets", run.sets}};
}

std::vector<std::string> table_row(const ScreenedHost& host) {
  const Json row = host_json(host);
  const auto cell = [&](const char* key, fmt::format_string<double> form, double scale = 1) {
    return row[key].is_null() ? "-" : fmt::format(form, scale * row[key].get<double>());
  };
  return {host.run.name(),
          cell("gflops", "{:.2f}"),
          cell("share_of_median", "{:.1f}%", 100),
          cell("stream_gbs", "{:.1f}"),
          cell("drift", "{:+.1f}%", 100),
          cell("residual", "{:.16e}"),
          row["status"]};
}

/// A host that is like no other passes unseen, which the user must know.
std::string note_on_peers(const ScreeningResults& results) {
  std::vector<std::string> alone;
  for (const ScreenedHost& host : results.hosts) {
    if (!host.has_peer && !is_outlier(host)) alone.push_back(host.run.name());
  }
  if (alone.empty()) return {};
  const std::size_t count = alone.size();
  alone.resize(std::min<std::size_t>(count, 3));
  return fmt::format(
      "No other valid {} has the ranks, threads, processor and build of {}{}, so nothing confirms "
      "the residual there.\n",
      results.request.unit(), fmt::join(alone, " or "),
      count > alone.size() ? fmt::format(" or {} more", count - alone.size()) : "");
}

/// A few names are written out, because brackets need quotes in a shell.
std::string exclude_list(const ScreeningResults& results) {
  const std::set<std::string> names = results.nodes_to_exclude();
  return names.size() > most_shown ? host_list(names) : fmt::format("{}", fmt::join(names, ","));
}

Json network_json(const NetworkCost& network) {
  return {{"gflops", network.coupled_gflops},
          {"slowest_host", network.slowest.host.text()},
          {"slowest_gflops", network.slowest.gflops},
          {"ideal_gflops", network.ideal_gflops},
          {"share_of_ideal", network.coupled_gflops / network.ideal_gflops},
          {"network_cost", network.share_of_time}};
}

}  // namespace

Count ScreeningResults::outlier_count() const { return std::ranges::count_if(hosts, is_outlier); }

std::set<std::string> ScreeningResults::nodes_to_exclude() const {
  // The first host is the root's, whose name in Slurm shows whether the site drops the domain.
  const bool drops_domain =
      environment_variable("SLURMD_NODENAME") == without_domain(hosts.front().run.host.text());
  std::set<std::string> names;
  for (const ScreenedHost& host : hosts) {
    const std::string name = host.run.host.text();
    if (is_outlier(host)) names.insert(drops_domain ? without_domain(name) : name);
  }
  return names;
}

double ScreeningResults::median_of(double HostRun::* figure) const {
  std::vector<double> values;
  for (const ScreenedHost& host : hosts) {
    if (host.run.sets > 0) values.push_back(host.run.*figure);
  }
  return median(std::move(values));
}

std::string hosts_summary(const ScreeningResults& results) {
  Table table{{std::string(results.request.unit()), "GFLOP/s", "of median", "triad GB/s", "drift",
               "residual", "status"}};
  std::ranges::transform(worst(results.hosts), std::back_inserter(table), table_row);
  const std::size_t hidden = results.hosts.size() + 1 - table.size();
  return fmt::format(
      "\n{}{}\nThe median of {} {}(s) rates {:.2f} GFLOP/s, with a triad of {:.1f} GB/s",
      aligned(table), hidden > 0 ? fmt::format("  and {} more\n", hidden) : "",
      results.hosts.size(), results.request.unit(), results.median_of(&HostRun::gflops),
      results.median_of(&HostRun::stream_gbs));
}

std::string screening_verdict(const ScreeningResults& results, const std::string& exclude_path) {
  std::string text = "\n";
  if (const std::optional<NetworkCost>& network = results.network) {
    text += fmt::format(
        "Coupled, all ranks rate {:.2f} GFLOP/s: {:.1f}% of the {:.2f} that the slowest {}, {}, "
        "allows.\nThe network costs {:.1f}% of an iteration's time.\n",
        network->coupled_gflops, 100 * network->coupled_gflops / network->ideal_gflops,
        network->ideal_gflops, results.request.unit(), network->slowest.name(),
        100 * network->share_of_time);
  }
  const Count outliers = results.outlier_count();
  text +=
      fmt::format("{}\n{}{} outlier(s) among {} {}(s)", results.request.rule.text(),
                  note_on_peers(results), outliers, results.hosts.size(), results.request.unit());
  if (outliers == 0) return text;
  text += ":\n";
  for (const ScreenedHost& host : worst(results.hosts)) {
    if (!is_outlier(host)) continue;
    text += fmt::format("  {} ({}): {}\n", host.run.name(), name_of(host.status), host.reason);
  }
  if (outliers > Count{most_shown}) {
    text += fmt::format("  and {} more in {}\n", outliers - Count{most_shown}, nodes_file);
  }
  constexpr std::size_t longest_list = 1000;
  const std::string list = exclude_list(results);
  return text + fmt::format("To leave them out: --exclude={}",
                            shell_word(list.size() > longest_list ? exclude_path : list));
}

Json screening_json(const ScreeningResults& results) {
  Json rows = Json::array();
  for (const ScreenedHost& host : results.hosts) rows.push_back(host_json(host));
  const Json screening{{"unit", results.request.per_gpu ? "gpu" : "node"},
                       {"rule", results.request.rule.text()},
                       {"threshold", results.request.rule.threshold},
                       {"median_gflops", results.median_of(&HostRun::gflops)},
                       {"median_stream_gbs", results.median_of(&HostRun::stream_gbs)},
                       {"outliers", results.outlier_count()},
                       {"exclude", exclude_list(results)},
                       {"coupled", results.network ? network_json(*results.network) : Json()}};
  return {{"screening", screening}, {"nodes", std::move(rows)}};
}

std::string nodes_csv(const ScreeningResults& results) {
  Json rows;
  for (const ScreenedHost& host : results.hosts) rows.push_back(host_json(host));
  return csv_text(table_of(rows, all_digits));
}

}  // namespace strata
