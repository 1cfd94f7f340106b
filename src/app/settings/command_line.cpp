#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/commands.hpp"
#include "app/settings/sources.hpp"
#include "strata/core/error.hpp"

namespace strata {
namespace {

void take_file(std::span<const std::string> words, std::string_view option, std::string_view remedy,
               Settings& settings) {
  const std::size_t room = settings.find(option) == nullptr ? 1 : 0;
  if (words.size() > room) throw InputError("'{}' is one file too many; {}", words[room], remedy);
  if (words.empty()) return;
  settings.set(find_option(option), words.front(), fmt::format("the {}", option));
}

/// `all_words` holds what CLI11 did not take as a flag or its value. The command may be left out.
void take_command_and_arguments(std::vector<std::string> all_words, Settings& settings) {
  const auto dat = std::ranges::find_if(all_words, [](const std::string& word) {
    return word.ends_with(".dat") && !word.starts_with('-');
  });
  const Command* const named = all_words.empty() ? nullptr : find_command(all_words.front());
  if (dat != all_words.end() &&
      (dat == all_words.begin() || (named != nullptr && named->takes("hpcg-dat")))) {
    take_file({dat, 1}, "hpcg-dat", "give one", settings);
    all_words.erase(dat);
  }
  std::span<const std::string> words = all_words;
  for (const std::string& word : words) {
    if (!word.starts_with('-') || word == "-" || parse_number(word.substr(1))) continue;
    if (word.starts_with("-n") && word.find_first_not_of("=0123456789", 2) == std::string::npos) {
      throw InputError(
          "'{}' is not understood; give a cube's side with --size, and the ranks to the launcher",
          word);
    }
    const std::size_t start = std::min(word.find_first_not_of('-'), word.size());
    const Option& option = find_option(word.substr(start, word.find('=') - start), "", "--");
    throw InputError("'{}' is not understood; write --{}", word, option.name);
  }
  if (!words.empty() && std::isalpha(static_cast<unsigned char>(words.front()[0])) != 0) {
    settings.command = &require_command(words.front());
    words = words.subspan(1);
  }
  command_or_default(settings).take_arguments(words, settings);
}

using GivenFlags = std::vector<std::pair<const Option*, std::string>>;

/// A sweep's flag may be a list, so its values are checked only when it has been cut.
void take_flags(const GivenFlags& flags, const std::vector<std::string>& words,
                Settings& settings) {
  const bool is_sweep =
      !words.empty() && find_command(words.front()) == &command_of(CommandId::sweep);
  for (const auto& [option, text] : flags) {
    const std::string origin = fmt::format("--{}", option->name);
    if (is_sweep && !is_sweep_wide(option->name) && !text.empty()) {
      settings.set_unchecked(*option, {.text = text, .origin = origin});
    } else {
      settings.set(*option, text, origin);
    }
  }
}

}  // namespace

void take_results(std::span<const std::string> arguments, Settings& settings) {
  if (arguments.empty()) return;
  std::vector<std::string> files = settings.words("results");
  files.insert(files.end(), arguments.begin(), arguments.end());
  std::string list;
  for (const std::string& file : files) list += file + word_end;
  settings.set(find_option("results"), list, "the results");
}

void take_box_and_time(std::span<const std::string> arguments, Settings& settings) {
  constexpr std::array<std::string_view, 4> names{"nx", "ny", "nz", "rt"};
  if (arguments.size() > names.size()) {
    throw InputError("'{}' is one argument too many; give NX NY NZ [RT]", arguments[names.size()]);
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    // As in HPCG, a flag wins over the number in its place.
    if (settings.find(names.at(i)) != nullptr) continue;
    settings.set(find_option(names.at(i)), arguments[i],
                 fmt::format("the argument {}", names.at(i)));
  }
}

void take_matrix(std::span<const std::string> arguments, Settings& settings) {
  take_file(arguments, "matrix", "give one matrix, and vectors with --rhs or --guess", settings);
}

void take_setup(std::span<const std::string> arguments, Settings& settings) {
  take_file(arguments, "setup", "give one setup", settings);
}

Settings parse_command_line(std::vector<std::string> arguments) {
  Settings settings;
  for (const std::string& argument : arguments) {
    if (argument == "--help" || argument == "-h") settings.command = &command_of(CommandId::help);
    if (argument == "--version") settings.command = &command_of(CommandId::version);
  }
  if (settings.command != nullptr) return settings;

  GivenFlags flags;
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  for (const Option& option : all_options()) {
    const std::string flag = fmt::format("--{}", option.name);
    // CLI11 would take the next argument for a value that a script left empty.
    if (std::ranges::count(arguments, flag + "=") > 0) throw InputError("{} needs a value", flag);
    const auto store = [&flags, &option, flag](const std::string& text) {
      if (text.starts_with("--")) throw InputError("{} needs a value", flag);
      flags.emplace_back(&option, option.kind == Option::Kind::path ? expand_home(text) : text);
    };
    if (option.kind == Option::Kind::flag) {
      parser.add_flag(flag)->each(store)->take_last();
    } else {
      parser.add_option(option.name == "rt" ? "-t," + flag : flag)->each(store)->take_last();
    }
  }
  try {
    std::ranges::reverse(arguments);  // CLI11 reads them from the back.
    parser.parse(arguments);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see 'xhpcg --help'", error.what());
  }
  const std::vector<std::string> words = parser.remaining();
  take_flags(flags, words, settings);
  take_command_and_arguments(words, settings);
  return settings;
}

}  // namespace strata
