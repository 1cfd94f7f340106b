#include <numeric>

#include "optimizations/solvers/sap/band.hpp"
#include "optimizations/solvers/sap/cuthill_mckee.hpp"
#include "optimizations/solvers/sap/inverse.hpp"
#include "optimizations/solvers/sap/matching.hpp"
#include "strata/systems/rearrange.hpp"
#include "testing/unit/systems.hpp"

namespace strata {
namespace {

/// M⁻¹ b on every rank.
template <class Scalar>
Numbers inverse_times(const Dense& a, const Numbers& b, const std::string& parameters,
                      bool single = false) {
  const System<Scalar> system(rows_of<Scalar>(world(), a));
  const HostCsr<Scalar>& rows = system.rows();
  SolveContext<Scalar> context(system, {});
  sap::Inverse<Scalar> inverse(context);
  inverse.build(sap::Strategy(Parameters("sap", sap::parameters, parameters), single));
  std::vector<Scalar> own;
  for (const Number& value : std::span(b).subspan(rows.first(), rows.count())) {
    own.push_back(scalar_of<Scalar>(value.real(), value.imag()));
  }
  Array<Scalar> z("z", own);
  inverse.apply(z, z);
  std::vector<Count> all(b.size());
  std::iota(all.begin(), all.end(), 0);
  Numbers whole;
  for (const Scalar& value : fetch(world(), rows.partition, z.to_host(), all)) {
    whole.emplace_back(real_part(value), imaginary_part(value));
  }
  return whole;
}

/// The same entries with rows and columns shuffled apart, and rows of very different sizes.
Dense scrambled(const Dense& a, int seed) {
  std::mt19937 random(seed);
  std::vector<std::size_t> columns(a.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::shuffle(columns, random);
  Dense result = a;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double size = std::pow(10.0, static_cast<double>(random() % 9) - 4);
    for (std::size_t j = 0; j < a.size(); ++j) result[i][columns[j]] = size * a[i][j];
  }
  std::ranges::shuffle(result, random);
  return result;
}

TEST(RanksSap, GoldenResiduals) {
  const Dense a = golden_band();
  const Numbers b(66, 1);
  const auto residual = [&](const char* parameters) {
    return residual_of(a, b, inverse_times<double>(a, b, parameters));
  };
  EXPECT_LT(residual("partitions=2"), 1e-14);
  EXPECT_THAT(residual("partitions=4"), about(1.295046899e-4));
  EXPECT_THAT(residual("partitions=4,coupling=decoupled"), about(0.1136458680));
  const auto loops = [&](const char* solver) {
    return solve_dense<double>(world(), a, b, in_double(solver, 1e-10)).second.iterations;
  };
  EXPECT_EQ(loops("sap:partitions=4,coupling=coupled"), 1);
  EXPECT_EQ(loops("sap:partitions=4,coupling=decoupled"), 4);
}

TEST(Sap, GoldenSpikes) {
  const HostCsr<double> rows = rows_of<double>(world(), golden_band());
  for (const bool interleaved : {false, true}) {
    sap::Band<double> band(rows, {.starts = {0, 17, 34, 50, 66},
                                  .half_bandwidth = 4,
                                  .interleaved = interleaved,
                                  .places = {}});
    EXPECT_EQ(band.factor(), 0);
    EXPECT_EQ(band.couple(), 0);
    const std::vector<double> spikes = band.spikes().to_host();
    EXPECT_THAT(spikes.at(3), about(0.1277964182));
    EXPECT_THAT(spikes.at(16 + 3 * 4), about(-0.1957653071));
  }
}

// The plain version knows nothing of ranks, tiles, lanes or the third stage.
TEST(RanksSap, TheInverseIsThePlainOne) {
  struct Case {
    Count size;
    Count half_bandwidth;
    int partitions;
  };
  int seed = 0;
  for (const auto& [size, half_bandwidth, partitions] :
       {Case{1, 0, 1}, Case{9, 0, 4}, Case{50, 1, 25}, Case{131, 17, 3}, Case{203, 2, 50},
        Case{90, 35, 1}, Case{97, 9, 2}}) {
    for (const char* path :
         {"input=banded", "input=sparse,matching=no,reordering=no,third-stage=yes",
          "input=sparse,matching=no,reordering=no,third-stage=no"}) {
      for (const bool coupled : {true, false}) {
        ++seed;
        const bool complex = seed % 4 < 2;
        const bool single = seed % 5 < 2;
        const Dense a = RandomSystem{.size = size,
                                     .half_bandwidth = half_bandwidth,
                                     .dominance = 0.7,
                                     .complex = complex}
                            .matrix(seed);
        const Numbers b = times(a, Numbers(size, 1));
        const std::string parameters =
            fmt::format("{},partitions={},coupling={}coupled,pipelined={}", path, partitions,
                        coupled ? "" : "de", seed % 7 < 3 ? "yes" : "no");
        const Numbers found = complex ? inverse_times<Complex>(a, b, parameters, single)
                                      : inverse_times<double>(a, b, parameters, single);
        const Numbers expected = reference::sap_inverse(a, partitions, coupled)(b);
        double error = 0;
        for (Count i = 0; i < size; ++i) {
          error += std::abs(found[i] - expected[i]) / static_cast<double>(size);
        }
        EXPECT_LT(error, single ? 1e-4 : 1e-12) << parameters << ", seed " << seed;
      }
    }
  }
}

TEST(Sap, APipelineFactorsARaggedEnvelopeExactly) {
  for (int seed = 0; seed < 6; ++seed) {
    const Dense a =
        RandomSystem{.size = 700, .half_bandwidth = 150, .density = 0.004 * (1 + seed * seed)}
            .matrix(seed);
    const Numbers b = times(a, Numbers(a.size(), 1));
    const Numbers x = inverse_times<double>(
        a, b, "input=sparse,matching=no,reordering=no,partitions=1,pipelined=yes", false);
    double error = 0;
    for (const Number& value : x) error += std::abs(value - 1.0);
    EXPECT_LT(error, 1e-9) << "seed " << seed;
  }
}

TEST(RanksSap, TooManyPartitionsAreLowered) {
  EXPECT_EQ(figure_of(expect_solved(golden_band(), options_for("sap:partitions=60")), "partitions"),
            66 / 8);
  const Outcome sparse =
      expect_solved(golden_band(), options_for("sap:partitions=60,input=sparse,reordering=no"));
  EXPECT_EQ(figure_of(sparse, "partitions"), 66 / 5);
}

TEST(RanksSap, PreparationRecoversAScrambledBand) {
  for (int seed = 0; seed < 8; ++seed) {
    const RandomSystem system{
        .size = 150, .half_bandwidth = 3, .dominance = 2, .complex = seed % 2 == 0};
    const std::string solver =
        fmt::format("sap:partitions={},coupling={}coupled", 1 + seed, seed % 3 == 0 ? "de" : "");
    const Outcome outcome =
        expect_solved(scrambled(system.matrix(seed), seed), options_for(solver), system.complex);
    EXPECT_GT(figure_of(outcome, "half_bandwidth_before"), 100);
    EXPECT_LE(figure_of(outcome, "half_bandwidth_after"), 6);
  }
}

TEST(RanksSap, DropOffTakesWholeOuterDiagonals) {
  Dense a = zeros(40);
  for (int i = 0; i < 40; ++i) {
    for (int j = std::max(0, i - 3); j < std::min(40, i + 4); ++j) {
      a[i][j] = std::pow(0.1, std::abs(i - j));
    }
  }
  const auto width = [&](const char* solver) {
    return figure_of(expect_solved(a, options_for(solver)), "half_bandwidth_after");
  };
  EXPECT_EQ(width("sap:drop-off=1e-7"), 3);
  EXPECT_EQ(width("sap:drop-off=1e-5"), 2);
  EXPECT_EQ(width("sap:drop-off=1e-3"), 1);
  EXPECT_EQ(width("sap:drop-off=1"), 0);
  EXPECT_EQ(width("sap:cap=2"), 2);
}

TEST(RanksSap, StrengthensUntilItSolves) {
  Dense a = RandomSystem{.size = 120, .half_bandwidth = 2}.matrix(1);
  a[50] = a[51];
  a[50][50] += 1e-10;
  EXPECT_THAT(expect_solved(a, options_for("sap")).report.notes, notes("moves to double factors"));
  for (int seed = 0; seed < 6; ++seed) {
    const Dense hollow =
        RandomSystem{.size = 200, .half_bandwidth = 5, .dominance = 0}.matrix(seed);
    expect_solved(hollow, options_for("sap"));
    EXPECT_LE(expect_solved(hollow, options_for("sap:pivoting=yes")).iterations, 1);
  }
}

TEST(RanksSap, SaysThatAMatrixIsSingular) {
  for (const Dense& a :
       {Dense{{1, 0, 0}, {2, 0, 0}, {1, 1, 1}}, Dense{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}}) {
    const Outcome outcome = solve_dense<double>(world(), a, {1, 0, 0}, options_for("sap")).second;
    EXPECT_NE(outcome.status, Status::converged);
    EXPECT_THAT(outcome.report.notes, notes("is singular"));
  }
}

TEST(Sap, MatchingFindsTheLargestProductAndScalesToIt) {
  for (int seed = 0; seed < 40; ++seed) {
    const Dense a = scrambled(
        RandomSystem{.size = 6, .half_bandwidth = 5, .density = 0.5, .dominance = 0.2}.matrix(seed),
        seed);
    const HostCsr<double> rows = rows_of<double>(world(), a);
    std::vector<double> moduli = rows.values.to_host();
    for (double& value : moduli) value = std::abs(value);
    const sap::Matching matching =
        sap::match(rows.offsets.on_host(), rows.columns.on_host(), moduli);
    const auto product = [&](const std::vector<Index>& columns) {
      double all = 1;
      for (std::size_t i = 0; i < a.size(); ++i) all *= std::abs(a[i][columns[i]]);
      return all;
    };
    std::vector<Index> order{0, 1, 2, 3, 4, 5};
    double best = product(order);
    while (std::ranges::next_permutation(order).found) best = std::max(best, product(order));
    EXPECT_THAT(product(matching.column), about(best));
    for (Index i = 0; i < 6; ++i) {
      const auto scaled = [&](Index j) {
        return matching.row_scale[i] * std::abs(a[i][j]) * matching.column_scale[j];
      };
      EXPECT_THAT(scaled(matching.column[i]), about(1));
      for (Index j = 0; j < 6; ++j) EXPECT_LE(scaled(j), 1 + 1e-12);
    }
  }
}

TEST(Sap, CuthillMcKeeStraightensEveryComponent) {
  constexpr Index size = 101;
  const sap::Narrowed order = sap::narrow(Neighbors(size, [](const auto& visit) {
    for (Index i = 0; i + 1 < size; ++i) {
      if (i % 25 != 0) visit(i * 37 % size, (i + 1) * 37 % size);
    }
  }));
  EXPECT_EQ(order.half_bandwidth, 1);
  EXPECT_EQ(std::set(order.place.begin(), order.place.end()).size(), size);
}

}  // namespace
}  // namespace strata
