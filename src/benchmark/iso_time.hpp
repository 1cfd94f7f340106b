// Results give their times in ISO 8601.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace strata {

using WallTime = std::chrono::system_clock::time_point;

/// Returns a text such as "2026-03-14T09:26:53.589Z", which is in UTC.
std::string iso_time(WallTime time);

/// Reads a date and time with a zone, such as "Z" or "+02:00". A fraction of a second is optional.
std::optional<WallTime> parse_iso_time(const std::string& text);

}  // namespace strata
