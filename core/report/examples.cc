#include "core/report/examples.h"

#include "core/audit/checks.h"

namespace scene::report {

void Examples::add(const ImageScenes& image, const Judgement& judgement, const Labels& tags) {
  const Scene& first = image.front();
  if (!first.has_pixels) return;
  for (const auto& [region, opinion] : audit::opinions_by_region(image, judgement)) {
    if (!region->is_judged()) continue;
    // A person must be able to see it too.
    constexpr double kClearSide = 64;
    const double clarity = std::min(1.0, std::min(region->box.w, region->box.h) / kClearSide);
    offer(region->label,
          {opinion.probability * static_cast<float>(clarity), first.image_id, region->id});
  }
  for (const LabelOpinion& tag : judgement.tags)
    offer(tags[tag.given], {tag.probability, first.image_id, {}});
}

void Examples::offer(const std::string& label, const Example& example) {
  constexpr size_t kKept = 4;
  std::vector<Example>& best = best_[label];
  const auto same = std::ranges::find(best, example.image_id, &Example::image_id);
  if (same != best.end() && same->fit >= example.fit) return;
  if (same != best.end()) best.erase(same);
  best.insert(std::ranges::upper_bound(best, example.fit, std::greater(), &Example::fit), example);
  if (best.size() > kKept) best.pop_back();
}

}  // namespace scene::report
