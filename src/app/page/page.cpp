#include "app/page/page.hpp"

#include <fmt/format.h>

#include "app/compare/speeds.hpp"
#include "app/page/page_text.hpp"
#include "app/page/results.hpp"

namespace strata {
namespace {

/// The page draws a single result as a sweep of one point.
Json as_sweep(const Json& document, const Command& command) {
  Json sweep = sweep_document(document.value("matrix", "HPCG"), command, {}, 1);
  const Json run{{"status", status_of(document)}, {"result", abridged(document)}};
  add_point(sweep, *command.workload, {}, document.at("options"), std::vector<Json>(1, run));
  return sweep;
}

/// The page ranks only the points that `xhpcg compare` would pair.
void name_problems(Json& sweep) {
  const std::vector<ResultSpeeds> points = sweep_speeds(sweep);
  for (std::size_t k = 0; k < points.size(); ++k) sweep["points"][k]["problem"] = points[k].problem;
}

/// Returns the data from which the page's scripts draw, whose types are in scripts/types.js.
Json page_data(const Json& document) {
  const Command& command = require_command(document.at("command").get<std::string>());
  Json data = command.workload != nullptr ? as_sweep(document, command) : document;
  if (data.contains("points")) name_problems(data);
  return data;
}

}  // namespace

std::string report_page(const Json& document) {
  std::string page(page_text.substr(0, page_text.find(results_marker)));
  // Without a '<', no text of a user's can end the script element. The page's code sets it as text.
  for (const char letter : json_text(page_data(document), -1)) {
    if (letter == '<') {
      page += "\\u003c";
    } else {
      page += letter;
    }
  }
  return page.append(page_text.substr(page_text.find(results_marker) + results_marker.size()));
}

bool is_page_of(std::string_view text, std::string_view command) {
  const std::size_t data = text.find(R"(<script id="results")");
  const std::size_t name = text.find(R"("command":)", data);
  return name != std::string_view::npos &&
         text.substr(name).starts_with(fmt::format(R"("command":"{}")", command));
}

}  // namespace strata
