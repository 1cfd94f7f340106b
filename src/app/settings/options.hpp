// One table of options drives flags, setup files and help.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "strata/core/error.hpp"
#include "strata/core/parameters.hpp"

namespace strata {

struct Command;

/// Options name their commands by these, so that the table of options links without the commands.
enum class CommandId : std::uint8_t {
  run,
  verify,
  solve,
  sweep,
  compare,
  list,
  options,
  help,
  version
};

struct Option {
  enum class Kind : std::uint8_t { whole, number, text, comma_list, words, path, flag };

  std::string_view name;
  Kind kind;
  /// Help shows this in place of the value.
  std::string placeholder;
  /// These commands take the option. Help names them in this order.
  std::vector<CommandId> commands;
  /// Options of one group come from one source together, so that --nx=32 means 32³ whatever the
  /// files say.
  std::string_view group;
  std::string help;

  [[nodiscard]] bool applies_to(CommandId command) const;
};

/// The table is built on first use. Static initialisers must not call this, because modules may
/// not have registered yet.
std::span<const Option> all_options();

/// Throws for an unknown name. The message starts with `where`, and writes names after `prefix`.
/// It may suggest one of the `other_keys` that are allowed in that place.
const Option& find_option(std::string_view name, std::string_view where = "",
                          std::string_view prefix = "",
                          std::span<const std::string_view> other_keys = {});

/// Replaces a leading ~ or ~user, which no shell has seen in a setup or after an equals sign.
std::string expand_home(std::string path);

inline bool is_input_file(std::string_view option) {
  return option == "matrix" || option == "rhs" || option == "guess";
}

/// This ends each item of a list in the text of an option of the kind `words`.
inline constexpr char word_end = '\n';

/// Settings hold the values that one source gives to options, or those of several sources merged.
class Settings {
 public:
  struct Value {
    std::string text;
    /// This says where the user wrote the value, such as "--nx" or "quick.yaml:3: nx".
    std::string origin;
  };

  /// Throws if the text is not of the option's kind.
  void set(const Option& option, std::string text, std::string origin);
  /// A sweep's flag may list several values, which are checked when they become an axis.
  void set_unchecked(const Option& option, Value value) { values_[option.name] = std::move(value); }
  /// Takes from `weaker` the options that these settings do not decide.
  void fall_back_on(const Settings& weaker);
  /// Takes all that `stronger` gives, and keeps the rest.
  void overlay(const Settings& stronger);
  void erase(std::string_view name) { values_.erase(name); }
  /// Returns whether these settings give this option or another of its group.
  [[nodiscard]] bool decides(std::string_view name) const;

  [[nodiscard]] const Value* find(std::string_view name) const;
  [[nodiscard]] std::optional<Index> whole(std::string_view name) const;
  /// Throws if the option is given and is not from 1 to `most`.
  [[nodiscard]] std::optional<Index> count(std::string_view name, Index most) const;
  [[nodiscard]] std::optional<double> number(std::string_view name) const;
  /// Reads "10%" or "10" as 0.1, and throws unless it is below 100%.
  [[nodiscard]] std::optional<double> share(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name, std::string_view fallback = "") const;
  /// The items of a YAML list stay whole, and a plain text is cut at its spaces.
  [[nodiscard]] std::vector<std::string> words(std::string_view name) const;
  /// Returns `read(text, more...)`, and puts the option's origin in front of any error.
  template <class Read, class... More>
  auto interpret(std::string_view name, std::string_view fallback, const Read& read,
                 More... more) const {
    try {
      return read(text(name, fallback), more...);
    } catch (const InputError& error) {
      if (find(name) == nullptr) throw;
      throw InputError("{}: {}", find(name)->origin, error.what());
    }
  }
  /// The first word is the default. A value that is none of the words is refused.
  [[nodiscard]] std::string_view one_of(std::string_view name,
                                        std::initializer_list<std::string_view> words) const;
  [[nodiscard]] bool flag(std::string_view name) const { return text(name) == "true"; }

  [[nodiscard]] const std::map<std::string_view, Value>& values() const { return values_; }

  /// Throws an error that names where the option was given, its value, and the `problem`.
  [[noreturn]] void refuse(std::string_view name, std::string_view problem) const;
  /// Refuses the first of these options that is given.
  void refuse_any(std::initializer_list<std::string_view> names, std::string_view problem) const;

  /// This is null if the source names no command. The settings that a command gets always have one.
  const Command* command = nullptr;

 private:
  std::map<std::string_view, Value> values_;
};

}  // namespace strata
