#include "benchmark/report.hpp"

#include <fmt/format.h>

#include <type_traits>

#include "benchmark/iso_time.hpp"
#include "benchmark/rating.hpp"

namespace strata {
namespace {

/// A heading in the report, under which "heading::key=value" lines are added.
class Section {
 public:
  Section(std::string& text, std::string_view title) : text_(&text), path_(title) {
    text.append(path_).append("=\n");
  }

  [[nodiscard]] Section under(std::string_view title) const {
    return {*text_, fmt::format("{}::{}", path_, title)};
  }

  template <class Value>
  Section& add(std::string_view key, const Value& value) {
    if constexpr (std::is_floating_point_v<Value>) {
      *text_ += fmt::format("{}::{}={:g}\n", path_, key, value);
    } else {
      *text_ += fmt::format("{}::{}={}\n", path_, key, value);
    }
    return *this;
  }

  Section& result(bool passed) { return add("Result", passed ? "PASSED" : "FAILED"); }

 private:
  std::string* text_;
  std::string path_;
};

class Report {
 public:
  Report(const Plan& plan, const Measurements& measured) : plan_(plan), measured_(measured) {}

  /// A partial report leaves out what has not been measured.
  std::string text() && {
    const bool timed = measured_.sets.count() > 0;
    dimensions();
    if (!measured_.levels.empty()) {
      problem();
      memory();
    }
    if (timed) {
      validation();
      performance(Rating(measured_));
    }
    Section strata = own_keys();
    if (timed) own_figures(strata, Rating(measured_));
    const std::vector<std::string> reasons = obstacles(plan_, measured_);
    final_summary(reasons.empty());
    strata.add("Submittable", reasons.empty() ? "yes" : "no");
    for (const std::string& reason : reasons) strata.add("Reason", reason);
    return std::move(text_);
  }

 private:
  Section section(std::string_view title) { return {text_, title}; }
  void banner(std::string_view title) { section(fmt::format("########## {} ##########", title)); }

  void dimensions() {
    const Geometry& geometry = plan_.geometry;
    const auto [nx, ny, nz] = geometry.global_sides();
    const auto [npx, npy, npz] = geometry.process_grid;
    section("Machine Summary")
        .add("Distributed Processes", plan_.ranks)
        .add("Threads per processes", plan_.threads);
    section("Global Problem Dimensions")
        .add("Global nx", nx)
        .add("Global ny", ny)
        .add("Global nz", nz);
    section("Processor Dimensions").add("npx", npx).add("npy", npy).add("npz", npz);
    Section local = section("Local Domain Dimensions");
    local.add("nx", geometry.box[0]).add("ny", geometry.box[1]);
    const auto layers = [&](Index first, Index end) {
      if (first == end) return;
      local.add("Lower ipz", first)
          .add("Upper ipz", end - 1)
          .add("nz", geometry.depth_of_layer(first));
    };
    layers(0, geometry.lower_layers);
    layers(geometry.lower_layers, npz);
  }

  void problem() {
    const auto add_size = [](Section& to, const LevelSize& level) -> Section& {
      return to.add("Number of Equations", level.equations)
          .add("Number of Nonzero Terms", level.nonzeros);
    };
    banner("Problem Summary ");
    section("Setup Information").add("Setup Time", measured_.setup_seconds);
    Section system = section("Linear System Information");
    add_size(system, measured_.levels.front());
    Section grids = section("Multigrid Information")
                        .add("Number of coarse grid levels", level_count - 1)
                        .under("Coarse Grids");
    for (int depth = 1; depth < level_count; ++depth) {
      add_size(grids.add("Grid Level", depth), measured_.levels[depth])
          .add("Number of Presmoother Steps", 1)
          .add("Number of Postsmoother Steps", 1);
    }
  }

