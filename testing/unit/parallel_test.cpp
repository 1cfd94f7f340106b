#include "parallel/cores.hpp"
#include "testing/unit/support.hpp"

namespace strata {
namespace {

std::string share(int part, int parts) {
  const std::vector<Processors> cores{{0, 4}, {1, 5}, {2, 6}, {3, 7}};
  return describe(united(share_of(cores, part, parts)));
}

TEST(Cores, AreSharedWholeWhileThereAreEnough) {
  EXPECT_EQ(share(0, 1), "0-7");
  EXPECT_EQ(share(1, 2), "2-3,6-7");
  EXPECT_EQ(share(3, 4), "3,7");
  EXPECT_EQ(share(1, 8), "4");
  EXPECT_EQ(share(15, 16), "7");
}

TEST(RanksCommunicator, OneRanksErrorReachesAll) {
  const int last = world().size() - 1;
  const auto work = [&] {
    if (world().rank() == last) throw std::runtime_error(fmt::format("rank {} failed", last));
  };
  EXPECT_THAT([&] { world().fail_together(work); }, refuses(fmt::format("rank {} failed", last)));
}

}  // namespace
}  // namespace strata
