#pragma once

#include <set>

#include "core/patch/text.h"

namespace scene::patch {

// Where the parts of one list or object stand in JSON text that is known to be valid. The parser
// does not say.
class JsonText {
 public:
  struct Part {
    // With its quotes. Empty in a list.
    std::string_view key;
    std::string_view value;
  };

  // It has no parts if the text starts with another kind of value.
  explicit JsonText(std::string_view text);

  const std::vector<Part>& parts() const { return parts_; }
  // The value of a member, in any letter case. Empty if there is none.
  std::string_view operator[](std::string_view key) const;

  // Of a list: takes out the items at these positions, and adds others at the end.
  void rewrite(const std::set<size_t>& removed, const std::vector<std::string>& added,
               Text& text) const;
  void add_member(const std::string& key, const std::string& value, Text& text) const;

  // Another list or object, laid out as this one is.
  std::string list_like(const std::vector<std::string>& items) const;
  std::string object_like(const std::vector<std::pair<std::string, std::string>>& members) const;

 private:
  std::string_view whole_of(size_t part) const;
  // What stands between two parts, and between a key and its value.
  std::string separator() const;
  std::string member_text(const std::string& key, const std::string& value) const;
  std::string enclosed(const std::vector<std::string>& parts) const;

  std::string_view whole_;
  std::vector<Part> parts_;
};

}  // namespace scene::patch
