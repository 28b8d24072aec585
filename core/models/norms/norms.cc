#include "core/models/norms/norms.h"

namespace scene::vsim {

const Judgement* Norms::find(uint64_t key) const {
  const auto found = std::ranges::lower_bound(judgements, key, {}, &Judgement::key);
  return found != judgements.end() && found->key == key ? &*found : nullptr;
}

void Norms::require_labels(Index of_regions, Index of_images) const {
  const auto require = [](int label, int least, Index labels) {
    require_intact(label >= least && label < labels, "a label that it judged");
  };
  require_intact(
      region_noise.counts.size() == of_regions && tag_noise.counts.size() == of_images &&
          std::ranges::all_of(
              boxes, [&](const BoxNorms& part) { return part.shared.size() == of_regions; }),
      "what is usual");
  for (const Lookalike& pair : lookalikes) {
    for (const int label : {pair.first, pair.second}) require(label, 0, of_regions);
  }
  for (const Judgement& judgement : judgements) {
    for (const LabelOpinion& opinion : judgement.regions) {
      for (const int label : {opinion.given, opinion.suggestion, opinion.looks_like})
        require(label, -1, of_regions);
    }
    for (const LabelOpinion& opinion : judgement.tags) {
      require(opinion.given, 0, of_images);
      require(opinion.suggestion, -1, of_images);
    }
    for (const Omission& omission : judgement.omissions) require(omission.label, 0, of_images);
  }
}

}  // namespace scene::vsim
