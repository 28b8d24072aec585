#include "core/models/critic/testimony.h"

#include <ranges>

#include "core/learning/logistic.h"

namespace scene::critic {
namespace {

constexpr Index kCompanyLength = 5;

// Inputs are scaled so that they spread by about one.
double odds_of(double probability) { return log_odds(probability, 1e-3) / 2; }

Row row_of(const std::vector<double>& values) {
  return Eigen::Map<const Eigen::RowVectorXd>(values.data(), std::ssize(values)).cast<float>();
}

void add_reading(const Reading& reading, int label, std::vector<double>& values) {
  for (Index edge = 0; edge < 4; ++edge) {
    values.push_back(reading.in_place(edge) + 1);
    values.push_back(std::log(reading.off(edge) + 0.01) + 2);
  }
  values.push_back(6 * intersection_over_union(reading.box, reading.mended) - 4);
  values.push_back(odds_of(reading.objectness()));
  values.push_back(odds_of(reading.names(label) / reading.objectness()));
}

// How strongly the sightings back a box: with its label, and with any; and how well they fit it.
void add_backing(const Sighting& suspect, std::span<const Sighting> sightings,
                 std::vector<double>& values) {
  double with_label = 0;
  double with_any = 0;
  double fit = 0;
  double outdone = 0;
  double held = 0;
  for (const Sighting& other : sightings) {
    const double shared = intersection_over_union(suspect.box, other.box);
    if (shared >= 0.5) {
      if (other.score > with_any) fit = shared;
      with_any = std::max<double>(with_any, other.score);
      if (other.label == suspect.label) with_label = std::max<double>(with_label, other.score);
    } else if (shared > 0 && other.label == suspect.label) {
      outdone = std::max(outdone, other.score * share_inside(suspect.box, other.box));
      held = std::max(held, other.score * share_inside(other.box, suspect.box));
    }
  }
  values.insert(values.end(), {4 * with_label, 4 * with_any, odds_of(std::max(with_any, 0.1)),
                               3 * fit, 3 * outdone, 3 * held});
}

auto boxes_of(const auto& items) {
  return items | std::views::transform([](const auto& item) { return item.box; }) |
         std::ranges::to<std::vector>();
}

}  // namespace

Eigen::RowVector2f shape_of(const Box& box) {
  return Eigen::RowVector2d(std::log(box.area()) / 2, std::log(box.w / box.h)).cast<float>();
}

Testimony::Testimony(const locator::Look& look, const Drawn& drawn, std::vector<Sighting> witness,
                     const Matrix& shapes)
    : grid_(look.grid()),
      drawn_(drawn),
      shapes_(shapes),
      detections_(look.detect()),
      witness_(std::move(witness)),
      readings_(look.read(boxes_of(drawn.objects))) {
  const auto is_new = [this](const Box& box) {
    return !drawn_.is_in_crowd(box) && std::ranges::none_of(suspects_, [&](const Suspect& other) {
      return intersection_over_union(other.box, box) > 0.55;
    });
  };
  // The user's detector has its say first, since it may well draw better boxes.
  std::ranges::stable_sort(witness_, std::greater(), &Sighting::score);
  for (const Sighting& seen : witness_) {
    if (is_new(seen.box)) suspects_.push_back({seen, {}, true});
  }
  std::vector<Reading> readings = look.read(boxes_of(suspects_));
  for (auto&& [suspect, reading] : std::views::zip(suspects_, readings))
    suspect.reading = std::move(reading);
  for (const locator::Detection& found : detections_) {
    own_.push_back({found.box, found.label, found.score});
    if (is_new(found.box)) suspects_.push_back({own_.back(), found});
  }
}

double Testimony::explained(const Box& box, Taken taken) const {
  double best = 0;
  for (const auto& [place, object] : std::views::enumerate(drawn_.objects)) {
    if (!taken.has(place)) best = std::max(best, intersection_over_union(box, object.box));
  }
  return best;
}

const Sighting* Testimony::meant_by(const Box& box, std::span<const Sighting> sightings,
                                    Taken taken) const {
  const Sighting* best = nullptr;
  double most = 0;
  for (const Sighting& seen : sightings) {
    const double shared = intersection_over_union(box, seen.box);
    if (shared < 0.2 || shared < explained(seen.box, taken)) continue;
    if (const double claim = seen.score * seen.score * std::sqrt(shared); claim > most) {
      most = claim;
      best = &seen;
    }
  }
  return best;
}

void Testimony::add_sightings(const Box& box, int label, std::span<const Sighting> sightings,
                              Taken taken, std::vector<double>& values) const {
  constexpr std::array kOverlaps{0.3, 0.6, 0.75};
  std::array<double, kOverlaps.size()> best{};
  // The two best that are a good part of the box, and have none of their own.
  std::array<double, 2> parts{};
  for (const Sighting& seen : sightings) {
    const double shared = intersection_over_union(box, seen.box);
    for (size_t step = 0; step < best.size() && shared >= kOverlaps[step]; ++step)
      best[step] = std::max<double>(best[step], seen.score);
    if (shared > 0.12 && shared < 0.68 && share_inside(seen.box, box) > 0.8 &&
        seen.label == label && seen.score > parts[1] && explained(seen.box, taken) < 0.5)
      parts = {std::max<double>(parts[0], seen.score), std::min<double>(parts[0], seen.score)};
  }
  for (const double score : {best[0], best[1], best[2], parts[0], parts[1]})
    values.push_back(3 * score);
  const Sighting* meant = meant_by(box, sightings, taken);
  const double score = meant == nullptr ? 0 : meant->score;
  const double shared = meant == nullptr ? 0 : intersection_over_union(box, meant->box);
  values.insert(values.end(), {3 * score, 4 * shared, 10 * score * (shared - 0.68),
                               meant != nullptr && meant->label == label ? 1.0 : 0.0});
}

void Testimony::add_shape(const Box& box, int label, std::vector<double>& values) const {
  const Eigen::RowVector2f shape = shape_of(box);
  const Eigen::Array2f unusual =
      ((shape - shapes_.row(label).head<2>()).array() / shapes_.row(label).tail<2>().array())
          .max(-5)
          .min(5);
  const std::array room{box.x, box.y, grid_.width - box.right(), grid_.height - box.bottom()};
  const auto cut = std::ranges::count_if(room, [](double gap) { return gap < 0.15; });
  values.insert(values.end(), {shape(0) - 1, std::abs(shape(1)), unusual(0), std::abs(unusual(0)),
                               std::abs(unusual(1)), static_cast<double>(cut)});
}

Row Testimony::about_box(const Reading& reading, const Reading& mended, int label,
                         Taken taken) const {
  std::vector<double> values{
      witness_.empty() ? 0.0 : 1.0, 6 * intersection_over_union(reading.box, mended.mended) - 4,
      2 * std::log(mended.mended.area() / reading.box.area()), 3 * explained(reading.box, taken),
      3 * explained(mended.mended, taken)};
  add_reading(reading, label, values);
  add_reading(mended, label, values);
  add_shape(reading.box, label, values);
  add_sightings(reading.box, label, own_, taken, values);
  add_sightings(reading.box, label, witness_, taken, values);
  return row_of(values);
}

InputGroup Testimony::company_columns() {
  // No picture of the training set is without boxes, so only a planted fault leaves one so. This
  // keeps the network from taking that for proof.
  return {0, kCompanyLength, 0.3F};
}

void Testimony::add_company(const Suspect& suspect, Taken taken,
                            std::vector<double>& values) const {
  double others = 0;
  double alike = 0;
  double like_shape = 0;
  double nearness = 0;
  for (const auto& [place, object] : std::views::enumerate(drawn_.objects)) {
    if (taken.has(place)) continue;
    others = 1;
    if (object.label != suspect.label) continue;
    ++alike;
    like_shape = std::max<double>(
        like_shape, std::exp(-(shape_of(object.box) - shape_of(suspect.box)).lpNorm<1>()));
    const double distance = std::hypot(object.box.centre_x() - suspect.box.centre_x(),
                                       object.box.centre_y() - suspect.box.centre_y());
    nearness = std::max(nearness, std::exp(-distance / std::sqrt(suspect.box.area()) / 2));
  }
  values.insert(values.end(),
                {others, std::min(alike, 1.0), std::log1p(alike), 3 * like_shape, 3 * nearness});
}

void Testimony::add_overlaps(const Suspect& suspect, Taken taken,
                             std::vector<double>& values) const {
  // For boxes with another label, and with its own: the overlap, and how far each holds the other.
  Eigen::Array<double, 2, 3> most = decltype(most)::Zero();
  Index nearest = -1;
  for (const auto& [place, object] : std::views::enumerate(drawn_.objects)) {
    const double shared = intersection_over_union(suspect.box, object.box);
    if (shared == 0 || taken.has(place)) continue;
    if (2 * shared > most.col(0).maxCoeff()) nearest = place;
    auto of_kind = most.row(object.label == suspect.label ? 1 : 0);
    of_kind = of_kind.max(Eigen::Array<double, 1, 3>(
        2 * shared, share_inside(suspect.box, object.box), share_inside(object.box, suspect.box)));
  }
  for (const double share : most.reshaped()) values.push_back(3 * share);
  // The nearest box may be this object's own, drawn badly, unless it fits another.
  double backed = 0;
  for (const Suspect& other : suspects_) {
    if (nearest >= 0 && &other != &suspect)
      backed = std::max(
          backed, other.score *
                      std::pow(intersection_over_union(other.box, drawn_.objects[nearest].box), 2));
  }
  values.push_back(4 * backed);
  values.push_back(nearest < 0 ? 0 : readings_[nearest].in_place.mean());
  values.push_back(
      nearest < 0 ? 0 : 5 * intersection_over_union(readings_[nearest].mended, suspect.box));
}

Row Testimony::about_suspect(const Suspect& suspect, Taken taken) const {
  std::vector<double> values;
  add_company(suspect, taken, values);
  values.push_back(witness_.empty() ? 0 : 1);
  values.push_back(suspect.is_witnessed ? 1 : 0);
  add_reading(suspect.reading, suspect.label, values);
  add_shape(suspect.box, suspect.label, values);
  add_backing(suspect, own_, values);
  add_backing(suspect, witness_, values);
  add_overlaps(suspect, taken, values);
  return row_of(values);
}

Box Testimony::better_box(const Reading& mended, Index object, bool holds_two) const {
  const Box& box = drawn_.objects[object].box;
  const Sighting* witnessed = meant_by(box, witness_, {object});
  if (witnessed != nullptr && witnessed->score >= 0.5 &&
      intersection_over_union(witnessed->box, box) < 0.8)
    return witnessed->box;
  const auto is_part = [&](const Sighting& seen) {
    return share_inside(seen.box, box) > 0.8 && seen.box.area() < 0.68 * box.area() &&
           explained(seen.box, {object}) < 0.5;
  };
  const auto part = holds_two ? std::ranges::find_if(own_, is_part) : own_.end();
  return part == own_.end() ? mended.mended : part->box;
}

}  // namespace scene::critic
