// A sweep's flag may list several values, as in --ranks 1,2,4, and then makes an axis.
#pragma once

#include "app/settings/study.hpp"

namespace strata {

/// Cuts a flag's text at its commas, except where those belong to one value.
std::vector<std::string> listed_values(const Option& option, std::string_view text);

/// Moves each list from the flags to an axis, and checks all values.
std::vector<Axis> take_axes(Settings& flags);

}  // namespace strata
