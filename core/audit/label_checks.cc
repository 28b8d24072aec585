#include "core/audit/checks.h"
#include "core/base/text.h"

namespace scene::audit {
namespace {

using Counts = std::map<std::string, int>;

// "6 sheep and 1 dog": the commonest few labels, less one of `own`.
std::string company(const Counts& counts, const std::string& own) {
  constexpr size_t kNamed = 3;
  std::vector<std::pair<int, const std::string*>> others;
  for (const auto& [label, count] : counts) {
    if (const int rest = count - (label == own ? 1 : 0); rest > 0)
      others.emplace_back(rest, &label);
  }
  std::ranges::stable_sort(others, std::greater(), [](const auto& entry) { return entry.first; });
  std::string text;
  for (size_t index = 0; index < std::min(others.size(), kNamed); ++index) {
    if (index > 0) text += index + 1 == others.size() ? " and " : ", ";
    text += std::to_string(others[index].first) + " " + *others[index].second;
  }
  return others.size() > kNamed ? text + " and more" : text;
}

// `subject` is such as "This is labelled".
void explain(const char* subject, const LabelOpinion& opinion, const Labels& labels,
             const Counts& counts, Finding& finding) {
  if (opinion.suggestion >= 0) finding.suggestion = labels[opinion.suggestion];
  const auto percent = [](float share) { return concat(" (", rounded(100 * share, 0), "%)"); };
  std::string verdict;
  if (opinion.given < 0) {
    verdict = ", which the model does not know";
  } else if (opinion.probability >= opinion.suggested) {
    verdict = ", which fits" + percent(opinion.probability);
  } else if (opinion.suggestion >= 0) {
    verdict = concat(opinion.looks_like == opinion.suggestion ? ", but it looks like "
                                                              : ", but the scene suggests ",
                     finding.suggestion, percent(opinion.suggested));
  } else {
    verdict = ", which does not fit" + percent(opinion.probability);
  }
  const std::string others = company(counts, finding.label);
  finding.reason = concat(subject, " ", finding.label, verdict, ".",
                          others.empty() ? "" : " The picture also has " + others + ".");
}

}  // namespace

void check_labels(const Subject& subject, Findings& findings) {
  const Judgement& judgement = subject.judgement;
  const Predictor& model = subject.model;
  Counts counts;
  for (const std::string& label : given_labels(subject.image)) ++counts[label];
  for (const auto& [region, opinion] : opinions_by_region(subject.image, judgement)) {
    if (region->label.empty() || !subject.query.wants(kWrongLabel, opinion.wrong)) continue;
    Finding& finding = findings.emplace_back(subject.finding(kWrongLabel, opinion.wrong, region));
    explain("This is labelled", opinion, model.labels(), counts, finding);
    if (region->crowd) finding.reason = "This is a crowd, which is not judged.";
  }
  for (const LabelOpinion& opinion : judgement.tags) {
    if (!subject.query.wants(kWrongLabel, opinion.wrong)) continue;
    Finding& finding = findings.emplace_back(subject.finding(kWrongLabel, opinion.wrong));
    finding.label = model.image_labels()[opinion.given];
    explain("This picture is tagged", opinion, model.image_labels(), counts, finding);
  }
  for (const auto [label, score] : judgement.omissions) {
    // A critic looks for the object itself.
    if (subject.critique || !subject.query.wants(kMissingLabel, score)) continue;
    Finding& finding = findings.emplace_back(subject.finding(kMissingLabel, score));
    finding.suggestion = model.image_labels()[label];
    finding.reason = concat("There is no ", finding.suggestion, ", though pictures with ",
                            company(counts, ""), " nearly always have one.");
  }
}

}  // namespace scene::audit
