#pragma once

#include <string>
#include <string_view>

#include "app/output/json.hpp"

namespace strata {

/// Returns a self-contained HTML page for the JSON of a sweep, a run, a solve or a comparison.
std::string report_page(const Json& document);

/// Returns whether `text` is a page that was made from this command's JSON.
bool is_page_of(std::string_view text, std::string_view command);

}  // namespace strata
