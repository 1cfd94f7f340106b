#include <algorithm>

#include "app/commands.hpp"
#include "app/settings/sources.hpp"
#include "app/settings/yaml_document.hpp"

namespace strata {
namespace {

namespace fs = std::filesystem;

/// An entry is one key of a YAML mapping with its value.
struct YamlEntry {
  std::string key;
  YAML::Node value;
  /// Messages about the entry start with this.
  std::string where;
};

class SetupReader {
 public:
  explicit SetupReader(fs::path path) : path_(std::move(path)) {}

  Study read(const YAML::Node& document) && {
    std::vector<YamlEntry> exclusions;
    for (const YamlEntry& entry :
         entries(document, where(document), "a setup is a list of 'key: value' lines")) {
      if (entry.key == "command") {
        study_.base.command = &require_command(scalar(entry), entry.where);
      } else if (entry.key == "sweep") {
        read_axes(entry);
      } else if (entry.key == "cases") {
        read_cases(entry);
      } else if (entry.key == "exclude") {
        exclusions.push_back(entry);
      } else {
        store(entry, study_.base);
      }
    }
    require_distinct_cases();
    for (const YamlEntry& entry : exclusions) read_exclusions(entry);
    return std::move(study_);
  }

 private:
  [[nodiscard]] std::string where(const YAML::Node& node) const {
    return line_prefix(path_, node.Mark().line);
  }

  /// Aliases let a small file name the same large value over and over.
  void count_bytes(std::size_t bytes, const std::string& at) {
    constexpr std::size_t overhead_per_value = 16;
    constexpr std::size_t most = std::size_t{4} << 20U;
    expanded_bytes_ += bytes + overhead_per_value;
    if (expanded_bytes_ > most) {
      throw InputError("{}this setup expands to over {} MiB; use fewer values or aliases", at,
                       most >> 20U);
    }
  }

  std::vector<YamlEntry> entries(const YAML::Node& mapping, const std::string& at,
                                 std::string_view form) {
    if (!mapping.IsMap()) throw InputError("{}{}", at, form);
    std::vector<YamlEntry> found;
    std::set<std::string> seen;
    for (const auto& pair : mapping) {
      const YamlEntry& entry = found.emplace_back(
          YamlEntry{.key = pair.first.Scalar(), .value = pair.second, .where = where(pair.first)});
      count_bytes(entry.key.size(), entry.where);
      if (entry.key.empty()) throw InputError("{}a key must be a name", entry.where);
      if (!seen.insert(entry.key).second) {
        throw InputError("{}'{}' is given twice; keep one", entry.where, entry.key);
      }
    }
    return found;
  }

  /// Returns a list's items, each under the list's key. A single value counts as a list of one.
  std::vector<YamlEntry> items(const YamlEntry& list) {
    if (!list.value.IsSequence()) return {list};
    std::vector<YamlEntry> found;
    for (const YAML::Node& item : list.value) {
      found.push_back(
          {.key = list.key, .value = item, .where = item.IsNull() ? list.where : where(item)});
      count_bytes(list.key.size(), list.where);
    }
    return found;
  }

  std::string scalar(const YamlEntry& entry) {
    if (!entry.value.IsScalar()) {
      throw InputError("{}{} needs a single value{}", entry.where, entry.key,
                       entry.value.IsSequence() ? "; lists to run in turn go under 'sweep'" : "");
    }
    const std::string& text = entry.value.Scalar();
    count_bytes(text.size(), entry.where);
    if (text.find('\0') != std::string::npos) {
      throw InputError("{}{} holds a zero byte", entry.where, entry.key);
    }
    return text;
  }

  static const Option& option_of(const YamlEntry& entry) {
    if (entry.key == "setup") throw InputError("{}a setup cannot name another setup", entry.where);
    return find_option(entry.key, entry.where, "", section_names);
  }

  /// Returns the value as a flag would give it, but leaves a path as it is written.
  std::string label(const YamlEntry& entry) {
    if (entry.key == case_axis) return scalar(entry);
    const Option::Kind kind = option_of(entry).kind;
    if (kind == Option::Kind::comma_list && entry.value.IsSequence()) {
      std::string names;
      for (const YamlEntry& item : items(entry)) {
        names.append(names.empty() ? "" : ",").append(scalar(item));
      }
      return names.empty() ? "none" : names;
    }
    if (kind == Option::Kind::words && entry.value.IsSequence()) {
      std::string words;
      for (const YamlEntry& item : items(entry)) words += word(item) + word_end;
      return words;
    }
    std::string text = scalar(entry);
    bool truth = false;
    if (kind == Option::Kind::flag && YAML::convert<bool>::decode(entry.value, truth)) {
      return truth ? "true" : "false";
    }
    return text;
  }

  std::string word(const YamlEntry& item) {
    // Without quotes, YAML reads {ranks} as a mapping.
    if (item.value.IsMap() && item.value.size() == 1 && item.value.begin()->second.IsNull()) {
      return fmt::format("{{{}}}", entries(item.value, item.where, "").front().key);
    }
    return scalar(item);
  }

