#include "app/sweep/flag_axes.hpp"

#include "app/sweep/node_filling.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

using testing::ElementsAre;

TEST(FlagAxes, AreCutOnlyAtCommasBetweenValues) {
  const auto values = [](const char* option, const char* text) {
    return listed_values(find_option(option), text);
  };
  EXPECT_THAT(values("ranks", "1,2,4"), ElementsAre("1", "2", "4"));
  EXPECT_THAT(values("size", "[32, 5%]"), ElementsAre("32", "5%"));
  EXPECT_THAT(values("format", "sell:height=8,bits=16"), ElementsAre("sell:height=8,bits=16"));
  EXPECT_THAT(values("format", "csr,sell:height=8,bits=16,hyb:width=3"),
              ElementsAre("csr", "sell:height=8,bits=16", "hyb:width=3"));
  EXPECT_THAT(values("techniques", "overlap,zero-guess"), ElementsAre("overlap,zero-guess"));
  EXPECT_THAT(values("matrix", "a.mtx,b.mtx"), ElementsAre("a.mtx", "b.mtx"));
  EXPECT_THAT(values("reference-cache", "a,b"), ElementsAre("a,b"));
}

TEST(NodeFilling, LeavesNoCoreAndNoGpuIdle) {
  EXPECT_THAT(filling_rank_counts(1, 0), ElementsAre(1));
  EXPECT_THAT(filling_rank_counts(56, 0), ElementsAre(1, 2, 4, 7, 8, 14, 28, 56));
  EXPECT_THAT(filling_rank_counts(64, 4), ElementsAre(4, 8));
  EXPECT_THAT(filling_rank_counts(6, 4), ElementsAre(4));
}

}  // namespace
}  // namespace strata
