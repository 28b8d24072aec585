#include "core/audit/checks.h"

namespace scene::audit {

bool Query::wants(Kind kind, double score) const {
  return wants_however_unlikely(kind, score) && (kind == kWrongLabel || score >= kLeastScore);
}

Finding Subject::finding(Kind kind, double score, const Region* region) const {
  Finding found{kind, score, image.front().image_id, image.front().image};
  found.among_tags = !model.has_regions() || !image.front().tags.empty();
  if (region != nullptr) {
    std::tie(found.region_id, found.label, found.is_outlined) =
        std::tie(region->id, region->label, region->outlined);
  }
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
  // Objects that lack a box are told apart by where they are.
  const auto subject_of = [](const Finding& finding) {
    const bool is_unboxed = finding.kind == kMissingLabel && finding.box;
    return std::tuple(finding.kind, is_unboxed, is_unboxed ? std::nullopt : finding.region_id,
                      is_unboxed              ? ""
                      : finding.label.empty() ? finding.suggestion
                                              : finding.label);
  };
  std::ranges::stable_sort(findings, std::greater(), &Finding::score);
  std::map<decltype(subject_of({})), std::vector<Box>> kept;
  std::erase_if(findings, [&](const Finding& finding) {
    const auto [entry, is_new] = kept.try_emplace(subject_of(finding));
    if (finding.kind != kMissingLabel || !finding.box) return !is_new;
    const bool repeats = std::ranges::any_of(entry->second, [&](const Box& other) {
      return intersection_over_union(other, *finding.box) >= 0.5;
    });
    if (!repeats) entry->second.push_back(*finding.box);
    return repeats;
  });
}

}  // namespace scene::audit