  void store(const YamlEntry& entry, Settings& settings) {
    const Option& option = option_of(entry);
    const std::string text = label(entry);
    const bool is_path = option.kind == Option::Kind::path && !text.empty() && text != "-";
    settings.set(option, is_path ? (path_.parent_path() / expand_home(text)).string() : text,
                 entry.where + entry.key);
  }

  void store_axis_value(const YamlEntry& entry, Settings& settings) {
    if (is_sweep_wide(option_of(entry).name)) {
      throw InputError("{}{} holds for the whole sweep; give it once, at the top", entry.where,
                       entry.key);
    }
    store(entry, settings);
  }

  void add_axis(Axis axis, const std::string& at) {
    if (axis.steps.empty()) throw InputError("{}{} needs at least one value", at, axis.name);
    points_ *= std::ssize(axis.steps);
    if (points_ > most_points) {
      throw InputError("{}this makes {} points or more, and the limit is {}; split the sweep", at,
                       points_, most_points);
    }
    study_.axes.push_back(std::move(axis));
  }

  void read_axes(const YamlEntry& sweep) {
    for (const YamlEntry& list :
         entries(sweep.value, sweep.where, "sweep needs indented lines such as 'size: [32, 64]'")) {
      Axis axis{.name = std::string(option_of(list).name), .steps = {}};
      std::set<std::string> seen;
      for (const YamlEntry& item : items(list)) {
        Axis::Step& step = axis.steps.emplace_back();
        step.label = label(item);
        if (!fills_node(axis.name, step.label)) store_axis_value(item, step.settings);
        if (!seen.insert(step.label).second) {
          throw InputError("{}{} lists '{}' twice; to run a point again, set repeats", item.where,
                           item.key, step.label);
        }
      }
      add_axis(std::move(axis), list.where);
    }
  }

  void read_cases(const YamlEntry& cases) {
    constexpr std::string_view form = "cases needs indented lines such as 'a name: {size: 32}'";
    Axis axis{.name = std::string(case_axis), .steps = {}};
    for (const YamlEntry& one : entries(cases.value, cases.where, form)) {
      Axis::Step& step = axis.steps.emplace_back();
      step.label = one.key;
      if (one.value.IsNull()) continue;
      for (const YamlEntry& entry : entries(one.value, one.where, form)) {
        store_axis_value(entry, step.settings);
      }
    }
    add_axis(std::move(axis), cases.where);
  }

  [[nodiscard]] const Axis* axis_named(std::string_view name) const {
    const auto found = std::ranges::find(study_.axes, name, &Axis::name);
    return found == study_.axes.end() ? nullptr : &*found;
  }

  void require_distinct_cases() const {
    const Axis* const cases = axis_named(case_axis);
    if (cases == nullptr) return;
    for (const Axis::Step& step : cases->steps) {
      for (const auto& [name, value] : step.settings.values()) {
        if (axis_named(name) != nullptr) {
          throw InputError("{} is set by this case and listed under 'sweep'; keep one",
                           value.origin);
        }
      }
    }
  }

  void read_exclusions(const YamlEntry& exclude) {
    constexpr std::string_view form = "exclude needs a list of lines such as '- {size: 32}'";
    constexpr std::size_t most = 1000;
    std::map<std::string, std::set<std::string>> labels;
    for (const Axis& axis : study_.axes) {
      for (const Axis::Step& step : axis.steps) labels[axis.name].insert(step.label);
    }
    for (const YamlEntry& rule : items(exclude)) {
      if (study_.exclusions.size() == most) {
        throw InputError("{}there are over {} exclusions", rule.where, most);
      }
      Exclusion& exclusion = study_.exclusions.emplace_back();
      for (const YamlEntry& list : entries(rule.value, rule.where, form)) {
        if (!labels.contains(list.key)) {
          throw InputError("{}'{}' is not an axis of this sweep, so nothing can be excluded by it",
                           list.where, list.key);
        }
        for (const YamlEntry& item : items(list)) {
          const std::string text = label(item);
          if (!labels[list.key].contains(text)) {
            throw InputError("{}the axis {} has no value '{}'", item.where, item.key, text);
          }
          exclusion[list.key].insert(text);
        }
        if (!exclusion.contains(list.key)) {
          throw InputError("{}{} needs at least one value", list.where, list.key);
        }
      }
      if (exclusion.empty()) throw InputError("{}{}", rule.where, form);
    }
  }

  static constexpr std::array<std::string_view, 4> section_names{"command", "sweep", "cases",
                                                                 "exclude"};

  fs::path path_;
  Study study_;
  Count points_ = 1;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace

Study parse_study(const std::string& text, const fs::path& path) {
  return SetupReader(path).read(load_yaml(text, path));
}

Settings parse_setup(const std::string& text, const fs::path& path) {
  Study study = parse_study(text, path);
  if (!study.axes.empty()) {
    throw InputError("{}this setup is a sweep; run it with 'xhpcg sweep {}'", line_prefix(path, 0),
                     path.string());
  }
  return std::move(study.base);
}

}  // namespace strata
