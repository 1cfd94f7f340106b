#include "benchmark/provenance.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "benchmark/host_list.hpp"
#include "benchmark/iso_time.hpp"

namespace strata {
namespace {

TEST(HostList, JoinsConsecutiveNumbersAndKeepsTheirZeros) {
  EXPECT_EQ(host_list({}), "");
  EXPECT_EQ(host_list({"login", "n7"}), "login,n7");
  EXPECT_EQ(host_list({"n8", "n9", "n10", "n12"}), "n[8-10,12]");
  EXPECT_EQ(host_list({"n09", "n10", "n011", "n1"}), "n[1,09-10,011]");
  EXPECT_EQ(host_list({"r1n1", "r1n2", "r2n1"}), "r1n[1-2],r2n1");
  EXPECT_EQ(host_list({"c1-ib.hpc2.org", "c2-ib.hpc2.org"}), "c[1-2]-ib.hpc2.org");
  EXPECT_EQ(host_list({"1", "2", "n99999999999999999999"}), "[1-2],n99999999999999999999");

  std::set<std::string> machine;
  for (int node = 1; node <= 10'000; ++node) machine.insert(fmt::format("nid{:06}", node));
  machine.erase("nid000100");
  EXPECT_EQ(host_list(machine), "nid[000001-000099,000101-010000]");
}

TEST(IsoTime, IsInUtcAndReadsOtherZones) {
  const WallTime time{std::chrono::milliseconds(1'773'480'413'089)};
  EXPECT_EQ(iso_time(time), "2026-03-14T09:26:53.089Z");
  EXPECT_EQ(parse_iso_time("2026-03-14T09:26:53.089Z"), time);
  EXPECT_EQ(parse_iso_time("2026-03-14T11:26:53+02:00"), time - std::chrono::milliseconds(89));
  for (const char* bad :
       {"", "yesterday", "2026-03-14", "2026-03-14T09:26:53Z or so", "9999-01-01T00:00:00Z"}) {
    EXPECT_EQ(parse_iso_time(bad), std::nullopt) << bad;
  }
}

}  // namespace
}  // namespace strata
