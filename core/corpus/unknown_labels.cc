#include "core/corpus/unknown_labels.h"

#include <algorithm>

#include "core/base/error.h"

namespace scene {
namespace {

int64_t total(const LabelUses& uses) {
  int64_t sum = 0;
  for (const auto& [label, count] : uses) sum += count;
  return sum;
}

bool are_mostly_unknown(const Labels& known, const LabelUses& uses) {
  return 2 * total(unknown_labels(known, uses)) > total(uses);
}

// "'a', 'b' and 7 more", the commonest first.
std::string first_few(const LabelUses& uses) {
  constexpr size_t kNamed = 5;
  std::vector<std::pair<std::string, int64_t>> labels(uses.begin(), uses.end());
  std::ranges::stable_sort(labels, std::greater(), [](const auto& use) { return use.second; });
  std::vector<std::string> names;
  for (const auto& [label, count] : std::span(labels).first(std::min(kNamed, labels.size())))
    names.push_back(concat('\'', label, '\''));
  const size_t rest = labels.size() - names.size();
  return comma_separated(names) + (rest > 0 ? concat(" and ", rest, " more") : "");
}

}  // namespace

void count_labels(const ImageScenes& image, LabelUses& uses) {
  for (const std::string& label : judged_labels(image)) ++uses[label];
}

LabelUses unknown_labels(const Labels& known, LabelUses uses) {
  std::erase_if(uses, [&](const auto& use) { return known.number_of(use.first) >= 0; });
  return uses;
}

void require_known_labels(const Labels& known, const LabelUses& chosen,
                          const std::function<LabelUses()>& whole_database) {
  if (!are_mostly_unknown(known, chosen) || !are_mostly_unknown(known, whole_database())) return;
  const LabelUses unknown = unknown_labels(known, chosen);
  LabelUses learnt;
  for (Index label = 0; label < known.size(); ++label) learnt[known[label]] = known.counts[label];
  fail("the model does not know ", total(unknown), " of the ", total(chosen),
       " given labels: ", first_few(unknown), ". It knows ", first_few(learnt),
       ". Train it again on this corpus");
}

}  // namespace scene