  /// The optimised arrays replace the generated ones, so they are counted with their levels.
  void memory() {
    const LevelSize& finest = measured_.levels.front();
    banner("Memory Use Summary ");
    Section grids = section("Memory Use Information")
                        .add("Total memory used for data (Gbytes)", measured_.bytes() / 1e9)
                        .add("Memory used for OptimizeProblem data (Gbytes)", 0)
                        .add("Bytes per equation (Total memory / Number of Equations)",
                             measured_.bytes() / static_cast<double>(finest.equations))
                        .add("Memory used for linear system and CG (Gbytes)", finest.bytes / 1e9)
                        .under("Coarse Grids");
    for (int depth = 1; depth < level_count; ++depth) {
      grids.add("Grid Level", depth).add("Memory used", measured_.levels[depth].bytes / 1e9);
    }
  }

  void validation() {
    banner("V&V Testing Summary ");
    const Section spectral =
        section("Spectral Convergence Tests").result(measured_.spectral.passed());
    const auto add_solves = [&](std::string_view title, const SpectralTest::Solves& solves) {
      spectral.under(title)
          .add("Maximum iteration count", solves.most_iterations())
          .add("Expected iteration count", solves.allowed_iterations);
    };
    add_solves("Unpreconditioned", measured_.spectral.plain);
    add_solves("Preconditioned", measured_.spectral.preconditioned);
    section("Departure from Symmetry |x'Ay-y'Ax|/(2*||x||*||A||*||y||)/epsilon")
        .result(measured_.symmetry.passed())
        .add("Departure for SpMV", measured_.symmetry.matrix_departure)
        .add("Departure for MG", measured_.symmetry.multigrid_departure);

    banner("Iterations Summary ");
    const Count sets = measured_.sets.count();
    section("Iteration Count Information")
        .result(measured_.calibration.reached_target)
        .add("Reference CG iterations per set", reference_iterations)
        .add("Optimized CG iterations per set", measured_.calibration.iterations)
        .add("Total number of reference iterations", sets * reference_iterations)
        .add("Total number of optimized iterations", sets * measured_.calibration.iterations);

    if (!measured_.unfinished.empty()) return;
    banner("Reproducibility Summary ");
    section("Reproducibility Information")
        .result(measured_.reproducibility.passed())
        .add("Scaled residual mean", measured_.reproducibility.mean)
        .add("Scaled residual variance", measured_.reproducibility.variance);
  }

  void performance(const Rating& rating) {
    const TimedSets& sets = measured_.sets;
    const Work& work = rating.work;
    const auto kernels = rating.kernels;
    banner("Performance Summary (times in sec)");
    Section times = section("Benchmark Time Summary");
    times.add("Optimization phase", measured_.optimization_seconds);
    for (const Rating::Kernel& kernel : kernels) times.add(kernel.name, kernel.cost.seconds);
    times.add("Total", sets.seconds);

    Section flops = section("Floating Point Operations Summary");
    for (const Rating::Kernel& kernel : kernels) {
      flops.add(fmt::format("Raw {}", kernel.name), kernel.flops);
    }
    flops.add("Total", work.flops())
        .add("Total with convergence overhead", work.flops() * rating.credit);

    constexpr std::string_view fully_charged =
        "Total with convergence and optimization phase overhead";
    const double bytes = work.bytes_read + work.bytes_written;
    section("GB/s Summary")
        .add("Raw Read B/W", work.bytes_read / sets.seconds / 1e9)
        .add("Raw Write B/W", work.bytes_written / sets.seconds / 1e9)
        .add("Raw Total B/W", bytes / sets.seconds / 1e9)
        .add(fully_charged, bytes * rating.credit / rating.charged_seconds / 1e9);

    Section rates = section("GFLOP/s Summary");
    for (const Rating::Kernel& kernel : kernels) {
      rates.add(fmt::format("Raw {}", kernel.name), kernel.flops / kernel.cost.seconds / 1e9);
    }
    rates.add("Raw Total", work.flops() / sets.seconds / 1e9)
        .add("Total with convergence overhead", work.flops() * rating.credit / sets.seconds / 1e9)
        .add(fully_charged, rating.gflops);

    section("User Optimization Overheads")
        .add("Optimization phase time (sec)", measured_.optimization_seconds)
        .add("Optimization phase time vs reference SpMV+MG time",
             measured_.optimization_seconds / measured_.reference.seconds_per_iteration);
    if (!measured_.unfinished.empty()) return;
    section("DDOT Timing Variations")
        .add("Min DDOT MPI_Allreduce time", sets.reduction_seconds.least)
        .add("Max DDOT MPI_Allreduce time", sets.reduction_seconds.most)
        .add("Avg DDOT MPI_Allreduce time", sets.reduction_seconds.mean);
  }

