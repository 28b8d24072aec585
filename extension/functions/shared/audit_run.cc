#include "extension/functions/shared/audit_run.h"

#include "core/audit/aliases.h"
#include "core/audit/picture_checks.h"
#include "core/base/hash.h"
#include "core/models/vsim/judgement.h"

namespace scene::sql {
namespace {

using namespace audit;

// Tells an image that has no object from one that nobody has labelled: by the rest of its split.
class LabelledSplits {
 public:
  explicit LabelledSplits(sqlite3* db)
      : share_(db,
               "SELECT avg(EXISTS (SELECT 1 FROM main.scene_annotation WHERE image_id = i.id AND "
               "score IS NULL)) "
               "FROM main.scene_image AS i WHERE split IS ?") {}

  bool includes(const std::string& split) {
    const auto [entry, is_new] = known_.emplace(split, false);
    if (is_new) entry->second = share_.start({text_or_null(split)}).step() && share_.real(0) >= 0.5;
    return entry->second;
  }

 private:
  Statement share_;
  std::map<std::string, bool> known_;
};

void check_images(SceneWork& work, const Query& query, const ImageObserver& observe,
                  Findings& findings) {
  const bool of_labels = query.kinds[kWrongLabel] || query.kinds[kMissingLabel];
  const bool of_boxes = query.kinds[kOddBox] || query.kinds[kDuplicateBox];
  if (!of_labels && !of_boxes) return;
  const bool judges = (of_labels || query.kinds[kOddBox]) && why_too_small(work.model()).empty();
  LabelledSplits splits(work.connection().db);
  for (std::vector<ImageScenes> batch; !(batch = work.next_batch()).empty();) {
    std::vector<bool> has_claims;
    for (const ImageScenes& image : batch) {
      const Scene& first = image.front();
      has_claims.push_back((!first.claims.empty() || !first.box_claims.empty()) &&
                           (!given_labels(image).empty() || splits.includes(first.split)));
    }
    std::vector<Judgement> judgements(batch.size());
    std::vector<Findings> found(batch.size());
    for_each_image(
        batch, work.corpus().loader(), work.job(), [&](size_t index, const ImageContent& content) {
          if (judges)
            judgements[index] = vsim::judge(work.model(), batch[index], content, work.job(),
                                            std::bind_front(&SceneWork::prepared, &work));
          const Subject subject{work.model(), batch[index], content, query, judgements[index]};
          if (of_labels) check_labels(subject, found[index]);
          if (of_boxes) check_boxes(subject, found[index], work.job());
          if (has_claims[index]) check_claims(subject, found[index], work.job());
          drop_repeats(found[index]);
        });
    for (size_t index = 0; observe && index < batch.size(); ++index)
      observe(batch[index], judgements[index]);
    for (Findings& of_image : found) std::ranges::move(of_image, std::back_inserter(findings));
  }
}

// Every picture of the database, since a copy of a chosen one may be anywhere.
std::vector<SummarisedImage> summarise_pictures(SceneWork& work) {
  auto& cache = work.connection().pictures;
  std::vector<SummarisedImage> images;
  std::vector<Scene> unseen;
  std::vector<size_t> place_of_unseen;
  Statement listed(work.connection().db,
                   "SELECT id, name, split, data FROM main.scene_image "
                   "JOIN main.scene_pixels ON image_id = id ORDER BY id");
  work.job().begin("listing pictures", 0);
  while (listed.step()) {
    const SummarisedImage& image = images.emplace_back(SummarisedImage{
        listed.integer(0), listed.text(1), listed.text(2), cache.find(hash_of(listed.bytes(3)))});
    work.job().checkpoint();
    if (image.picture) continue;
    unseen.push_back({image.id, image.name, image.split});
    place_of_unseen.push_back(images.size() - 1);
  }
  work.job().begin("looking at pictures", unseen.size());
  for_each_content(
      unseen, work.corpus().loader(), work.job(), [&](size_t index, const SceneContent& content) {
        images[place_of_unseen[index]].picture = cache.add(
            hash_of(content.pixels), PictureSummary::of(content.pixels), sizeof(PictureSummary));
      });
  return images;
}

void check_pictures(SceneWork& work, const Query& query, Findings& findings) {
  const bool of_copies = query.kinds[kDuplicateImage] || query.kinds[kSplitLeak];
  if ((!of_copies && !query.kinds[kBadPicture]) || work.corpus().image_ids().empty()) return;
  std::vector<SummarisedImage> images = summarise_pictures(work);
  Findings found;
  check_quality(images, query, found);
  if (of_copies) check_copies(std::move(images), query, found, work.job());
  for (Finding& finding : found) {
    if (std::ranges::binary_search(work.corpus().image_ids(), finding.image_id))
      findings.push_back(std::move(finding));
  }
}

void check_names(SceneWork& work, const Query& query, Findings& findings) {
  if (!query.kinds[kLabelAlias]) return;
  Statement counts(work.connection().db,
                   "SELECT l.name, n FROM (SELECT label_id, count(*) AS n FROM "
                   "main.scene_annotation NOT INDEXED "
                   "WHERE score IS NULL GROUP BY 1) JOIN main.scene_label AS l ON l.id = label_id");
  std::map<std::string, int64_t> uses;
  while (counts.step()) uses[counts.text(0)] = counts.integer(1);
  check_aliases(uses, work.model(), query, findings, work.job());
}

void drop_checked(sqlite3* db, Findings& findings) {
  // A suggestion may change with the model, so it counts only where it says what the finding is.
  Statement checked(
      db,
      "SELECT 1 FROM main.scene_checked WHERE image_id IS ?2 AND region_id IS ?3 AND kind = ?1 "
      "AND label IS ?4 AND (suggestion IS ?5 OR kind NOT IN ('missing_label', 'label_alias'))");
  if (!Statement(db, "SELECT 1 FROM main.scene_checked").step()) return;
  std::erase_if(findings, [&](const Finding& finding) {
    return checked
        .start({kKindNames[finding.kind], or_null(finding.image_id), or_null(finding.region_id),
                text_or_null(finding.label), text_or_null(finding.suggestion)})
        .step();
  });
}

}  // namespace

double min_score(Options& options) { return options.real("min_score", 0.5, 0, 1); }

Findings run_audit(SceneWork& work, const Query& query, const ImageObserver& observe) {
  Findings findings;
  check_images(work, query, observe, findings);
  check_pictures(work, query, findings);
  check_names(work, query, findings);
  work.job().clear_progress();
  drop_checked(work.connection().db, findings);
  std::ranges::stable_sort(findings, std::greater(), &Finding::score);
  return findings;
}

}  // namespace scene::sql
