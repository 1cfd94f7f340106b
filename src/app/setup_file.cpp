#include <yaml-cpp/yaml.h>

#include <set>

#include "app/commands.hpp"
#include "app/sources.hpp"
#include "core/error.hpp"

namespace strata {
namespace {

std::string place(const std::filesystem::path& path, const YAML::Mark& mark) {
  return fmt::format("{}:{}: ", path.string(), mark.line + 1);
}

YAML::Node load(const std::string& text, const std::filesystem::path& path) {
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1) {
      throw InputError("{}a second YAML document starts here; a setup is one",
                       place(path, documents[1].Mark()));
    }
    if (documents.empty()) throw InputError("{}:1: this setup holds no options", path.string());
    return documents.front();
  } catch (const YAML::Exception& error) {
    throw InputError(
        "{}this is not valid YAML ({}); write 'key: value' lines, with spaces and no tabs",
        place(path, error.mark), error.msg);
  }
}

std::string text_of(const Option& option, const YAML::Node& value,
                    const std::filesystem::path& path) {
  if (value.IsSequence()) {
    std::string items;
    for (const YAML::Node& item : value) {
      // Aliases could otherwise make a small file's list as long as they like.
      if (!item.IsScalar() || items.size() > 1000) {
        throw InputError("{}{} needs a short list of names", place(path, value.Mark()),
                         option.name);
      }
      items.append(items.empty() ? "" : ",").append(item.Scalar());
    }
    return items.empty() ? "none" : items;
  }
  bool truth = false;
  if (option.kind == Option::Kind::flag && YAML::convert<bool>::decode(value, truth)) {
    return truth ? "true" : "false";
  }
  if (option.kind == Option::Kind::path && !value.Scalar().empty()) {
    return path.parent_path() / value.Scalar();
  }
  return value.Scalar();
}

}  // namespace

Settings parse_setup(const std::string& text, const std::filesystem::path& path) {
  const YAML::Node document = load(text, path);
  if (!document.IsMap()) {
    throw InputError("{}a setup is a list of 'key: value' lines", place(path, document.Mark()));
  }
  Settings settings;
  std::set<std::string> seen;
  for (const auto& entry : document) {
    const std::string where = place(path, entry.first.Mark());
    const std::string& key = entry.first.Scalar();
    if (!seen.insert(key).second) throw InputError("{}'{}' is given twice; keep one", where, key);
    const Option* const option = key == "command" ? nullptr : &find_option(key, where, "");
    if (key == "setup") throw InputError("{}a setup cannot name another setup", where);
    const bool list =
        option != nullptr && option->kind == Option::Kind::list && entry.second.IsSequence();
    if (!entry.second.IsScalar() && !list) {
      throw InputError("{}{} needs a single value", where, key);
    }
    if (option == nullptr) {
      settings.command = find_command(entry.second.Scalar(), where).name;
    } else {
      settings.set(*option, text_of(*option, entry.second, path), where + key);
    }
  }
  return settings;
}

}  // namespace strata
