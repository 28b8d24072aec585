#include "core/audit/audit.h"

#include <algorithm>

#include "core/audit/aliases.h"
#include "core/audit/checks.h"
#include "core/audit/vocabulary_checks.h"

namespace scene::audit {
namespace {

// Tells an image that has no object from one that nobody has labelled: by the rest of its split.
class LabelledSplits {
 public:
  explicit LabelledSplits(Records& records) : records_(records) {}

  bool includes(const std::string& split) {
    const auto [entry, is_new] = known_.emplace(split, false);
    if (is_new) entry->second = records_.labelled_share(split) >= 0.5;
    return entry->second;
  }

 private:
  Records& records_;
  std::map<std::string, bool> known_;
};

void check_images(const Audit& audit, const Query& query, Findings& findings) {
  const bool of_labels = query.kinds[kWrongLabel] || query.kinds[kMissingLabel];
  const bool of_boxes = query.kinds[kOddBox] || query.kinds[kDuplicateBox];
  if (!of_labels && !of_boxes) return;
  const bool judges = (of_labels || query.kinds[kOddBox]) && audit.model->why_too_small().empty();
  LabelledSplits splits(audit.records);
  Batches batches(audit.corpus, audit.job);
  for (std::vector<ImageScenes> batch; !(batch = batches.next()).empty();) {
    std::vector<bool> has_claims;
    for (const ImageScenes& image : batch) {
      const Scene& first = image.front();
      has_claims.push_back((!first.claims.empty() || !first.box_claims.empty()) &&
                           (!given_labels(image).empty() || splits.includes(first.split)));
    }
    std::vector<Judgement> judgements(batch.size());
    std::vector<Findings> found(batch.size());
    for_each_image(
        batch, audit.corpus.loader(), audit.job, [&](size_t index, const ImageContent& content) {
          if (judges) judgements[index] = audit.model->judge(batch[index], content);
          const Subject subject{*audit.model, batch[index], content, query, judgements[index]};
          if (of_labels) check_labels(subject, found[index]);
          if (of_boxes) check_boxes(subject, found[index], audit.job);
          if (has_claims[index]) check_claims(subject, found[index], audit.job);
          drop_repeats(found[index]);
        });
    for (size_t index = 0; audit.observe && index < batch.size(); ++index)
      audit.observe(batch[index], judgements[index]);
    for (Findings& of_image : found) std::ranges::move(of_image, std::back_inserter(findings));
  }
}

std::vector<SummarisedImage> summarise_pictures(const Audit& audit) {
  std::vector<SummarisedImage> images = audit.records.pictures(audit.job);
  summarise(images, audit.corpus, audit.caches, audit.job);
  return images;
}

void check_pictures(const Audit& audit, const Query& query, Findings& findings) {
  const std::vector<int64_t>& chosen = audit.corpus.image_ids();
  const bool of_copies = query.kinds[kDuplicateImage] || query.kinds[kSplitLeak];
  if ((!of_copies && !query.kinds[kBadPicture]) || chosen.empty()) return;
  std::vector<SummarisedImage> images = summarise_pictures(audit);
  Findings found;
  check_quality(images, query, found);
  if (of_copies) {
    check_copies(Kinship::of(std::move(images), audit.corpus, audit.caches, audit.job), query,
                 audit.records.verdicts(), found);
  }
  for (Finding& finding : found) {
    if (std::ranges::binary_search(chosen, finding.image_id))
      findings.push_back(std::move(finding));
  }
}

}  // namespace

double min_score(Options& options) { return options.real("min_score", 0.5, 0, 1); }

std::string refusal(const Predictor& model, const Query& query) {
  return query.kinds[kWrongLabel] || query.kinds[kMissingLabel] ? model.why_too_small() : "";
}

Kinship find_kinship(const Audit& audit) {
  return Kinship::of(summarise_pictures(audit), audit.corpus, audit.caches, audit.job);
}

Findings run(const Audit& audit, Query query) {
  Findings findings;
  if (audit.model != nullptr) {
    check_vocabulary(audit, query, findings);
    if (!refusal(*audit.model, query).empty()) query.kinds.reset(kWrongLabel).reset(kMissingLabel);
    check_images(audit, query, findings);
  }
  check_pictures(audit, query, findings);
  if (audit.model != nullptr && query.kinds[kLabelAlias])
    check_aliases(audit.records.label_uses(), *audit.model, query, findings, audit.job);
  std::erase_if(findings, std::bind_front(&Verdicts::covers, audit.records.verdicts()));
  std::ranges::stable_sort(findings, std::greater(), &Finding::score);
  return findings;
}

}  // namespace scene::audit
