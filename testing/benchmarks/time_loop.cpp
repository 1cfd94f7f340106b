// Times the library in a time loop of small solves: implicit steps of a 2D heat equation, each of
// which starts from the last one's x. It shows how much of a step is spent outside the iterations.
#include <fmt/format.h>

#include "strata/session.hpp"

namespace strata {
namespace {

constexpr int steps = 200;

struct HeatEquation {
  HeatEquation(const Communicator& world, Count side) {
    const Count rows = side * side;
    for (Count row = share_start(rows, world.size(), world.rank());
         row < share_start(rows, world.size(), world.rank() + 1); ++row) {
      for (const Count column : {row - side, row - 1, row, row + 1, row + side}) {
        const bool beside = column / side == row / side || column % side == row % side;
        if (column < 0 || column >= rows || !beside) continue;
        columns.push_back(column);
        values.push_back(column == row ? 5 : -1);
      }
      offsets.push_back(std::ssize(columns));
      start.push_back(static_cast<double>(row * 7919 % 13));
    }
  }

  std::vector<Count> offsets{0};
  std::vector<Count> columns;
  std::vector<double> values;
  std::vector<double> start;
};

/// Prints the mean of all steps but the first, which sets up.
void time_steps(const Communicator& world, std::string_view name, const HeatEquation& equation,
                const std::function<Outcome(std::span<const double>, std::span<double>)>& solve) {
  std::vector<double> x = equation.start;
  std::vector<double> b = x;
  solve(b, x);
  Cost all;
  double solve_seconds = 0;
  double kernel_seconds = 0;
  Count iterations = 0;
  for (int step = 0; step < steps; ++step) {
    std::ranges::transform(x, equation.start, b.begin(), [&](double last, double source) {
      return last + std::sin(step) * source;
    });
    const Outcome outcome = metered(all, [&] { return solve(b, x); });
    if (!is_success(outcome.status)) throw InternalError("{} has failed", name);
    solve_seconds += outcome.solve_seconds;
    iterations += outcome.iterations;
    for (const auto& kernel : outcome.report.kernels) kernel_seconds += kernel.cost.seconds;
  }
  if (!world.is_root()) return;
  const auto rest = [&](double seconds) {
    return seconds > 0 ? fmt::format("{:.0f}%", 100 * (1 - seconds / all.seconds)) : "-";
  };
  fmt::print("{:<34}{:>10.1f}{:>12.1f}{:>16}{:>18}\n", name, 1e6 * all.seconds / steps,
             static_cast<double>(iterations) / steps, rest(solve_seconds), rest(kernel_seconds));
}

void time_size(const Session& session, Count side) {
  const Communicator& world = session.world();
  const HeatEquation equation(world, side);
  const CsrView<double> a{equation.offsets, equation.columns, equation.values};
  if (world.is_root()) {
    fmt::print("\n{:<34}{:>10}{:>12}{:>16}{:>18}\n", fmt::format("{} rows", side * side),
               "µs a step", "iterations", "outside solve", "outside kernels");
  }
  for (const char* method : {"auto", "cg", "gmres", "sap"}) {
    const Options options{{"solver", method}};
    Solver<double> solver(world, a, options);
    time_steps(world, fmt::format("{}, Session::solve", method), equation,
               [&](auto b, auto x) { return session.solve(a, b, x, options); });
    time_steps(world, fmt::format("{}, Solver", method), equation,
               [&](auto b, auto x) { return solver.solve(b, x); });
    time_steps(world, fmt::format("{}, Solver with update_values", method), equation,
               [&](auto b, auto x) {
                 solver.update_values(equation.values);
                 return solver.solve(b, x);
               });
  }
}

}  // namespace
}  // namespace strata

int main() try {
  const strata::Session session;
  for (const strata::Count side : {16, 32, 100}) strata::time_size(session, side);
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
