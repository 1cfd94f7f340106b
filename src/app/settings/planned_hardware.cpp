#include "app/settings/planned_hardware.hpp"

#include <cmath>

#include "app/machine.hpp"

namespace strata {
namespace {

/// The CPUs of a GPU node are taken to have this triad, unless an option gives it.
constexpr double usual_host_gbs = 300;

double read_node_bytes(const Settings& settings) {
  const double bytes = parse_bytes(settings.text("memory")).value_or(0);
  if (bytes < 1e6 || bytes > 1e15) {
    settings.refuse("memory", "it must be one node's memory with a unit, such as 512GiB or 1.5TB");
  }
  return bytes;
}

std::optional<double> read_gbs(const Settings& settings, std::string_view name) {
  const std::optional<double> gbs = settings.number(name);
  if (gbs && (*gbs < 0.1 || *gbs > 1e7)) {
    settings.refuse(name, "it must be one node's bandwidth in GB/s, such as 750");
  }
  return gbs;
}

std::optional<NodeBandwidth> read_bandwidth(const Settings& settings, bool has_gpus) {
  const std::optional<double> gbs = read_gbs(settings, "bandwidth");
  if (!gbs || !has_gpus) {
    settings.refuse_any({"host-bandwidth"}, "it needs --bandwidth and --gpus-per-node");
  }
  if (!gbs) return std::nullopt;
  return NodeBandwidth{
      .device_gbs = *gbs,
      .host_gbs = has_gpus ? read_gbs(settings, "host-bandwidth").value_or(usual_host_gbs) : *gbs};
}

}  // namespace

PlannedHardware::PlannedHardware(const Settings& settings)
    : gpus_per_node(settings.count("gpus-per-node", 1024).value_or(0)),
      node_bytes(read_node_bytes(settings)),
      ranks_per_node(requested_ranks_per_node(settings).value_or(std::max(1, gpus_per_node))),
      ranks(ranks_on_nodes(settings, ranks_per_node)
                .value_or(requested_ranks(settings).value_or(ranks_per_node))),
      bandwidth(read_bandwidth(settings, gpus_per_node > 0)) {
  ranks_per_node = std::min(ranks_per_node, ranks);
  if (gpus_per_node == 0 && settings.flag("per-gpu")) {
    settings.refuse("per-gpu", "the planned nodes have no GPU; add --gpus-per-node");
  }
  if (gpus_per_node > 0 && ranks_per_node % gpus_per_node != 0) {
    settings.refuse("gpus-per-node", fmt::format("a node's {} rank(s) cannot share so many equally",
                                                 ranks_per_node));
  }
}

std::optional<int> ranks_on_nodes(const Settings& settings, int ranks_per_node) {
  const std::optional<int> nodes = settings.count("nodes", most_ranks / ranks_per_node);
  if (!nodes) return std::nullopt;
  const int ranks = *nodes * ranks_per_node;
  if (requested_ranks(settings).value_or(ranks) != ranks) {
    settings.refuse("ranks", fmt::format("{} node(s) of {} rank(s) have {}; leave it out", *nodes,
                                         ranks_per_node, ranks));
  }
  return ranks;
}

std::optional<int> requested_ranks_per_node(const Settings& settings) {
  const std::optional<int> given = settings.count("ranks-per-node", most_ranks);
  const std::optional<int> ranks = requested_ranks(settings);
  const std::optional<int> nodes = settings.count("nodes", most_ranks);
  return !given && ranks && nodes ? divide_up(*ranks, *nodes) : given;
}

std::optional<double> parse_bytes(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
  std::erase(upper, ' ');
  constexpr std::string_view prefixes = "KMGT";
  const std::size_t at = upper.find_first_of(prefixes);
  if (at == std::string::npos) return std::nullopt;
  const std::optional<double> number = parse_number(upper.substr(0, at));
  const std::string rest = upper.substr(at + 1);
  if (!number || (!rest.empty() && rest != "IB" && rest != "B")) return std::nullopt;
  return *number * std::pow(rest == "B" ? 1000 : 1024, prefixes.find(upper[at]) + 1);
}

}  // namespace strata