  Section own_keys() {
    Section strata = section("Strata HPCG");
    if (!measured_.unfinished.empty()) strata.add("Partial report", "yes");
    strata.add("Started", plan_.origin.started).add("Hosts", plan_.origin.hosts);
    if (!plan_.origin.job_id.empty()) strata.add("Job ID", plan_.origin.job_id);
    strata.add("Version", plan_.build.version)
        .add("Commit", plan_.build.commit)
        .add("Compiler", plan_.build.compiler)
        .add("MPI", plan_.build.mpi)
        .add("Processor", plan_.build.processor)
        .add("Rules", name_of(plan_.rules))
        .add("Format", measured_.modules.format.text())
        .add("Ordering", measured_.modules.ordering.text())
        .add("Techniques", plan_.techniques.listed());
    Section groups = strata.under("Modules by rank");
    for (const RankGroup& group : measured_.rank_groups) {
      groups.add("Ranks", group.ranks)
          .add("Format", group.format)
          .add("Ordering", group.ordering)
          .add("Techniques", group.techniques)
          .add("Processor", group.processor)
          .add("Compiler", group.compiler)
          .add("Commit", group.commit);
    }
    return strata;
  }

  void own_figures(const Section& strata, const Rating& rating) {
    if (measured_.unfinished.empty()) {
      // This avoids the word PASSED, because harnesses count it and expect only HPCG's own four.
      strata.under("Proof")
          .add("Problem and solution are right", measured_.proof.passed() ? "yes" : "no")
          .add("True scaled residual of the last set", measured_.proof.true_residual);
    }
    Section traffic = strata.under("Counted traffic");
    for (const Rating::Kernel& kernel : rating.kernels) {
      traffic.add(fmt::format("{} (GB)", kernel.name), kernel.cost.bytes / 1e9)
          .add(fmt::format("{} (GB per sec)", kernel.name), kernel.cost.gbs());
    }
    traffic.add("All (GB per sec)", rating.achieved_gbs);
    if (measured_.unfinished.empty()) {
      traffic.add("STREAM triad (GB per sec)", measured_.stream_gbs);
    }
    Section levels = strata.under("Multigrid levels");
    for (int depth = 0; const LevelCosts& level : measured_.sets.levels) {
      levels.add("Level", depth++);
      for (const LevelStep& step : level_steps) {
        levels.add(fmt::format("{} (sec)", step.name), (level.*step.cost).seconds)
            .add(fmt::format("{} (GB per sec)", step.name), (level.*step.cost).gbs());
      }
    }
    const auto [least, most] = std::ranges::minmax(rating.set_gflops);
    strata.under("Sets")
        .add("Slowest (GFLOP per sec)", least)
        .add("Fastest (GFLOP per sec)", most)
        .add("Last tenth over first tenth", rating.last_over_first())
        .add("Start", iso_time(measured_.sets.start_time))
        .add("End", iso_time(measured_.sets.end_time));
    energy(strata, rating);
    Section ranks = strata.under("Slowest ranks");
    for (const RankTimes& times : slowest(measured_.sets.ranks)) {
      ranks.add("Rank", times.rank)
          .add("Host", times.host())
          .add("Compute time (sec)", times.compute_seconds)
          .add("Wait time (sec)", times.wait_seconds);
    }
  }

  void energy(const Section& strata, const Rating& rating) const {
    if (!rating.watts) return;
    Section drawn = strata.under("Energy");
    for (const DomainEnergy& part : measured_.sets.energy.domains) {
      drawn.add(fmt::format("{} (J)", part.name()), part.joules);
    }
    drawn.add("Mean power (W)", *rating.watts);
    if (rating.gflops_per_watt) drawn.add("GFLOP per sec and W", *rating.gflops_per_watt);
  }

