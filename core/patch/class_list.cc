#include "core/patch/class_list.h"

#include <yaml-cpp/yaml.h>

#include <ranges>

#include "core/formats/files.h"
#include "core/formats/read/yolo_config.h"

namespace scene::patch {
namespace {

using Names = std::map<int64_t, std::string>;

// A scalar as the text spells it, with its quotes.
std::string_view spelling_of(const YAML::Node& scalar, std::string_view text) {
  const std::string_view rest = text.substr(std::min<size_t>(text.size(), scalar.Mark().pos));
  if (!rest.starts_with('"') && !rest.starts_with('\''))
    return rest.substr(0, scalar.Scalar().size());
  size_t end = 1;
  while (end < rest.size()) {
    const bool escapes = rest[0] == '"' ? rest[end] == '\\' : rest.substr(end).starts_with("''");
    if (!escapes && rest[end] == rest[0]) break;
    end += escapes ? 2 : 1;
  }
  return rest.substr(0, end + 1);
}

// In the quotes of its neighbour. Without any, only a word that no YAML takes for something else.
std::string spelt_like(std::string_view neighbour, const std::string& name) {
  constexpr std::array kSpecial{"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  const std::string lower = formats::lower_case(name);
  const bool is_word =
      lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_- ") == std::string::npos &&
      lower[0] >= 'a' && !std::ranges::contains(kSpecial, lower);
  YAML::Emitter yaml;
  if (neighbour.starts_with('\'')) {
    yaml << YAML::SingleQuoted;
  } else if (neighbour.starts_with('"') || !is_word) {
    yaml << YAML::DoubleQuoted;
  }
  yaml << name;
  return yaml.c_str();
}

void rewrite_names(const YAML::Node& list, const Names& old, const Names& wanted, Text& text) {
  const std::string_view all = text.old();
  std::string_view last;
  std::string_view last_key;
  for (int64_t position = 0; const auto& entry : list) {
    const int64_t number = list.IsMap() ? entry.first.as<int64_t>() : position++;
    last = spelling_of(list.IsMap() ? entry.second : entry, all);
    last_key = list.IsMap() ? spelling_of(entry.first, all) : last;
    if (old.contains(number) && old.at(number) != wanted.at(number))
      text.replace(last, spelt_like(last, wanted.at(number)));
  }
  const bool is_flow = list.Style() == YAML::EmitterStyle::Flow;
  const std::string_view before(all.begin(), last_key.begin());
  const std::string_view after(last.end(), all.end());
  const std::string lead =
      is_flow ? ", " : concat(text.line_end(), before.substr(before.find_last_of("\r\n") + 1));
  // A comment stays on its line.
  const std::string_view end = is_flow ? last : after.substr(0, after.find_first_of("\r\n"));
  for (const auto& [number, name] : wanted) {
    if (!old.contains(number))
      text.insert_after(
          end, concat(lead, list.IsMap() ? concat(number, ": ") : "", spelt_like(last, name)));
  }
}

void rewrite_yaml(const Names& old, const Names& wanted, Text& text) {
  std::string source(text.old());
  if (text.line_end() == "\r") std::ranges::replace(source, '\r', '\n');
  for (const auto& entry : YAML::Load(source)) {
    const std::string key = formats::lower_case(entry.first.Scalar());
    if (key == "names") rewrite_names(entry.second, old, wanted, text);
    if (key == "nc" && entry.second.IsScalar() && wanted.size() != old.size())
      text.replace(spelling_of(entry.second, text.old()), std::to_string(wanted.size()));
  }
}

void rewrite_lines(const Names& old, const Names& wanted, Text& text) {
  std::vector<std::string_view> lines = formats::lines_of(text.old());
  std::erase(lines, "");
  for (const auto& [number, name] : wanted) {
    if (old.contains(number)) {
      if (name != old.at(number)) text.replace(lines.at(number), name);
    } else if (lines.empty()) {
      text.append_line(name);
    } else {
      text.insert_after(lines.back(), text.line_end() + name);
    }
  }
}

// Reading the result shows whether the file had a form that the rewriting knows.
bool rewrite(const fs::path& file, const std::vector<std::string>& added, Draft& draft,
             std::map<std::string, int64_t>& numbers) {
  Text& text = draft.files.edit(file);
  const size_t mark = text.old_bytes().size() - text.old().size();
  try {
    const Names old = formats::parse_yolo_config(file, std::string(text.old())).names;
    Names wanted = old;
    for (const auto& [rename, pending] : draft.renames)
      wanted[rename.number.value_or(-1)] = rename.now;
    int64_t next = 0;
    for (const formats::DatasetLabel& label : draft.dataset.labels)
      next = std::max(next, label.number.value_or(0) + 1);
    for (const std::string& name : added) wanted[numbers[name] = next++] = name;
    (formats::is_yaml(file) ? rewrite_yaml : rewrite_lines)(old, wanted, text);
    if (formats::parse_yolo_config(file, text.result().substr(mark)).names == wanted) return true;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the caller reports it.
  }
  text.restore();
  return false;
}

}  // namespace

std::map<std::string, int64_t> patch_class_list(Draft& draft) {
  const fs::path& file = draft.dataset.class_list;
  const std::vector<std::string> added = new_labels(draft);
  std::map<std::string, int64_t> numbers;
  if (added.empty() && draft.renames.empty()) return numbers;
  if (!file.empty() && draft.files.holds(file) && rewrite(file, added, draft, numbers))
    return numbers;
  for (const auto& [rename, pending] : draft.renames)
    pending->problem = "the data set has no list of classes that can be changed safely";
  return {};
}

}  // namespace scene::patch
