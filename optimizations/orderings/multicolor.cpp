#include "optimizations/orderings/graph_tools.hpp"

namespace strata {
namespace {

Ordering multicolor(const Graph& graph, const Parameters& parameters) {
  const Turns turns = color_rows(graph, parameters);
  return order_by_group(turns.of_row, turns.count);
}

constexpr std::array parameters{color_order};

const Orderings::Entry entry({
    .info = {.name = "multicolor",
             .rules = Rules::strict,
             .description = "Independent colours, the coarse rows last; SIMD and threads in each",
             .preference = 1,
             .parameters = parameters},
    .order = multicolor,
});

}  // namespace
}  // namespace strata
