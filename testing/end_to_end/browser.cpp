#include "browser.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace strata {

void Browser::SetUp() {
  if (shell("command -v chromium").status != 0) GTEST_SKIP() << "no chromium on the PATH";
}

nlohmann::json Browser::open(const std::vector<std::string>& pages,
                             const std::string& wanted) const {
  // A window cannot be as narrow as a phone, but a frame can.
  constexpr std::array widths{1280, 400};
  std::string frames = R"(<meta charset="utf-8"><script src=")" SOURCE_DIR
                       R"(/testing/end_to_end/inspect_page.js"></script>)";
  for (const std::string& page : pages) {
    for (const int width : widths) {
      frames += fmt::format(R"(<iframe src="{}" width="{}" height="800" title="{}"></iframe>)",
                            page, width, wanted);
    }
  }
  write("frames.html", frames);
  const Finished browser = shell(
      fmt::format("chromium --headless --disable-gpu --disable-quic --no-first-run "
                  "--disable-background-networking --disable-component-update --disable-sync "
                  "--user-data-dir=profile --enable-logging=stderr --allow-file-access-from-files "
                  "--virtual-time-budget=60000 {} --dump-dom \"file://$PWD/frames.html\"",
                  geteuid() == 0 ? "--no-sandbox" : ""));
  EXPECT_THAT(browser.errors, testing::Not(testing::HasSubstr("Uncaught")));
  const std::size_t start = browser.out.find("SEEN") + 4;
  const nlohmann::json seen =
      nlohmann::json::parse(browser.out.substr(start, browser.out.rfind("SEEN") - start));
  nlohmann::json narrow;
  for (std::size_t k = 0; k < seen.size(); ++k) {
    const int width = widths.at(k % widths.size());
    EXPECT_EQ(seen[k]["flaws"], nlohmann::json::array())
        << pages.at(k / widths.size()) << " at " << width << " px";
    if (width == widths.back()) narrow.push_back(seen[k]);
  }
  return narrow;
}

void Browser::draw(const nlohmann::json& result, const std::string& page) const {
  write("drawn.json", result.dump());
  const Finished drawing = shell("draw_page drawn.json >" + page);
  EXPECT_EQ(drawing.status, 0) << drawing.errors;
}

nlohmann::json figure_of(const nlohmann::json& page, const std::string& title) {
  for (const nlohmann::json& figure : page.at("figures")) {
    if (figure.at("title") == title) return figure;
  }
  return {};
}

}  // namespace strata
