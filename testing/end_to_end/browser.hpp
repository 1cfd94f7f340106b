#pragma once

#include "sandbox.hpp"

namespace strata {

/// Opens pages in headless Chromium, and asks them what they show.
class Browser : public Sandbox {
 public:
  /// Returns what inspect_page.js sees of each page at 400 px. The test fails if it finds a flaw
  /// there or at 1280 px, such as a label that is cut or a menu that does nothing. It searches long
  /// tables for `wanted`.
  [[nodiscard]] nlohmann::json open(const std::vector<std::string>& pages,
                                    const std::string& wanted = "") const;
  /// Writes the page that xhpcg would make of this result.
  void draw(const nlohmann::json& result, const std::string& page) const;

 protected:
  void SetUp() override;
};

/// Returns null if the page has no such figure.
nlohmann::json figure_of(const nlohmann::json& page, const std::string& title);

}  // namespace strata
