#include "benchmark/footprint.hpp"
#include "benchmark/process_grid.hpp"
#include "benchmark/validation.hpp"
#include "benchmark/verification.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

void expect_conformance(Verifier& verifier, const Modules& modules) {
  for (const KernelCheck& comparison : verifier.verify(modules.format)) {
    EXPECT_TRUE(comparison.passed()) << name_of(modules) << ", " << comparison.kernel << ": "
                                     << comparison.hpcg_error << ", " << comparison.random_error;
  }
}

void expect_conformance(const Geometry& geometry, const Modules& modules) {
  Verifier verifier(world(), geometry, modules.ordering);
  expect_conformance(verifier, modules);
}

TEST(RanksConformance, EveryFormatWithEveryOrdering) {
  const Geometry geometry{.process_grid = default_process_grid(world().size()),
                          .box = {24, 16, 16}};
  std::map<std::string, Verifier> verifiers;
  for (const Modules& modules : all_module_pairs()) {
    expect_conformance(
        verifiers.try_emplace(modules.ordering.text(), world(), geometry, modules.ordering)
            .first->second,
        modules);
  }
}

TEST(RanksConformance, BoxLargeEnoughForPlaneByPlaneColorsAndPortions) {
  const Geometry geometry{.process_grid = default_process_grid(world().size()),
                          .box = {24, 24, 40}};
  expect_conformance(geometry, default_configuration(geometry).modules);
}

TEST(RanksConformance, UnevenDepths) {
  const Index across = world().size() > 2 && world().size() % 2 == 0 ? 2 : 1;
  const Index layers = world().size() / across;
  const Geometry geometry{.process_grid = {1, across, layers},
                          .box = {16, 16, 24},
                          .lower_layers = layers / 2,
                          .lower_depth = 16};
  expect_conformance(geometry, default_configuration(geometry).modules);
}

TEST(Conformance, BoxDeepEnoughForEachThreadsWavefront) {
  const Geometry geometry{.box = {16, 16, 256}};
  expect_conformance(geometry, default_configuration(geometry).modules);
}

TEST(Conformance, WavefrontsAndGraphsChangeNoBit) {
  const auto residuals = [](const char* techniques) {
    Configuration configuration = default_configuration({.box = {32, 16, 64}});
    configuration.techniques = Techniques::named(techniques, Rules::standard);
    return Problem(world(), configuration).solve({.max_iterations = 3});
  };
  const std::vector<double> plain = residuals("zero-guess,kept-sums,fused-vectors");
  EXPECT_EQ(residuals("zero-guess,kept-sums,fused-vectors,wavefront,gpu-wavefront"), plain);
  EXPECT_EQ(residuals("zero-guess,kept-sums,fused-vectors,graphs"), plain);
}

TEST(Footprint, ForecastIsJustUnderTheRealSize) {
  // Under, so that --size 25% is certain to fill a quarter.
  std::vector<Choice<FormatModule>> formats = Formats::allowed_by(Rules::research);
  formats.push_back(Formats::choose("sell:bits=32"));
  for (const Choice<FormatModule>& format : formats) {
    Configuration configuration = default_configuration({.box = {64, 64, 64}});
    configuration.modules.format = format;
    configuration.techniques = Techniques::allowed_by(Rules::strict);
    const Count before = allocated_bytes();
    const Problem problem(world(), configuration);
    const auto real = static_cast<double>(allocated_bytes() - before);
    EXPECT_THAT(forecast_footprint(configuration.geometry.box, format).timed / real,
                testing::AllOf(testing::Gt(0.95), testing::Le(1)))
        << format.text();
  }
}

TEST(RanksValidation, TakesTheOfficialIterationsAndRestoresTheProblem) {
  Problem problem(world(),
                  default_configuration(
                      {.process_grid = default_process_grid(world().size()), .box = {16, 16, 16}}));
  const double before = problem.solve({.max_iterations = 3}).back();
  const SpectralTest spectral = test_spectrum(problem);
  // Ten clusters of eigenvalues cannot take fewer than ten iterations.
  EXPECT_THAT(spectral.plain.most_iterations(), testing::AllOf(testing::Ge(10), testing::Le(12)));
  EXPECT_TRUE(spectral.passed());
  EXPECT_EQ(problem.solve({.max_iterations = 3}).back(), before);
}

TEST(Cg, StopsAtOnceOnASolvedSystem) {
  Problem problem(world(), default_configuration({.box = {16, 16, 16}}));
  const Vector zero = problem.matrix().space().zeros("zero");
  EXPECT_THAT(problem.solve(zero, &problem.multigrid(), {.max_iterations = 5}), testing::IsEmpty());
}

}  // namespace
}  // namespace strata