  void final_summary(bool submittable) {
    Section summary = section("Final Summary");
    if (!measured_.valid()) {
      summary.add("HPCG result is", "INVALID.")
          .add("Please review the YAML file contents",
               "You may NOT submit these results for consideration.");
      return;
    }
    const Rating rating(measured_);
    // Harnesses accept neither an exponent nor a number without a point.
    const auto fixed = [](double gflops) { return fmt::format("{:.6f}", gflops); };
    if (plan_.rules == Rules::research) {
      summary.add("Research result in GFLOP/s", fixed(rating.gflops))
          .add("This result cannot be submitted", "The research rules are looser than HPCG's.");
      return;
    }
    summary.add("HPCG result is VALID with a GFLOP/s rating of", fixed(rating.gflops))
        .add("HPCG 2.4 rating for historical reasons is", fixed(rating.historical_gflops));
    for (const char* kernel : {"DotProduct", "SPMV", "MG", "WAXPBY"}) {
      summary.add(fmt::format("Reference version of Compute{} used", kernel), "no");
    }
    if (submittable) {
      summary.add("Please upload results from the YAML file contents to",
                  "http://hpcg-benchmark.org");
      return;
    }
    if (measured_.sets.seconds >= official_seconds) {
      summary.add("This result cannot be submitted", "The reasons follow.");
      return;
    }
    summary.add("Results are valid but execution time (sec) is", measured_.sets.seconds);
    if (plan_.seconds == 0) {
      summary.add(
          "You have selected the QuickPath option",
          "Results are official for legacy installed systems with confirmation from the HPCG "
          "Benchmark leaders.");
    } else {
      summary.add("Official results execution time (sec) must be at least", official_seconds);
    }
  }

  const Plan& plan_;
  const Measurements& measured_;
  std::string text_ = "HPCG-Benchmark\nversion=3.1\nRelease date=March 28, 2019\n";
};

}  // namespace

std::string official_report(const Plan& plan, const Measurements& measured) {
  return Report(plan, measured).text();
}

std::string official_log(const Plan& plan, const Measurements& measured) {
  std::string text =
      fmt::format("Process 0 of {} is alive with {} threads.\n", plan.ranks, plan.threads);
  for (const auto* solves : {&measured.spectral.plain, &measured.spectral.preconditioned}) {
    for (int call = 0; const SpectralTest::Solve& solve : solves->solves) {
      text += fmt::format("Call [{}] Number of Iterations [{}] Scaled Residual [{:g}]\n", call++,
                          solve.iterations, solve.scaled_residual);
    }
  }
  text += fmt::format(
      "Departure from symmetry (scaled) for SpMV abs(x'*A*y - y'*A*x) = {:g}\n"
      "Departure from symmetry (scaled) for MG abs(x'*Minv*y - y'*Minv*x) = {:g}\n",
      measured.symmetry.matrix_departure, measured.symmetry.multigrid_departure);
  for (int call = 0; const double residual : measured.proof.spmv_residuals) {
    text += fmt::format("SpMV call [{}] Residual [{:g}]\n", call++, residual);
  }
  for (int call = 0; const double residual : measured.sets.residuals) {
    text += fmt::format("Call [{}] Scaled Residual [{:g}]\n", call++, residual);
  }
  if (measured.sets.count() > 0) {
    const Rating rating(measured);
    for (std::size_t set = 0; set < rating.set_gflops.size(); ++set) {
      text += fmt::format("Set [{}] Ended at [{:g}] GFLOP/s [{:g}]\n", set, measured.sets.ends[set],
                          rating.set_gflops[set]);
    }
  }
  for (const RankTimes& times : measured.sets.ranks) {
    text += fmt::format("Rank [{}] Host [{}] Compute [{:g}] Wait [{:g}]\n", times.rank,
                        times.host(), times.compute_seconds, times.wait_seconds);
  }
  if (!measured.unfinished.empty()) {
    return text + fmt::format("Stopped during {}.\n", measured.unfinished);
  }
  return text + fmt::format("Difference between computed and exact  = {:g}.\n",
                            measured.sets.solution_error);
}

}  // namespace strata
