#include "core/audit/checks.h"
#include "core/base/text.h"
#include "core/corpus/frame.h"
#include "core/imaging/outline.h"
#include "core/learning/logistic.h"

namespace scene::audit {
namespace {

BoxOpinion by_the_frame(const Box& box, cv::Size2d frame) {
  if (box.area() == 0) return {0.99, "flat, with no width or no height"};
  const double outside = 1 - overlap(box, {0, 0, frame.width, frame.height}) / box.area();
  // Some data sets box the whole of an object that the frame cuts.
  return {sigmoid((outside - 0.7) / 0.08), rounded(100 * outside, 0) + "% outside the image"};
}

// The intersection over union of two regions' outlines, if both have one that covers anything.
std::optional<double> overlap_of_outlines(const SceneContent::OfRegion& a,
                                          const SceneContent::OfRegion& b, const Box& around,
                                          cv::Size2d frame) {
  // Pixels across the boxes, unless that would take more than the second across the frame.
  constexpr double kFine = 96;
  constexpr double kFinest = 2048;
  const auto side = [&](double whole, double part) {
    return static_cast<int>(std::clamp(kFine * whole / part, 1.0, kFinest));
  };
  const cv::Size target(side(frame.width, around.w), side(frame.height, around.h));
  const cv::Rect window = pixel_window(around.scaled(1 / frame.width, 1 / frame.height), target);
  const cv::Mat first = rasterise(a.polygon, a.mask, frame, target, window);
  const cv::Mat second = rasterise(b.polygon, b.mask, frame, target, window);
  if (first.empty() || second.empty()) return std::nullopt;
  const int either = cv::countNonZero(first | second);
  if (either == 0) return std::nullopt;
  return 1.0 * cv::countNonZero((first != 0) & (second != 0)) / either;
}

// `habit` is the larger share of either label's boxes that another label repeats.
double repeat_score(double shared, bool has_one_label, double habit) {
  if (has_one_label) return 0.99 * sigmoid((shared - 0.8) / 0.03);
  if (shared < kSameBox) return 0;
  // Two labels on one box are a slip, unless they are one label's habit.
  return 0.7 * sigmoid((shared - 0.965) / 0.005) * sigmoid((0.15 - habit) / 0.03);
}

void check_repeats(const Subject& subject, const Scene& scene, const SceneContent& content,
                   cv::Size2d frame, std::span<const BoxOpinion> boxes, size_t index,
                   Findings& findings) {
  const Region& region = scene.regions[index];
  for (size_t other = 0; other < index; ++other) {
    const Region& earlier = scene.regions[other];
    double shared = intersection_over_union(region.box, earlier.box);
    if (shared < 0.6 || !earlier.is_judged()) continue;
    // Two objects can share a box, but not an outline.
    if (region.outlined && earlier.outlined) {
      shared = overlap_of_outlines(content.regions[index], content.regions[other],
                                   box_around(region.box, earlier.box), frame)
                   .value_or(shared);
    }
    const double score = repeat_score(shared, region.label == earlier.label,
                                      std::max(boxes[index].shared, boxes[other].shared));
    if (!subject.query.wants(kDuplicateBox, score)) continue;
    Finding& finding = findings.emplace_back(subject.finding(kDuplicateBox, score, &region));
    finding.reason = concat("This ", region.label, " repeats the box of region ", earlier.id, ", ",
                            earlier.label, ". They overlap by ", rounded(100 * shared, 0), "%.");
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
      check_repeats(subject, scene, content, frame, boxes, place, findings);
      BoxOpinion worst = by_the_frame(region.box, frame);
      // A critic sees whether the box fits, however unusual it is.
      if (worst.odd < 0.5 && !subject.critique)
        worst = std::ranges::max(worst, boxes[place], {}, &BoxOpinion::odd);
      if (subject.query.wants(kOddBox, worst.odd)) {
        findings.emplace_back(subject.finding(kOddBox, worst.odd, &region)).reason =
            concat("The box of this ", region.label, " is ", worst.how, ".");
      }
      if (place % 256 == 0) job.checkpoint();
    }
  }
}

}  // namespace scene::audit
