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

}  // namespace

void check_aliases(const std::map<std::string, int64_t>& uses, const Predictor& model,
                   const Query& query, Findings& findings, Job& job) {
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
      auto [odds, spelling] = by_spelling(rarer, commoner);
      const auto looks = by_looks.find(std::minmax(rarer.number, commoner.number));
      const bool alike = looks != by_looks.end() && looks->second > -2;
      if (alike)
        odds = spelling == nullptr ? looks->second : std::max(odds, 0.0) + looks->second + 2;
      if (!query.wants(kLabelAlias, sigmoid(odds))) continue;
      std::vector<std::string> why;
      if (spelling != nullptr) why.emplace_back(spelling);
      if (alike) why.emplace_back("cannot be told apart by their looks or their scenes");
      findings.push_back(
          {.kind = kLabelAlias,
           .score = std::min(0.99, sigmoid(odds)),
           .label = rarer.label,
           .suggestion = commoner.label,
           .reason = concat('"', rarer.label, "\" (", rarer.count, ") and \"", commoner.label,
                            "\" (", commoner.count, ") ", why.front(),
                            why.size() > 1 ? ", and " + why.back() : "")});
    }
    job.checkpoint();
  }
}

}  // namespace scene::audit
