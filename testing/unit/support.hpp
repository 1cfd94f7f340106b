#pragma once

#include <gmock/gmock.h>

#include "benchmark/problem.hpp"
#include "core/error.hpp"

namespace strata {

/// The ranks that the tests run on. Suites whose names start with Ranks run on any number, and the
/// others on one.
const Communicator& world();

inline Configuration default_configuration(const Geometry& geometry) {
  return {.geometry = geometry,
          .modules = {.format = &Formats::choose("", Rules::standard),
                      .ordering = &Orderings::choose("", Rules::standard)},
          .techniques = Techniques::allowed_by(Rules::standard)};
}

/// Every format with every ordering.
inline std::vector<Modules> all_module_pairs() {
  std::vector<Modules> pairs;
  for (const FormatModule& format : Formats::all()) {
    for (const OrderingModule& ordering : Orderings::all()) {
      pairs.push_back({.format = &format, .ordering = &ordering});
    }
  }
  return pairs;
}

inline std::string name_of(const Modules& modules) {
  return fmt::format("{} with {}", modules.format->info.name, modules.ordering->info.name);
}

/// Matches a function that throws an InputError with this in its message.
inline auto refuses(const std::string& text) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

}  // namespace strata
