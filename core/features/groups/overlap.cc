#include "core/features/groups/overlap.h"

#include <bit>
#include <opencv2/imgproc.hpp>
#include <ranges>

namespace scene::groups {
namespace {

constexpr int kMostDifferentSigns = 16;
// Of each picture, in the other.
constexpr float kLeastShare = 0.3F;

struct Match {
  const Landmark* first;
  const Landmark* second;
  int different;
};

// From a landmark's own coordinates to the picture's.
Warp frame_of(const Landmark& landmark, bool mirrored) {
  const Eigen::Vector2f across(-landmark.axis.y(), landmark.axis.x());
  Warp frame;
  frame.matrix() << landmark.axis, mirrored ? -across : across, landmark.centre;
  return frame;
}

Warp warp_of(const Match& match, bool mirrored) {
  return frame_of(*match.second, false) * frame_of(*match.first, mirrored).inverse();
}

// For each of the first landmarks, the likest of the second if it is like enough.
std::vector<Match> matches_of(std::span<const Landmark> first, std::span<const Landmark> second,
                              bool mirrored) {
  std::vector<Match> matches;
  for (const Landmark& landmark : first) {
    Match best{&landmark, nullptr, kMostDifferentSigns + 1};
    for (const Landmark& other : second) {
      const int different = std::popcount(landmark.signs_when(mirrored) ^ other.signs);
      if (different < best.different) best = {&landmark, &other, different};
    }
    if (best.second != nullptr) matches.push_back(best);
  }
  return matches;
}

// The largest set that agrees with one of them. One match gives a rough warp, worse with distance.
std::vector<Match> consensus(std::span<const Match> matches, bool mirrored) {
  std::vector<Match> best;
  for (const Match& guess : matches) {
    const Warp warp = warp_of(guess, mirrored);
    std::vector<Match> agreeing;
    for (const Match& match : matches) {
      const float away = (match.second->centre - guess.second->centre).norm();
      if ((warp * match.first->centre - match.second->centre).norm() < 0.02F + 0.2F * away &&
          (warp.linear() * match.first->axis - match.second->axis).norm() <
              0.4F * match.second->axis.norm())
        agreeing.push_back(match);
    }
    if (agreeing.size() > best.size()) best = std::move(agreeing);
    if (4 * best.size() >= 3 * matches.size()) break;
  }
  return best;
}

// By least squares, again and again with less weight on the matches that fit worst.
Warp fit(std::span<const Match> matches, bool mirrored) {
  constexpr float kTolerance = 0.015F;
  Warp warp;
  for (int round = 0; round < 3; ++round) {
    Eigen::Matrix3f normal = Eigen::Matrix3f::Zero();
    Eigen::Matrix<float, 2, 3> sums = Eigen::Matrix<float, 2, 3>::Zero();
    for (const Match& match : matches) {
      const float miss =
          round == 0 ? 0 : (warp * match.first->centre - match.second->centre).norm() / kTolerance;
      // The axes are less sure than the centres, but settle matches that lie in a line.
      const Eigen::DiagonalMatrix<float, 3> trust(0.1F, 0.1F, 1);
      Eigen::Matrix3f from = Eigen::Matrix3f::Identity();
      from.topRows<2>() = frame_of(*match.first, mirrored).matrix();
      const Eigen::Matrix3f weighted = trust * from.transpose() / (1 + miss * miss);
      normal += from * weighted;
      sums += frame_of(*match.second, false).matrix() * weighted;
    }
    warp.matrix() = sums * normal.inverse();
  }
  return warp;
}

// The likeliest first.
std::vector<Warp> guesses(std::span<const Landmark> first, std::span<const Landmark> second) {
  // Among many landmarks, two agree by chance.
  const size_t fewest = is_sparse(first) || is_sparse(second) ? 2 : 3;
  std::vector<std::pair<size_t, Warp>> found;
  for (const bool mirrored : {false, true}) {
    const std::vector<Match> agreeing = consensus(
        matches_of(first.subspan(kWholeLandmarks), second.subspan(kWholeLandmarks), mirrored),
        mirrored);
    if (agreeing.size() >= fewest) found.emplace_back(agreeing.size(), fit(agreeing, mirrored));
    // A plain picture has few landmarks but itself.
    for (const Match& whole : matches_of(first.first(1), second.first(kWholeLandmarks), mirrored)) {
      if (2 * whole.different <= kMostDifferentSigns)
        found.emplace_back(0, warp_of(whole, mirrored));
    }
  }
  std::ranges::stable_sort(found, std::greater(), &std::pair<size_t, Warp>::first);
  return found | std::views::values | std::ranges::to<std::vector>();
}

bool is_plausible(const Warp& warp) {
  const Eigen::Matrix2f linear = warp.linear();
  // The sum of the ratio of its two stretches and of the inverse of that.
  const float uneven = linear.squaredNorm() / std::abs(linear.determinant());
  return uneven < 2.5F && share_inside(warp) >= kLeastShare &&
         share_inside(warp.inverse()) >= kLeastShare;
}

Cells cells_of(const Grey& marked) {
  Grey small;
  cv::resize(marked, small, {kCellsAcross, kCellsAcross}, 0, 0, cv::INTER_AREA);
  Cells cells;
  for (size_t cell = 0; cell < cells.size(); ++cell) cells[cell] = small[0][cell] >= 0.2F;
  return cells;
}

Overlap compare(const Grey& first, const Grey& second, const Warp& warp) {
  // The variance, in grey levels, under which detail is taken for noise.
  constexpr float kFlat = 8;
  constexpr float kLeastCorrelation = 0.7F;
  constexpr double kLeastChange = 4;
  constexpr float kShareOfEdge = 0.15F;
  // A plain pixel counts for this much, and agrees to within these grey levels.
  constexpr float kOfPlain = 0.25F;
  constexpr float kPlainNoise = 5;
  const Mask part = shared_part(first, second, warp, 1);
  const Grey laid = laid_over(second, warp, first.size());
  Grey inside;
  part.convertTo(inside, CV_32F, 1.0 / 255);
  // Only from what is inside, since a tilted copy has blank corners.
  const Grey near = blurred(inside, 2) + 1e-6F;
  const auto detail_of = [&](const Grey& picture) -> Grey {
    return (picture - blurred(picture.mul(inside), 2) / near).mul(inside);
  };
  const Grey own = detail_of(first);
  const Grey toned = Tones::between(laid, first, part).apply(laid);
  const Grey other = detail_of(toned);
  const Grey shared = blurred(own.mul(other), 1.5);
  const Grey energy = blurred(own.mul(own) + other.mul(other), 1.5);

  float detail = 0;
  float counted = 1;
  float agreed = 0;
  for (size_t pixel = 0; pixel < first.total(); ++pixel) {
    if (inside[0][pixel] == 0) continue;
    const float weight = energy[0][pixel] / (energy[0][pixel] + kFlat);
    const float plain = kOfPlain * (1 - weight);
    detail += weight;
    counted += weight + plain;
    agreed += 2 * shared[0][pixel] >= kLeastCorrelation * energy[0][pixel] ? weight : 0;
    agreed += std::abs(first[0][pixel] - toned[0][pixel]) < kPlainNoise ? plain : 0;
  }
  Grey differs;
  // Against the detail alone, so that a change of light is none.
  const Grey excess = excess_difference(own, other, kShareOfEdge).mul(inside);
  cv::threshold(excess, differs, kLeastChange, 1, cv::THRESH_BINARY);
  return {warp,
          agreed / counted,
          detail / static_cast<float>(first.total()),
          {cells_of(differs), cells_of(laid_over(differs, warp.inverse(), first.size()))}};
}

// Two sparse pictures can be laid so that a few like things meet, the more easily the less of them
// is in the overlap. So the less detail is there, the more of it must agree.
bool is_convincing(const Overlap& overlap) {
  constexpr float kLeastEvidence = 0.05F;
  constexpr float kAmpleEvidence = 0.4F;
  const float evidence = overlap.detail * larger_share(overlap.warp);
  return evidence >= kLeastEvidence &&
         overlap.agreement >= std::lerp(0.97F, 0.6F, std::min(1.0F, evidence / kAmpleEvidence));
}

// Of a tiny picture, the thumbnail has more pixels than the picture has.
double blur_for(const PictureSummary& summary) {
  return 0.7 * std::clamp(0.75 * PictureSummary::kSide / std::sqrt(summary.size.area()), 1.0, 4.0);
}

}  // namespace

std::optional<Overlap> find_overlap(const PictureSummary& first, const PictureSummary& second) {
  constexpr int kSteps = 6;
  // Short of this, another guess may do better, as on a symmetric backdrop.
  constexpr float kGoodEnough = 0.97F;
  std::optional<Overlap> best;
  for (const Warp& guess : guesses(first.landmarks, second.landmarks)) {
    if (!is_plausible(guess)) continue;
    const double blur = std::max(blur_for(first), blur_for(second));
    const Grey own = blurred(first.thumbnail, blur);
    const Grey other = blurred(second.thumbnail, blur);
    const Warp warp = refine(own, other, guess, kSteps);
    if (!is_plausible(warp)) continue;
    const Overlap found = compare(own, other, warp);
    if (is_convincing(found) && (!best || found.agreement > best->agreement)) best = found;
    if (found.agreement >= kGoodEnough) break;
  }
  return best;
}

}  // namespace scene::groups
