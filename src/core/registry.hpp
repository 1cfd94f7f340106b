#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/rules.hpp"

namespace strata {

struct ModuleInfo {
  std::string_view name;
  Rules rules;
  std::string_view description;
  /// Among the modules that a run's rules allow, the highest preference is the default.
  int preference = 0;
};

/// The modules of one kind. `Module` has a static `kind` and a ModuleInfo named `info`.
template <class Module>
class Registry {
 public:
  /// Sorted by name, so that nothing depends on the order in which files were linked.
  static const std::vector<Module>& all() { return modules(); }

  static const Module& find(std::string_view name) {
    const auto named = [name](const Module& candidate) { return candidate.info.name == name; };
    const auto matches = std::ranges::count_if(all(), named);
    if (matches == 1) return *std::ranges::find_if(all(), named);
    if (matches > 1) {
      throw InputError("two {} modules are named '{}'; rename one", Module::kind, name);
    }
    std::string known;
    for (const Module& candidate : all()) {
      known.append(known.empty() ? "" : ", ").append(candidate.info.name);
    }
    throw InputError("there is no {} '{}'; choose from {}", Module::kind, name, known);
  }

  /// The module called `name`, or for an empty name the default under these rules.
  static const Module& choose(std::string_view name, Rules rules) {
    const auto merit = [rules](const Module& candidate) {
      return std::pair(candidate.info.rules <= rules, candidate.info.preference);
    };
    const Module& chosen = name.empty() ? *std::ranges::max_element(all(), {}, merit) : find(name);
    if (chosen.info.rules > rules) {
      throw InputError("the {0} '{1}' is outside the {2} rules; add --rules {3}", Module::kind,
                       chosen.info.name, name_of(rules), name_of(chosen.info.rules));
    }
    return chosen;
  }

  /// A module's file holds one static object of this type.
  struct Entry {
    explicit Entry(const Module& added) noexcept {
      const auto name = [](const Module& other) { return other.info.name; };
      modules().insert(std::ranges::upper_bound(modules(), added.info.name, {}, name), added);
    }
  };

 private:
  static std::vector<Module>& modules() {
    static std::vector<Module> instance;
    return instance;
  }
};

}  // namespace strata
