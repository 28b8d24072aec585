#include "core/audit/checks.h"

namespace scene::audit {

bool Query::wants(Kind kind, double score) const {
  return kinds[kind] && score >= min_score && (kind == kWrongLabel || score >= kLeastScore);
}

Finding Subject::finding(Kind kind, double score, const Region* region) const {
  Finding found{kind, score, image.front().image_id, image.front().image};
  if (region != nullptr)
    std::tie(found.region_id, found.label) = std::tie(region->id, region->label);
  return found;
}

std::vector<std::pair<const Region*, LabelOpinion>> opinions_by_region(const ImageScenes& image,
                                                                       const Judgement& judgement) {
  std::vector<std::pair<const Region*, LabelOpinion>> opinions;
  size_t next = 0;
  for (const Scene& scene : image) {
    const bool is_judged = scene.is_judged();
    for (const Region& region : scene.regions) {
      const LabelOpinion opinion =
          is_judged && next < judgement.regions.size() ? judgement.regions[next++] : LabelOpinion();
      opinions.emplace_back(&region, region.crowd ? LabelOpinion() : opinion);
    }
  }
  return opinions;
}

void drop_repeats(Findings& findings) {
  const auto subject_of = [](const Finding& finding) {
    return std::tie(finding.kind, finding.region_id,
                    finding.label.empty() ? finding.suggestion : finding.label);
  };
  std::ranges::stable_sort(findings, std::greater(), &Finding::score);
  std::ranges::stable_sort(findings, {}, subject_of);
  findings.erase(std::ranges::unique(findings, {}, subject_of).begin(), findings.end());
}

}  // namespace scene::audit
