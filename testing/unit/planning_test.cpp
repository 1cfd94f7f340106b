#include "app/settings/planned_hardware.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

TEST(Planning, ReadsSizesAsVendorsAndSlurmWriteThem) {
  constexpr double gibibyte = 1U << 30U;
  for (const char* text : {"512GiB", "512G", "512 gib", "0.5T", "524288M"}) {
    EXPECT_EQ(parse_bytes(text), 512 * gibibyte) << text;
  }
  EXPECT_EQ(parse_bytes("1.5TB"), 1.5e12);
  for (const char* text : {"", "512", "GB", "-1GB", "1GBs", "4x80GB", "nanG", "25%"}) {
    EXPECT_EQ(parse_bytes(text), std::nullopt) << text;
  }
}

// The model must follow the kernels, or a plan's rating would go stale when they change.
TEST(Planning, ExpectsTheBytesThatTheKernelsCount) {
  for (const Rules rules : {Rules::strict, Rules::standard, Rules::research}) {
    Configuration configuration = default_configuration({.box = {48, 48, 48}});
    configuration.modules.format = Formats::choose("", rules);
    configuration.techniques = Techniques::allowed_by(rules);
    Problem problem(world(), configuration);
    const auto counted = [&](int iterations) {
      const Count before = world().counters().memory_bytes;
      problem.solve({.max_iterations = iterations});
      return static_cast<double>(world().counters().memory_bytes - before);
    };
    const double expected = iteration_bytes(configuration.geometry.box,
                                            configuration.modules.format, configuration.techniques);
    EXPECT_NEAR((counted(3) - counted(2)) / expected, 1, 0.1) << name_of(rules);
  }
}

}  // namespace
}  // namespace strata
