// libFuzzer drives this file. Every parser gets each input, and may answer only with a result or an
// InputError.
#include <cstdint>
#include <functional>

#include "app/compare/speeds.hpp"
#include "app/settings/geometry_options.hpp"
#include "app/settings/run_request.hpp"
#include "app/settings/sources.hpp"
#include "strata/systems/market_syntax.hpp"

namespace strata {
namespace {

void use(const Settings& settings) {
  const RunRequest request(settings);
  choose_geometry(settings, 12,
                  {.fallback = RunRequest::default_box,
                   .side_for_share_of_memory = [](double /*share*/) { return smallest_side; },
                   .official_box = [] { return RunRequest::default_box; }});
}

void parse_matrix(const std::string& lines) {
  std::string_view rest = lines;
  const auto next_line = [&] {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    rest.remove_prefix(line.size());
    return line;
  };
  market::Header header;
  market::parse_banner(next_line(), header);
  while (!rest.empty()) {
    if (!market::parse_sizes(next_line(), header)) continue;
    market::Piece piece;
    market::parse_entries(rest, header, piece);
    if (header.dense && std::ssize(piece.entries) <= header.entries) {
      market::place_in_array(header, 0, piece.entries);
    }
    return;
  }
}

void parse_every_way(const std::string& text) {
  const std::vector<std::string_view> words = pieces(text, ' ');
  const std::array<std::function<void()>, 5> parsers{
      [&] { use(parse_hpcg_dat(text)); }, [&] { use(parse_study(text, "a.yaml").base); },
      [&] {
        // Setting up this parser takes longer than all the others do.
        if (text.find('\n') == std::string::npos) {
          use(parse_command_line({words.begin(), words.end()}));
        }
      },
      [&] { parse_speeds(text, "result"); }, [&] { parse_matrix(text + '\n'); }};
  for (const auto& parse : parsers) {
    try {
      parse();
    } catch (const InputError&) {
      continue;
    }
  }
}

}  // namespace
}  // namespace strata

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  strata::parse_every_way(std::string(data, data + size));
  return 0;
}
