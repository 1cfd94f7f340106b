#include "app/page/page.hpp"

#include "app/page/page_text.hpp"
#include "app/page/results.hpp"

namespace strata {
namespace {

Json as_study(const Json& result) {
  const std::string command = result.at("command");
  Json study =
      study_document(command == "run" ? "HPCG" : result.value("matrix", command), command, {}, 1);
  const Json run{{"status", status_of(result)}, {"result", abridged(result)}};
  add_point(study, {}, result.at("options"), std::vector<Json>(1, run));
  return study;
}

}  // namespace

std::string report_page(const Json& document) {
  std::string page(page_text.substr(0, page_text.find(results_marker)));
  // Without a '<', no text of a user's can end the script element. The page's code sets it as text.
  for (const char letter :
       json_text(document.at("command") == "sweep" ? document : as_study(document), -1)) {
    if (letter == '<') {
      page += "\\u003c";
    } else {
      page += letter;
    }
  }
  return page.append(page_text.substr(page_text.find(results_marker) + results_marker.size()));
}

}  // namespace strata
