#include "core/patch/json_text.h"

#include "core/formats/files.h"

namespace scene::patch {
namespace {

// Takes the next value or key off the text, with the marks and the space before it.
std::string_view take_value(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t\r\n,:")));
  size_t end = 0;
  for (int depth = 0; end < rest.size(); ++end) {
    const char letter = rest[end];
    if (letter == '"') {
      for (++end; end < rest.size() && rest[end] != '"';) end += rest[end] == '\\' ? 2 : 1;
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if (depth == 0 && std::string_view("]}, \t\r\n:").contains(letter)) {
      break;
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  const std::string_view value = rest.substr(0, end);
  rest.remove_prefix(value.size());
  return value;
}

}  // namespace

JsonText::JsonText(std::string_view text) : whole_(formats::trimmed(text)) {
  if (!whole_.starts_with('[') && !whole_.starts_with('{')) return;
  std::string_view rest = whole_.substr(1);
  for (std::string_view first; !(first = take_value(rest)).empty();)
    parts_.push_back(whole_.front() == '{' ? Part{first, take_value(rest)} : Part{{}, first});
}

std::string_view JsonText::operator[](std::string_view key) const {
  std::string_view found;
  for (const auto& [quoted, value] : parts_) {
    if (quoted.size() != key.size() + 2) continue;
    if (quoted.substr(1, key.size()) == key) return value;
    if (formats::equal_but_for_case(quoted.substr(1, key.size()), key)) found = value;
  }
  return found;
}

std::string_view JsonText::whole_of(size_t part) const {
  const auto& [key, value] = parts_.at(part);
  return key.empty() ? value : spanning(key, value);
}

std::string JsonText::separator() const {
  if (parts_.size() > 1) return std::string(between(whole_of(0), whole_of(1)));
  const std::string_view lead = parts_.empty() ? "" : between(whole_.substr(0, 1), whole_of(0));
  return concat(',', lead.empty() ? " " : lead);
}

void JsonText::rewrite(const std::set<size_t>& removed, const std::vector<std::string>& added,
                       Text& text) const {
  size_t first_kept = 0;
  while (removed.contains(first_kept)) ++first_kept;
  for (const size_t item : removed) {
    const std::string_view own = whole_of(item);
    if (item > first_kept) {
      text.replace({whole_of(item - 1).end(), own.end()}, "");
    } else {
      text.replace({own.begin(), item + 1 < parts_.size() ? whole_of(item + 1).begin() : own.end()},
                   "");
    }
  }
  if (added.empty()) return;
  text.insert_after(parts_.empty() ? whole_.substr(0, 1) : parts_.back().value,
                    (first_kept < parts_.size() ? separator() : "") + joined(added, separator()));
}

std::string JsonText::member_text(const std::string& key, const std::string& value) const {
  return concat('"', key, '"', parts_.empty() ? ": " : between(parts_[0].key, parts_[0].value),
                value);
}

void JsonText::add_member(const std::string& key, const std::string& value, Text& text) const {
  rewrite({}, {member_text(key, value)}, text);
}

std::string JsonText::enclosed(const std::vector<std::string>& parts) const {
  if (parts_.empty()) return joined(parts, ", ");
  return concat(between(whole_.substr(0, 1), whole_of(0)), joined(parts, separator()),
                between(parts_.back().value, whole_.substr(whole_.size() - 1)));
}

std::string JsonText::list_like(const std::vector<std::string>& items) const {
  return "[" + enclosed(items) + "]";
}

std::string JsonText::object_like(
    const std::vector<std::pair<std::string, std::string>>& members) const {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const auto& [key, value] : members) parts.push_back(member_text(key, value));
  return "{" + enclosed(parts) + "}";
}

}  // namespace scene::patch
