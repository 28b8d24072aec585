#include "core/models/norms/box_norms.h"

#include <array>
#include <cmath>

#include "core/archive/archive.h"
#include "core/base/text.h"

namespace scene::vsim {
namespace {

struct Measure {
  double (*of)(const Box& box);
  // A faulty box is taken to fall anywhere in this range.
  double least;
  double most;
  // Boxes that differ by less are alike to the eye.
  double least_spread;
  const char* low;
  const char* high;
  bool is_place;

  Index bin_of(double value, Index bins) const {
    return std::clamp<Index>(
        static_cast<Index>((value - least) / (most - least) * static_cast<double>(bins)), 0,
        bins - 1);
  }
};

constexpr std::array<Measure, 4> kMeasures{{
    {[](const Box& box) { return std::log(box.area()) / 2; }, -6, 0, 0.08, "smaller", "larger",
     false},
    {[](const Box& box) { return std::log(box.w / box.h); }, -3.5, 3.5, 0.06, "narrower", "flatter",
     false},
    {[](const Box& box) { return box.centre_x(); }, 0, 1, 0.02, "further left", "further right",
     true},
    {[](const Box& box) { return box.centre_y(); }, 0, 1, 0.02, "higher up", "lower down", true},
}};
constexpr Index kPercentiles = 3;
constexpr Index kBins = 32;
constexpr double kFewestBoxes = 20;
// The share of boxes expected to be at fault in one measure, and the most that could be.
constexpr double kFaultRate = 0.005;
constexpr double kWorstFaultRate = 0.08;

// A Student's t with twelve degrees of freedom, as wide on each side as the percentiles say.
double usual_density(const Row& spread, double value, const Measure& measure) {
  constexpr double kNinetiethPercentile = 1.36;
  const double below =
      std::max((spread(1) - spread(0)) / kNinetiethPercentile, measure.least_spread);
  const double above =
      std::max((spread(2) - spread(1)) / kNinetiethPercentile, measure.least_spread);
  const double distance = (value - spread(1)) / (value < spread(1) ? below : above);
  return 0.391 * std::pow(1 + distance * distance / 12, -6.5) * 2 / (below + above);
}

// Whether another box of the picture has the same label, and about the same size and shape. Then
// that is how they look from there, however rare it is elsewhere.
bool has_peer(const LabelledBoxes& scene, size_t region) {
  constexpr double kFactor = 1.6;
  const Box& box = scene.boxes[region];
  for (size_t other = 0; other < scene.boxes.size(); ++other) {
    const Box& peer = scene.boxes[other];
    if (other != region && scene.labels[other] == scene.labels[region] &&
        std::max({box.w / peer.w, peer.w / box.w, box.h / peer.h, peer.h / box.h}) < kFactor)
      return true;
  }
  return false;
}

}  // namespace

BoxNorms BoxNorms::of(std::span<const LabelledBoxes> scenes, Index labels, Job& job) {
  std::vector<std::vector<Box>> by_label(labels);
  BoxNorms norms{Matrix::Zero(labels * std::ssize(kMeasures), kPercentiles + kBins),
                 Row::Zero(labels)};
  for (const auto& [boxes, given] : scenes) {
    for (size_t region = 0; region < boxes.size(); ++region) {
      if (given[region] < 0) continue;
      by_label[given[region]].push_back(boxes[region]);
      for (size_t other = 0; other < boxes.size(); ++other) {
        if (given[other] == given[region] ||
            intersection_over_union(boxes[region], boxes[other]) < kSameBox)
          continue;
        ++norms.shared(given[region]);
        break;
      }
      if (region % 256 == 0) job.checkpoint();
    }
  }
  for (Index label = 0; label < labels; ++label) {
    if (by_label[label].empty()) continue;
    norms.shared(label) /= static_cast<float>(by_label[label].size()) + 10;
    Index row = label * std::ssize(kMeasures);
    for (const Measure& measure : kMeasures) {
      std::vector<double> values(by_label[label].size());
      std::ranges::transform(by_label[label], values.begin(), measure.of);
      std::ranges::sort(values);
      auto spread = norms.spreads.row(row++);
      for (Index i = 0; i < kPercentiles; ++i)
        spread(i) = static_cast<float>(values[values.size() * (1 + 4 * i) / 10]);
      for (const double value : values) ++spread(kPercentiles + measure.bin_of(value, kBins));
    }
    job.checkpoint();
  }
  return norms;
}

BoxOpinion BoxNorms::judge(const LabelledBoxes& scene, size_t region,
                           const LabelOpinion& opinion) const {
  const Box& box = scene.boxes[region];
  const int label = scene.labels[region];
  BoxOpinion found = judge_as(box, label);
  if (found.odd >= kLeastScore && has_peer(scene, region)) found.odd = 0;
  // If the box suits the label that it should have, the fault is the label's.
  if (opinion.suggestion >= 0 && found.odd >= kLeastScore)
    found.odd *= 1 - opinion.wrong * (1 - judge_as(box, opinion.suggestion).odd);
  found.shared = shared(label);
  return found;
}

BoxOpinion BoxNorms::judge_as(const Box& box, int label) const {
  constexpr double kEdge = 0.01;
  // An object that the frame cuts may have any shape.
  const bool cut = std::min({box.x, box.y, 1 - box.right(), 1 - box.bottom()}) < kEdge;
  BoxOpinion worst;
  Index row = label * std::ssize(kMeasures);
  for (const Measure& measure : kMeasures) {
    const Row spread = spreads.row(row++);
    const double boxes = spread.tail(kBins).sum();
    if (boxes < kFewestBoxes) break;
    const double value = measure.of(box);
    const double range = measure.most - measure.least;
    // More boxes in a bin than faults would explain are a second usual kind.
    const double company =
        spread(kPercentiles + measure.bin_of(value, kBins)) - 2 - kWorstFaultRate * boxes / kBins;
    // An object can be anywhere, and a few examples do not show otherwise.
    const double unseen = measure.is_place ? 1 / boxes : 0;
    const double if_right = unseen + usual_density(spread, value, measure) +
                            std::max(0.0, company) / boxes * kBins / range;
    const bool high = value > spread(1);
    const bool excused = cut && (&measure != kMeasures.data() || !high);
    const double if_wrong =
        kFaultRate / range * (excused ? 0.05 : 1) * boxes / (boxes + kFewestBoxes);
    const double score = if_wrong / (if_wrong + if_right);
    if (score <= worst.odd) continue;
    const char* side = high ? measure.high : measure.low;
    worst = {score, concat("much ", side, " than this label's boxes usually are")};
  }
  return worst;
}

void BoxNorms::restore() const {
  require_intact(spreads.rows() == shared.size() * std::ssize(kMeasures) &&
                     spreads.cols() == kPercentiles + kBins,
                 "the usual boxes");
}

}  // namespace scene::vsim
