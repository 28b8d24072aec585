#include "core/audit/aliases.h"

#include <locale>

#include "core/learning/logistic.h"

namespace scene::audit {
namespace {

// In lower case, without the marks that part words.
std::string plain(const std::string& label) {
  std::string letters;
  for (size_t i = 0; i < label.size(); ++i) {
    const auto is_digit = [&](size_t at) {
      return at < label.size() && std::isdigit(label[at], std::locale::classic());
    };
    // A mark before a number may be its sign or its point.
    const bool parts_words = std::string_view(" \t_-.").contains(label[i]) &&
                             (!is_digit(i + 1) || (i > 0 && !is_digit(i - 1)));
    if (!parts_words) letters += std::tolower(label[i], std::locale::classic());
  }
  return letters;
}

bool is_plural(const std::string& many, const std::string& one) {
  return one.size() >= 3 && (many == one + "s" || many == one + "es" ||
                             (one.ends_with('y') && many == one.substr(0, one.size() - 1) + "ies"));
}

// One letter added, dropped or changed, or two swapped. Digits tell labels apart on purpose.
bool is_slip(std::string_view a, std::string_view b) {
  if (std::min(a.size(), b.size()) < 4) return false;
  const auto start = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(start);
  b.remove_prefix(start);
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  const auto has_digit = [](std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos;
  };
  return !has_digit(a) && !has_digit(b) &&
         (std::max(a.size(), b.size()) == 1 ||
          (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]));
}

struct Use {
  std::string label;
  std::string letters;
  int64_t count;
  int number;
};

// The log odds that two spellings are one label, and why.
std::pair<double, const char*> by_spelling(const Use& rarer, const Use& commoner) {
  if (rarer.letters == commoner.letters && !rarer.letters.empty()) {
    // Labels of one letter may be the letters themselves.
    return {rarer.letters.size() == 1 ? -1 : 4, "differ only in case or spacing"};
  }
  if (is_plural(rarer.letters, commoner.letters) || is_plural(commoner.letters, rarer.letters)) {
    return {1, "are the singular and the plural of one word"};
  }
  // Many words are one letter apart, but a slip of the hand is also rare.
  if (is_slip(rarer.letters, commoner.letters)) {
    return {rarer.count * 20 <= commoner.count && rarer.count <= 10 ? 0.7 : -1.5,
            "are one letter apart"};
  }
  return {-20, nullptr};
}

// Which splits have each label.
class Splits {
 public:
  explicit Splits(Records& records) {
    for (const auto& [split, uses] : records.label_uses_by_split()) {
      for (const auto& [label, count] : uses) {
        sizes_[split] += count;
        splits_of_[label].push_back(split);
      }
    }
  }

  // If no split has both: how many uses the less surprising of the two should have had in the
  // other's splits. Otherwise zero.
  double uses_missed(const Use& a, const Use& b) const {
    const auto first = splits_of_.find(a.label);
    const auto second = splits_of_.find(b.label);
    if (first == splits_of_.end() || second == splits_of_.end() ||
        std::ranges::find_first_of(first->second, second->second) != first->second.end())
      return 0;
    const double ratio = size_of(second->second) / size_of(first->second);
    return std::min(static_cast<double>(a.count) * ratio, static_cast<double>(b.count) / ratio);
  }

 private:
  double size_of(const std::vector<std::string>& splits) const {
    int64_t size = 0;
    for (const std::string& split : splits) size += sizes_.at(split);
    return static_cast<double>(size);
  }

  std::map<std::string, int64_t> sizes_;
  std::map<std::string, std::vector<std::string>> splits_of_;
};

// The log odds that two labels are one, and the reasons. `by_looks` is the model's, if it takes
// them for each other.
std::pair<double, std::vector<std::string>> case_for(const Use& rarer, const Use& commoner,
                                                     std::optional<double> by_looks,
                                                     const Splits& splits) {
  auto [odds, spelling] = by_spelling(rarer, commoner);
  if (spelling == nullptr && !by_looks) return {odds, {}};
  std::vector<std::string> why;
  if (spelling != nullptr) why.emplace_back(spelling);
  if (by_looks && *by_looks > -2) {
    odds = spelling == nullptr ? *by_looks : std::max(odds, 0.0) + *by_looks + 2;
    why.emplace_back("cannot be told apart by their looks or their scenes");
  }
  // Chance leaves a label out of a split where it is due this often once in 150 times.
  constexpr double kFewestMissed = 5;
  if (splits.uses_missed(rarer, commoner) >= kFewestMissed) {
    if (why.empty()) why.emplace_back("are taken for each other");
    odds = std::max(odds, -2.0) + 4;
    why.emplace_back("are never in the same split");
  }
  return {odds, why};
}

}  // namespace

void check_aliases(Records& records, const Predictor& model, const Query& query, Findings& findings,
                   Job& job) {
  const std::map<std::string, int64_t> uses = records.label_uses();
  const Splits splits(records);
  std::vector<Use> labels;
  labels.reserve(uses.size());
  for (const auto& [label, count] : uses)
    labels.push_back({label, plain(label), count, model.labels().number_of(label)});
  std::ranges::stable_sort(labels, std::greater(), &Use::count);
  std::map<std::pair<int, int>, double> by_looks;
  for (const Lookalike& pair : model.lookalikes())
    by_looks[std::minmax(pair.first, pair.second)] = pair.same;
  for (const Use& rarer : labels) {
    for (const Use& commoner : std::span(labels.data(), &rarer)) {
      const auto looks = by_looks.find(std::minmax(rarer.number, commoner.number));
      const auto [odds, why] =
          case_for(rarer, commoner,
                   looks == by_looks.end() ? std::nullopt : std::optional(looks->second), splits);
      if (!query.wants(kLabelAlias, sigmoid(odds))) continue;
      findings.push_back(
          {.kind = kLabelAlias,
           .score = std::min(0.99, sigmoid(odds)),
           .label = rarer.label,
           .suggestion = commoner.label,
           .reason = concat('"', rarer.label, "\" (", rarer.count, ") and \"", commoner.label,
                            "\" (", commoner.count, ") ", joined(why, ", and "), ".")});
    }
    job.checkpoint();
  }
}

}  // namespace scene::audit
