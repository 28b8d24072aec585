#include "core/models/critic/hearing.h"

#include <ranges>

#include "core/models/locator/planting.h"

namespace scene::critic {
namespace {

struct Case {
  Box box;
  int label;
  Taken taken;
  int target;
};

void plant_boxes(const Drawn& drawn, cv::Size grid, Planting planting, std::vector<Case>& cases) {
  // Of each of the two rarer kinds, for each box that is drawn badly.
  constexpr float kShareOfRarer = 0.3F;
  Random random(planting.seed);
  for (const auto& [place, object] : std::views::enumerate(drawn.objects)) {
    if (object.label < 0) continue;
    const auto faults = static_cast<int>(planting.faults + random.uniform());
    for (int fault = 0; fault < faults; ++fault) {
      if (const auto box = locator::misdrawn(object.box, grid, random))
        cases.push_back({*box, object.label, {place}, kMisdrawn});
      const auto box =
          random.uniform() < kShareOfRarer ? locator::stray(drawn, grid, random) : std::nullopt;
      if (box) cases.push_back({*box, object.label, {}, kStray});
    }
    if (random.uniform() >= kShareOfRarer * planting.faults) continue;
    if (const auto both = locator::merged(drawn, place))
      cases.push_back({both->first, object.label, {place, both->second}, kMerged});
  }
}

void hear_boxes(const locator::Look& look, const Drawn& drawn, const Testimony& testimony,
                Planting planting, Hearing& hearing) {
  std::vector<Case> cases;
  std::vector<Reading> readings;
  for (const auto& [place, object] : std::views::enumerate(drawn.objects)) {
    if (object.label < 0) continue;
    cases.push_back({object.box, object.label, {place}, kGiven});
    readings.push_back(testimony.readings()[place]);
  }
  plant_boxes(drawn, look.grid(), planting, cases);
  const auto read = [&](auto&& boxes) { return look.read(std::ranges::to<std::vector>(boxes)); };
  readings.append_range(
      read(cases | std::views::drop(readings.size()) | std::views::transform(&Case::box)));
  const std::vector<Reading> mended = read(readings | std::views::transform(&Reading::mended));
  std::vector<Matrix> rows;
  for (const auto& [item, reading, second] : std::views::zip(cases, readings, mended)) {
    rows.emplace_back(testimony.about_box(reading, second, item.label, item.taken));
    hearing.boxes.targets.push_back(item.target);
    if (item.target != kGiven) continue;
    const Index object = item.taken.first;
    hearing.given_boxes.push_back({object,
                                   {testimony.better_box(second, object, false),
                                    testimony.better_box(second, object, true)}});
  }
  hearing.boxes.inputs = stacked(rows);
}

// No detector has seen this picture's boxes, so taking one away changes nothing that it says.
void hear_suspects(const Drawn& drawn, const Testimony& testimony, bool plants, Hearing& hearing) {
  constexpr double kSameObject = 0.5;
  constexpr double kGrazing = 0.3;
  std::vector<Matrix> rows;
  const auto add = [&](const Suspect& suspect, Taken taken, int target) {
    rows.emplace_back(testimony.about_suspect(suspect, taken));
    hearing.suspects.targets.push_back(target);
  };
  for (const Suspect& suspect : testimony.suspects()) {
    if (drawn.nearest(suspect.box).first >= kSameObject) continue;
    add(suspect, {}, kGiven);
    hearing.given_suspects.push_back(suspect);
  }
  for (Index object = 0; plants && object < std::ssize(drawn.objects); ++object) {
    const Suspect* best = nullptr;
    double fit = 0;
    for (const Suspect& suspect : testimony.suspects()) {
      const double shared = intersection_over_union(suspect.box, drawn.objects[object].box);
      if (shared < kGrazing ||
          drawn.nearest(suspect.box, object).first >= std::min(shared, kSameObject))
        continue;
      if (best != nullptr && suspect.score <= best->score) continue;
      best = &suspect;
      fit = shared;
    }
    if (best != nullptr) add(*best, {object}, fit >= kSameObject ? kFound : kGrazed);
  }
  hearing.suspects.inputs = stacked(rows);
}

}  // namespace

Hearing hear(const locator::Look& look, const Drawn& drawn, const Testimony& testimony, int fold,
             Planting planting) {
  Hearing hearing;
  hearing.boxes.fold = hearing.suspects.fold = fold;
  hear_boxes(look, drawn, testimony, planting, hearing);
  hear_suspects(drawn, testimony, planting.faults > 0, hearing);
  return hearing;
}

}  // namespace scene::critic
