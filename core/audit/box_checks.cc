#include "core/audit/checks.h"
#include "core/base/text.h"
#include "core/corpus/frame.h"
#include "core/learning/logistic.h"
#include "core/models/vsim/judgement.h"

namespace scene::audit {
namespace {

BoxNorms::Oddness by_the_frame(const Box& box, cv::Size2d frame) {
  if (box.area() == 0) return {0.99, "flat, with no width or no height"};
  const double outside = 1 - overlap(box, {0, 0, frame.width, frame.height}) / box.area();
  // Some data sets box the whole of an object that the frame cuts.
  return {sigmoid((outside - 0.7) / 0.08), rounded(100 * outside, 0) + "% outside the image"};
}

double repeat_score(const vsim::Model& model, const BoxNorms* norms, const Region& a,
                    const Region& b) {
  const double shared = intersection_over_union(a.box, b.box);
  if (shared < 0.6 || !b.is_judged()) return 0;
  // Objects with outlines of their own can share a box.
  const bool outlined = a.outlined && b.outlined;
  if (a.label == b.label) return 0.99 * sigmoid((shared - (outlined ? 0.92 : 0.8)) / 0.03);
  if (shared < kSameBox || outlined) return 0;
  // Two labels on one box are a slip, unless they are one label's habit.
  double habit = 0;
  for (const Region* region : {&a, &b}) {
    const int label = model.labels.number_of(region->label);
    if (norms != nullptr && label >= 0) habit = std::max<double>(habit, norms->shared(label));
  }
  return 0.7 * sigmoid((shared - 0.965) / 0.005) * sigmoid((0.15 - habit) / 0.03);
}

void check_repeats(const Subject& subject, const Scene& scene, const BoxNorms* norms, size_t index,
                   Findings& findings) {
  const Region& region = scene.regions[index];
  for (const Region& earlier : std::span(scene.regions).first(index)) {
    const double score = repeat_score(subject.model, norms, region, earlier);
    if (!subject.query.wants(kDuplicateBox, score)) continue;
    Finding& finding = findings.emplace_back(subject.finding(kDuplicateBox, score, &region));
    finding.reason =
        concat(region.label, " repeats the box of region ", earlier.id, ", ", earlier.label,
               "; they overlap by ", rounded(intersection_over_union(region.box, earlier.box)));
    finding.other_image_id = scene.image_id;
    finding.other_region_id = earlier.id;
    return;
  }
}

BoxNorms::Oddness by_the_label(const BoxNorms& norms, const Box& box, int label,
                               const LabelOpinion& opinion) {
  BoxNorms::Oddness odd = norms.judge(box, label);
  // If the box suits the label that it should have, the fault is the label's.
  if (opinion.suggestion >= 0 && odd.score >= kLeastScore) {
    odd.score *= 1 - opinion.wrong * (1 - norms.judge(box, opinion.suggestion).score);
  }
  return odd;
}

}  // namespace

void check_boxes(const Subject& subject, Findings& findings, Job& job) {
  const vsim::Model& model = subject.model;
  const auto opinions = opinions_by_region(subject.image, subject.judgement);
  for (size_t index = 0, passed = 0; index < subject.image.size(); ++index) {
    const Scene& scene = subject.image[index];
    const auto of_scene = std::span(opinions).subspan(passed);
    passed += scene.regions.size();
    if (!vsim::is_judged(scene)) continue;
    const SceneContent& content = subject.content[index];
    std::optional<Picture> picture;
    if (scene.has_pixels && scene.width * scene.height == 0)
      picture = decode_stored_picture(content.pixels, 1);
    const cv::Size2d frame = frame_of(scene, picture ? &*picture : nullptr);
    const std::vector<Box> boxes = unit_boxes(scene, frame);
    const BoxNorms* norms =
        model.has_regions() ? &model.norms.boxes[model.folds.fold_of(ImageKey::of(scene, content))]
                            : nullptr;
    for (size_t place = 0; place < boxes.size(); ++place) {
      const Region& region = scene.regions[place];
      if (!region.is_judged()) continue;
      check_repeats(subject, scene, norms, place, findings);
      const int label = model.labels.number_of(region.label);
      BoxNorms::Oddness odd = by_the_frame(region.box, frame);
      if (norms != nullptr && label >= 0 && odd.score < 0.5) {
        odd =
            std::ranges::max(odd, by_the_label(*norms, boxes[place], label, of_scene[place].second),
                             {}, &BoxNorms::Oddness::score);
      }
      if (subject.query.wants(kOddBox, odd.score)) {
        findings.emplace_back(subject.finding(kOddBox, odd.score, &region)).reason =
            "the box of this " + region.label + " is " + odd.how;
      }
      if (place % 256 == 0) job.checkpoint();
    }
  }
}

}  // namespace scene::audit
