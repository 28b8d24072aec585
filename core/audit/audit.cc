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

// Those that the data set marks as absent, or as not exhaustively labelled, cannot be missing.
void drop_excused(const Scene& image, Findings& findings) {
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.kind == kMissingLabel &&
           (std::ranges::contains(image.excused, finding.suggestion) ||
            std::ranges::contains(image.claims, Claim{finding.suggestion, 0}));
  });
}

// `is_labelled` says whether somebody has been through the image.
Findings check_image(const Audit& audit, const Query& query, const ImageScenes& image,
                     const ImageContent& content, bool is_labelled, Judgement& judgement) {
  Predictor& model = *audit.model;
  const Scene& first = image.front();
  const bool of_labels = query.kinds[kWrongLabel] || query.kinds[kMissingLabel];
  if ((of_labels || query.kinds[kOddBox]) && model.why_too_small().empty())
    judgement = model.judge(image, content);
  Subject subject{model, image, content, query, judgement};
  // In an image that is only tagged, no box is expected.
  const bool has_boxes = !true_regions(image).empty();
  const bool expects_boxes = is_labelled && (has_boxes || first.tags.empty());
  if (model.has_critic() && first.has_pixels &&
      ((query.kinds[kMissingLabel] && expects_boxes) ||
       ((query.kinds[kOddBox] || query.kinds[kEmptyBox]) && has_boxes)))
    subject.critique = model.criticise(image, content.front());
  Findings found;
  if (of_labels) check_labels(subject, found);
  if (query.kinds[kOddBox] || query.kinds[kDuplicateBox]) check_boxes(subject, found, audit.job);
  check_critique(subject, expects_boxes, found);
  if (is_labelled && (!first.claims.empty() || !first.box_claims.empty()))
    check_claims(subject, found, audit.job);
  drop_excused(first, found);
  drop_repeats(found);
  return found;
}

void check_images(const Audit& audit, const Query& query, Findings& findings) {
  if ((query.kinds & kOfObjects).none()) return;
  LabelledSplits splits(audit.records);
  Batches batches(audit.corpus, audit.job);
  for (std::vector<ImageScenes> batch; !(batch = batches.next()).empty();) {
    std::vector<bool> is_labelled;
    for (const ImageScenes& image : batch) {
      const Scene& first = image.front();
      const bool is_seen =
          audit.model->has_critic() || !first.claims.empty() || !first.box_claims.empty();
      is_labelled.push_back(!given_labels(image).empty() ||
                            (is_seen && splits.includes(first.split)));
    }
    std::vector<Judgement> judgements(batch.size());
    std::vector<Findings> found(batch.size());
    for_each_image(batch, audit.corpus.loader(), audit.job,
                   [&](size_t index, const ImageContent& content) {
                     found[index] = check_image(audit, query, batch[index], content,
                                                is_labelled[index], judgements[index]);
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
    check_aliases(audit.records, *audit.model, query, findings, audit.job);
  std::erase_if(findings, std::bind_front(&Verdicts::covers, audit.records.verdicts()));
  std::ranges::stable_sort(findings, std::greater(), &Finding::score);
  return findings;
}

}  // namespace scene::audit
