#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "core/base/matrix.h"

namespace scene::counts {

// Of a document, a term or an author. The number 3 and the text '3' differ, as in SQL.
using Name = std::variant<int64_t, std::string_view>;

std::string quoted(const Name& name);

// Names in ascending order, numbers first. A name's place is its number in a model.
struct Names {
  std::vector<int64_t> numbers;
  std::vector<std::string> texts;

  Index size() const { return std::ssize(numbers) + std::ssize(texts); }
  Name operator[](Index place) const;
  // -1 for a name that is not among them.
  int32_t place_of(const Name& name) const;

  static void fields(auto& self, auto&& field) {
    field("numbers", self.numbers);
    field("texts", self.texts);
  }
};

// Numbers names as they come.
class NameCollector {
 public:
  int32_t add(const Name& name);
  // The names, and for each number that add() gave, its place among them.
  std::pair<Names, std::vector<int32_t>> sorted() const;

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<int64_t, int32_t> numbers_;
  std::unordered_map<std::string, int32_t, TextHash, std::equal_to<>> texts_;
};

}  // namespace scene::counts
