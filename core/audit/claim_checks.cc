#include <algorithm>

#include "core/audit/checks.h"
#include "core/base/text.h"
#include "core/learning/logistic.h"

namespace scene::audit {
namespace {

// When a claim and the given labels disagree, one of them is wrong. Labels are wrong less often.
double fault_score(double claim_probability) {
  constexpr double kFaultOdds = 0.15;
  return sigmoid(log_odds(claim_probability, 1e-4) + std::log(kFaultOdds));
}

struct Detection {
  const Region* region;
  const Claim* claim;
  double probability;
};

std::vector<Detection> best_first(const Subject& subject) {
  std::vector<Detection> detections;
  for (size_t index = 0; index < subject.image.size(); ++index) {
    const Scene& scene = subject.image[index];
    if (!scene.is_detections()) continue;
    const std::vector<BoxClaim> rescored = subject.model.rescore(scene, subject.content[index]);
    size_t next = 0;
    for (const Region& region : scene.regions) {
      for (const Claim& claim : region.claims)
        detections.push_back({&region, &claim, rescored[next++].claim.score});
    }
  }
  std::ranges::stable_sort(detections, std::greater(), &Detection::probability);
  return detections;
}

bool is_confirmed(const Region& given, std::span<const Detection> detections) {
  return std::ranges::any_of(detections, [&](const Detection& other) {
    return other.claim->label == given.label && other.probability > 0.2 &&
           intersection_over_union(other.region->box, given.box) >= 0.5;
  });
}

// What a detection says against the given regions, if anything.
std::optional<Finding> dispute(const Subject& subject, const Detection& detection,
                               std::span<const Detection> all) {
  const Box& box = detection.region->box;
  const std::string& label = detection.claim->label;
  const Region* covered = nullptr;
  const Region* near = nullptr;
  bool explained = false;
  for (const Scene& scene : subject.image) {
    for (const Region& given : scene.regions) {
      const double shared = intersection_over_union(box, given.box);
      if (given.label.empty() || shared == 0) continue;
      if (given.label != label) {
        if (shared >= 0.5 && !given.crowd) covered = &given;
      } else if (shared >= 0.5 || (given.crowd && overlap(box, given.box) > box.area() / 2)) {
        return std::nullopt;
      } else if (shared >= 0.05 && !given.crowd && !is_confirmed(given, all)) {
        near = &given;
      } else {
        explained = explained || shared >= 0.3 || overlap(box, given.box) > 0.8 * box.area();
      }
    }
  }
  const double score = fault_score(detection.probability);
  const std::string says =
      concat("Your detector finds ", label, " (", rounded(detection.claim->score), ")");
  Finding finding;
  if (covered != nullptr) {
    // A model that has learnt from detections has weighed this one already.
    if (subject.model.weighs_detections() || is_confirmed(*covered, all)) return std::nullopt;
    finding = subject.finding(kWrongLabel, score, covered);
    finding.suggestion = label;
    finding.reason = concat(says, " in this box, which is labelled ", covered->label, ".");
  } else if (near != nullptr) {
    finding = subject.finding(kOddBox, score, near);
    finding.box = box;
    finding.reason = concat(says, " in a box that overlaps this one by only ",
                            rounded(100 * intersection_over_union(box, near->box), 0), "%.");
  } else if (explained) {
    return std::nullopt;
  } else {
    finding = subject.finding(kMissingLabel, score, detection.region);
    finding.box = box;
    finding.suggestion = label;
    finding.reason = says + " here, where there is no labelled box.";
    return finding;
  }
  finding.other_image_id = finding.image_id;
  finding.other_region_id = detection.region->id;
  return finding;
}

void check_detections(const Subject& subject, Findings& findings, Job& job) {
  const std::vector<Detection> detections = best_first(subject);
  // In an image that is only tagged, no box is expected.
  const bool boxed = subject.image.front().tags.empty() || !true_regions(subject.image).empty();
  std::vector<Box> reported;
  for (const Detection& detection : detections) {
    if (fault_score(detection.probability) < kLeastScore) break;
    const auto repeats = [&](const Box& box) {
      return intersection_over_union(box, detection.region->box) >= 0.5;
    };
    if (std::ranges::any_of(reported, repeats) ||
        (!boxed &&
         std::ranges::binary_search(subject.image.front().tags, detection.claim->label))) {
      continue;
    }
    std::optional<Finding> finding = dispute(subject, detection, detections);
    if (finding) reported.push_back(detection.region->box);
    // A critic that has learnt from detections has weighed this one's box already.
    if (finding && finding->box && subject.critique && subject.model.critic_hears_detections())
      continue;
    if (finding && subject.query.wants(finding->kind, finding->score))
      findings.push_back(std::move(*finding));
    job.checkpoint();
  }
}

void check_image_claims(const Subject& subject, Findings& findings) {
  const Predictor& model = subject.model;
  const Scene& scene = subject.image.front();
  const Row present = subject.model.presence_by_claims(scene, subject.content.front());
  const std::vector<std::string> given = given_labels(subject.image);
  for (const auto& [name, claimed] : scene.claims) {
    const int label = model.image_labels().number_of(name);
    if (label < 0 || !subject.query.wants(kMissingLabel, fault_score(present(label))) ||
        std::ranges::contains(given, name))
      continue;
    Finding& finding =
        findings.emplace_back(subject.finding(kMissingLabel, fault_score(present(label))));
    finding.suggestion = name;
    finding.reason =
        concat("There is no ", name, ", though its score is ", rounded(claimed),
               ". With the other scores, it is ", rounded(100 * present(label), 0), "% likely.");
  }
}

}  // namespace

void check_claims(const Subject& subject, Findings& findings, Job& job) {
  check_detections(subject, findings, job);
  if (!subject.image.front().claims.empty()) check_image_claims(subject, findings);
}

}  // namespace scene::audit
