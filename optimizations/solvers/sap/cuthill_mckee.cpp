#include "optimizations/solvers/sap/cuthill_mckee.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace strata::sap {
namespace {

class Search {
 public:
  explicit Search(const Neighbors& graph) : graph_(&graph), seen_in_(graph.vertices()) {}

  /// Appends the component of `start`, from a far end of it, if it has not been yet.
  void add_component(Index start) {
    constexpr int most_trials = 5;
    if (seen_in_[start] != 0) return;
    const std::size_t first = order_.size();
    Index depth = 0;
    for (int trial = 0; trial < most_trials; ++trial) {
      order_.resize(first);
      const auto [levels, last_level] = spread_from(start);
      if (levels <= std::exchange(depth, levels) || levels == 1) break;
      start = *std::ranges::min_element(std::span(order_).subspan(last_level), {}, [this](Index v) { return rank(v); });
    }
  }

  [[nodiscard]] std::pair<Index, Index> rank(Index vertex) const {
    return {static_cast<Index>(graph_->of(vertex).size()), vertex};
  }
  [[nodiscard]] const std::vector<Index>& order() const { return order_; }

 private:
  /// Breadth first, neighbours by degree. Returns the levels, and where the last starts in the order.
  std::pair<Index, std::size_t> spread_from(Index start) {
    seen_in_[start] = ++searches_;
    Index levels = 0;
    std::size_t level = order_.size();
    order_.push_back(start);
    for (std::size_t next = level; next < order_.size(); ++levels) {
      level = next;
      for (const std::size_t end = order_.size(); next < end; ++next) {
        const std::size_t found = order_.size();
        for (const Index other : graph_->of(order_[next])) {
          if (seen_in_[other] == searches_) continue;
          seen_in_[other] = searches_;
          order_.push_back(other);
        }
        if (order_.size() > found + 1) std::ranges::sort(std::span(order_).subspan(found), {}, [this](Index v) { return rank(v); });
      }
    }
    return {levels, level};
  }

  const Neighbors* graph_;
  std::vector<Count> seen_in_;
  Count searches_ = 0;
  std::vector<Index> order_;
};

/// Fills in the half-bandwidth, and returns a measure of the work within the envelope.
double measure(const Neighbors& graph, Narrowed& order) {
  double work = 0;
  for (Index vertex = 0; vertex < graph.vertices(); ++vertex) {
    Index width = 0;
    for (const Index other : graph.of(vertex)) width = std::max(width, order.place[vertex] - order.place[other]);
    order.half_bandwidth = std::max(order.half_bandwidth, width);
    work += static_cast<double>(width) * width;
  }
  return work;
}

}  // namespace

Narrowed narrow(const Neighbors& graph) {
  const Index size = graph.vertices();
  Narrowed same{.place = std::vector<Index>(size)};
  std::iota(same.place.begin(), same.place.end(), 0);
  if (size == 0) return same;

  Search search(graph);
  search.add_component(std::ranges::min(same.place, {}, [&](Index v) { return search.rank(v); }));
  for (Index vertex = 0; vertex < size; ++vertex) search.add_component(vertex);
  Narrowed reversed{.place = std::vector<Index>(size)};
  for (Index i = 0; i < size; ++i) reversed.place[search.order()[i]] = size - 1 - i;
  return measure(graph, reversed) < measure(graph, same) ? reversed : same;
}

}  // namespace strata::sap
