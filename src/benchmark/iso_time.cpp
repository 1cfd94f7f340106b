#include "benchmark/iso_time.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <cstring>
#include <ctime>

#include "strata/core/parameters.hpp"

namespace strata {

using std::chrono::milliseconds;
using std::chrono::system_clock;

std::string iso_time(WallTime time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(system_clock::to_time_t(second)),
                     std::chrono::floor<milliseconds>(time - second).count());
}

std::optional<WallTime> parse_iso_time(const std::string& text) {
  std::tm fields{};
  const char* const rest = strptime(text.c_str(), "%Y-%m-%dT%T", &fields);
  if (rest == nullptr) return std::nullopt;
  const std::string_view fraction(rest, std::strspn(rest, ".0123456789"));
  const char* const end = strptime(rest + fraction.size(), "%z", &fields);
  // The clock counts nanoseconds, and so ends in 2262.
  constexpr int last_year = 2200;
  const int year = 1900 + fields.tm_year;
  if (end == nullptr || *end != '\0' || year < 1970 || year > last_year) return std::nullopt;
  const std::time_t offset = fields.tm_gmtoff;
  return system_clock::from_time_t(timegm(&fields) - offset) +
         milliseconds(std::lround(1e3 * std::min(parse_number(fraction).value_or(0), 1.0)));
}

}  // namespace strata
