#include "core/audit/checks.h"
#include "core/base/text.h"
#include "core/corpus/frame.h"
#include "core/learning/logistic.h"

namespace scene::audit {
namespace {

BoxOpinion by_the_frame(const Box& box, cv::Size2d frame) {
  if (box.area() == 0) return {0.99, "flat, with no width or no height"};
  const double outside = 1 - overlap(box, {0, 0, frame.width, frame.height}) / box.area();
  // Some data sets box the whole of an object that the frame cuts.
  return {sigmoid((outside - 0.7) / 0.08), rounded(100 * outside, 0) + "% outside the image"};
}

// `habit` is the larger share of either label's boxes that another label repeats.
double repeat_score(const Region& a, const Region& b, double habit) {
  const double shared = intersection_over_union(a.box, b.box);
  if (shared < 0.6 || !b.is_judged()) return 0;
  // Objects with outlines of their own can share a box.
  const bool outlined = a.outlined && b.outlined;
  if (a.label == b.label) return 0.99 * sigmoid((shared - (outlined ? 0.92 : 0.8)) / 0.03);
  if (shared < kSameBox || outlined) return 0;
  // Two labels on one box are a slip, unless they are one label's habit.
  return 0.7 * sigmoid((shared - 0.965) / 0.005) * sigmoid((0.15 - habit) / 0.03);
}

void check_repeats(const Subject& subject, const Scene& scene, std::span<const BoxOpinion> boxes,
                   size_t index, Findings& findings) {
  const Region& region = scene.regions[index];
  for (size_t other = 0; other < index; ++other) {
    const Region& earlier = scene.regions[other];
    const double score =
        repeat_score(region, earlier, std::max(boxes[index].shared, boxes[other].shared));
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

}  // namespace

void check_boxes(const Subject& subject, Findings& findings, Job& job) {
  const auto opinions = opinions_by_region(subject.image, subject.judgement);
  for (size_t index = 0, passed = 0; index < subject.image.size(); ++index) {
    const Scene& scene = subject.image[index];
    std::vector<LabelOpinion> of_scene;
    for (const auto& [region, opinion] : std::span(opinions).subspan(passed, scene.regions.size()))
      of_scene.push_back(opinion);
    passed += scene.regions.size();
    if (!scene.is_judged()) continue;
    const SceneContent& content = subject.content[index];
    std::optional<Picture> picture;
    if (scene.has_pixels && scene.width * scene.height == 0)
      picture = decode_stored_picture(content.pixels, 1);
    const cv::Size2d frame = frame_of(scene, picture ? picture->size : cv::Size());
    const std::vector<BoxOpinion> boxes =
        subject.model.judge_boxes(scene, content, unit_boxes(scene, frame), of_scene);
    for (size_t place = 0; place < boxes.size(); ++place) {
      const Region& region = scene.regions[place];
      if (!region.is_judged()) continue;
      check_repeats(subject, scene, boxes, place, findings);
      BoxOpinion worst = by_the_frame(region.box, frame);
      // A critic sees whether the box fits, however unusual it is.
      if (worst.odd < 0.5 && !subject.critique)
        worst = std::ranges::max(worst, boxes[place], {}, &BoxOpinion::odd);
      if (subject.query.wants(kOddBox, worst.odd)) {
        findings.emplace_back(subject.finding(kOddBox, worst.odd, &region)).reason =
            "the box of this " + region.label + " is " + worst.how;
      }
      if (place % 256 == 0) job.checkpoint();
    }
  }
}

}  // namespace scene::audit
