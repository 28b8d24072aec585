#include "core/models/counts/names.h"

#include "core/base/text.h"

namespace scene::counts {
namespace {

template <class Item, class Key>
Index find(const std::vector<Item>& items, const Key& key) {
  const auto found = std::lower_bound(items.begin(), items.end(), key);
  return found != items.end() && *found == key ? found - items.begin() : -1;
}

template <class Map, class Item>
void append_sorted(const Map& map, int32_t first, std::vector<Item>& items,
                   std::vector<int32_t>& places) {
  std::vector<std::pair<Item, int32_t>> entries(map.begin(), map.end());
  std::ranges::sort(entries);
  for (auto& [item, number] : entries) {
    places[number] = first++;
    items.push_back(std::move(item));
  }
}

}  // namespace

std::string quoted(const Name& name) {
  const auto* number = std::get_if<int64_t>(&name);
  return number != nullptr ? concat(*number) : concat('\'', std::get<std::string_view>(name), '\'');
}

Name Names::operator[](Index place) const {
  return place < std::ssize(numbers) ? Name(numbers[place]) : Name(texts[place - numbers.size()]);
}

int32_t Names::place_of(const Name& name) const {
  if (const auto* number = std::get_if<int64_t>(&name))
    return static_cast<int32_t>(find(numbers, *number));
  const Index place = find(texts, std::get<std::string_view>(name));
  return static_cast<int32_t>(place < 0 ? place : place + std::ssize(numbers));
}

int32_t NameCollector::add(const Name& name) {
  const auto next = static_cast<int32_t>(numbers_.size() + texts_.size());
  if (const auto* number = std::get_if<int64_t>(&name))
    return numbers_.try_emplace(*number, next).first->second;
  const auto found = texts_.find(std::get<std::string_view>(name));
  return found != texts_.end()
             ? found->second
             : texts_.emplace(std::get<std::string_view>(name), next).first->second;
}

std::pair<Names, std::vector<int32_t>> NameCollector::sorted() const {
  Names names;
  std::vector<int32_t> places(numbers_.size() + texts_.size());
  append_sorted(numbers_, 0, names.numbers, places);
  append_sorted(texts_, static_cast<int32_t>(numbers_.size()), names.texts, places);
  return {std::move(names), std::move(places)};
}

}  // namespace scene::counts
