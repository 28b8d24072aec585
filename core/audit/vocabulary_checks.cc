#include "core/audit/vocabulary_checks.h"

#include "core/base/text.h"
#include "core/corpus/unknown_labels.h"

namespace scene::audit {

void check_vocabulary(const Audit& audit, const Query& query, Findings& findings) {
  const bool judges =
      query.kinds[kWrongLabel] || query.kinds[kMissingLabel] || query.kinds[kOddBox];
  if (!judges && !query.kinds[kUnknownLabel]) return;
  const Labels& known = audit.model->image_labels();
  const auto whole_database = [&] { return audit.records.label_uses(); };
  // Counting the database's labels is quicker than reading many images, and slower than a few.
  constexpr size_t kMany = 1000;
  if (audit.corpus.image_ids().size() > kMany && unknown_labels(known, whole_database()).empty())
    return;
  LabelUses uses;
  for (const int64_t id : audit.corpus.image_ids()) {
    if (const ImageScenes image = audit.corpus.image(id); !image.empty()) count_labels(image, uses);
    audit.job.checkpoint();
  }
  if (judges) require_known_labels(known, uses, whole_database);
  if (!query.kinds[kUnknownLabel]) return;
  for (const auto& [label, count] : unknown_labels(known, uses)) {
    findings.push_back({.kind = kUnknownLabel,
                        .score = 1,
                        .label = label,
                        .reason = concat("The model does not know \"", label, "\" (", count,
                                         "), so it cannot judge this label. Train it again.")});
  }
}

}  // namespace scene::audit
