#include "core/corpus/comparison.h"

#include "core/corpus/box_matching.h"

namespace scene {
namespace {

using Sides = std::vector<Difference::Side>;

// A detection goes by its best claim.
Sides boxes_of(const Scene& scene, double min_score) {
  Sides boxes;
  for (const Region& region : scene.regions) {
    const auto best = std::ranges::max_element(region.claims, {}, &Claim::score);
    if (!region.label.empty()) {
      boxes.push_back({region.label, &region});
    } else if (best != region.claims.end() && best->score >= min_score) {
      boxes.push_back({best->label, &region, best->score});
    }
  }
  return boxes;
}

Sides tags_of(const Scene& scene, double min_score) {
  Sides tags;
  for (const std::string& tag : scene.tags) tags.push_back({tag});
  for (const auto& [label, score] : scene.claims) {
    if (score >= min_score && scene.tags.empty()) tags.push_back({label, nullptr, score});
  }
  return tags;
}

std::vector<LabelledBox> labelled(const Sides& sides) {
  std::vector<LabelledBox> boxes;
  boxes.reserve(sides.size());
  for (const auto& side : sides) boxes.push_back({side.region->box, side.label});
  return boxes;
}

// As in COCO's evaluation, a detection in a crowd of its label is neither right nor wrong.
bool is_in_crowd(const Difference::Side& box, const Scene& other) {
  return box.score && box.region != nullptr &&
         std::ranges::any_of(other.regions, [&](const Region& crowd) {
           return crowd.crowd && crowd.label == box.label &&
                  share_inside(box.region->box, crowd.box) >= 0.5;
         });
}

// Those that have been matched have lost their labels.
void add_unmatched(const Sides& sides, Difference::Change change, const Scene& opposite,
                   std::vector<Difference>& differences) {
  for (const Difference::Side& side : sides) {
    if (side.label.empty() || is_in_crowd(side, opposite)) continue;
    Difference& difference = differences.emplace_back(Difference{change, {}, {}});
    (change == Difference::kAdded ? difference.own : difference.other) = side;
  }
}

void match_tags(Sides& own, Sides& other, std::vector<Difference>& differences) {
  for (const auto change : {Difference::kSame, Difference::kRelabelled}) {
    for (Difference::Side& tag : own) {
      const auto found = std::ranges::find_if(other, [&](const Difference::Side& candidate) {
        return !candidate.label.empty() &&
               (change != Difference::kSame || candidate.label == tag.label);
      });
      if (!tag.label.empty() && found != other.end())
        differences.push_back({change, std::exchange(tag, {}), std::exchange(*found, {})});
    }
  }
}

}  // namespace

std::vector<Difference> compare(const Scene& own, const Scene& other, const Comparison& comparison,
                                Job& job) {
  std::vector<Difference> differences;
  Sides own_sides = boxes_of(own, comparison.min_score);
  Sides other_sides = boxes_of(other, comparison.min_score);
  auto pairs = match_boxes(labelled(other_sides), labelled(own_sides), job);
  std::ranges::sort(pairs);
  for (const auto& [before, after] : pairs) {
    Difference& pair =
        differences.emplace_back(Difference{Difference::kSame, std::exchange(own_sides[after], {}),
                                            std::exchange(other_sides[before], {})});
    const Box& box = pair.own.region->box;
    const Box& other_box = pair.other.region->box;
    pair.iou = intersection_over_union(box, other_box);
    if (pair.iou < comparison.min_iou && edge_distance(box, other_box) > kSameEdge)
      pair.change = Difference::kMoved;
    if (pair.own.label != pair.other.label) pair.change = Difference::kRelabelled;
  }
  Sides own_tags = tags_of(own, comparison.min_score);
  Sides other_tags = tags_of(other, comparison.min_score);
  match_tags(own_tags, other_tags, differences);
  own_sides.append_range(own_tags);
  other_sides.append_range(other_tags);
  add_unmatched(own_sides, Difference::kAdded, other, differences);
  add_unmatched(other_sides, Difference::kRemoved, own, differences);
  return differences;
}

}  // namespace scene
