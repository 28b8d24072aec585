#include <ranges>

#include "core/audit/checks.h"
#include "core/base/text.h"

namespace scene::audit {
namespace {

const char* fault_of(const Box& drawn, const BoxDoubt& doubt) {
  if (doubt.holds_two) return "seems to hold two objects";
  const double holds_object = share_inside(doubt.mended, drawn);
  const double is_object = share_inside(drawn, doubt.mended);
  if (std::max(holds_object, is_object) < 0.85) return "is shifted off the object";
  return holds_object > is_object ? "is larger than the object" : "cuts off part of the object";
}

void check_doubts(const Subject& subject, const Critique& critique, Findings& findings) {
  for (const auto& [region, doubt] :
       std::views::zip(true_regions(subject.image), critique.doubts)) {
    // The critic has no opinion of a label that it does not know.
    if (!region.is_judged() || doubt.mended.area() == 0) continue;
    if (subject.query.wants_however_unlikely(kOddBox, doubt.odd)) {
      Finding& finding = findings.emplace_back(subject.finding(kOddBox, doubt.odd, &region));
      finding.box = doubt.mended;
      finding.reason =
          concat("The box of this ", region.label, " ", fault_of(region.box, doubt), ".");
    }
    if (subject.query.wants_however_unlikely(kEmptyBox, doubt.empty)) {
      findings.emplace_back(subject.finding(kEmptyBox, doubt.empty, &region)).reason = concat(
          "This box is labelled ", region.label, ", but no object of any label seems to be in it.");
    }
  }
}

// The critic knows only the first source's boxes.
bool is_boxed(const ImageScenes& image, const Box& box) {
  return std::ranges::any_of(image, [&](const Scene& scene) {
    return std::ranges::any_of(scene.regions, [&](const Region& region) {
      return !region.label.empty() &&
             (region.crowd ? share_inside(box, region.box) > 0.5
                           : intersection_over_union(box, region.box) >= 0.5);
    });
  });
}

// The user's detection of the same object, if there is one.
const Region* detection_of(const ImageScenes& image, const Box& box, const std::string& label) {
  for (const Scene& scene : image) {
    for (const Region& region : scene.regions) {
      if (intersection_over_union(box, region.box) >= 0.9 &&
          std::ranges::contains(region.claims, label, &Claim::label))
        return &region;
    }
  }
  return nullptr;
}

}  // namespace

void check_critique(const Subject& subject, bool expects_boxes, Findings& findings) {
  if (!subject.critique) return;
  check_doubts(subject, *subject.critique, findings);
  if (!expects_boxes) return;
  for (const auto& [box, label, score] : subject.critique->unboxed) {
    if (!subject.query.wants_however_unlikely(kMissingLabel, score) || is_boxed(subject.image, box))
      continue;
    const std::string& name = subject.model.labels()[label];
    const Region* detection = detection_of(subject.image, box, name);
    Finding& finding = findings.emplace_back(subject.finding(kMissingLabel, score, detection));
    finding.suggestion = name;
    finding.box = box;
    finding.reason = concat("This looks like ", name, ", and it has no box.",
                            detection != nullptr ? " Your detector found it." : "");
  }
}

}  // namespace scene::audit
