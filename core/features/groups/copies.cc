#include "core/features/groups/copies.h"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/imaging/picture.h"
#include "core/learning/logistic.h"

namespace scene::groups {
namespace {

constexpr int64_t kPixels = int64_t{512} * 512;
// Each picture is held against no more than the likeliest few.
constexpr size_t kTries = 3;
constexpr size_t kEntryBytes = 128;

// One must lie almost wholly in the other, as a crop or a tilted copy does. Neighbouring tiles of a
// large picture do not.
bool may_be_copy(const Link& link) {
  constexpr float kLeastAgreement = 0.8F;
  constexpr float kLeastShare = 0.8F;
  return link.agreement >= kLeastAgreement && larger_share(link.warp) >= kLeastShare;
}

cv::Mat colours_of(std::string_view bytes) {
  return shrunk_to(decode_stored_picture(bytes, kPixels).rgb, kPixels);
}

// With no more detail than the other picture has, where the warp leads.
Grey as_coarse_as(const cv::Mat& rgb, cv::Size other, const Warp& warp) {
  const Eigen::Array2f wanted =
      (Eigen::Vector2f(other.width, other.height).asDiagonal() * warp.linear()).colwise().norm();
  const auto side = [](float needed, int own) {
    return needed > 0.9F * static_cast<float>(own) ? own : std::max(1, cvRound(needed));
  };
  cv::Mat levels;
  cv::cvtColor(rgb, levels, cv::COLOR_RGB2GRAY);
  // Evens out what compression and resampling do to single pixels.
  return blurred(scaled_to(Grey(levels), {side(wanted.x(), rgb.cols), side(wanted.y(), rgb.rows)}),
                 1);
}

// More light or contrast cuts off the ends of each colour, so the duller picture is given the same.
cv::Mat relit(const cv::Mat& rgb, const Tones& tones) {
  cv::Mat changed;
  rgb.convertTo(changed, CV_8U, tones.gain, tones.offset);
  return changed;
}

// At the worst spot, after all that saving, scaling and lighting a picture can explain. It is in
// grey levels, as if the pictures used them all.
double worst_difference(const cv::Mat& first, const cv::Mat& second, const Warp& rough) {
  constexpr float kShareOfEdge = 0.3F;
  Grey own = as_coarse_as(first, second.size(), rough);
  Grey other = as_coarse_as(second, first.size(), rough.inverse());
  const Warp warp = refine(own, other, rough, 4);
  const Mask part =
      shared_part(own, other, warp, std::clamp(std::min(own.rows, own.cols) / 32, 1, 4));
  if (cv::countNonZero(part) == 0) return 255;
  other = laid_over(other, warp, own.size());
  const Mask uncut = (cv::min(own, other) > 15) & (cv::max(own, other) < 215);
  const Tones tones = Tones::between(other, own, uncut & part);
  if (std::abs(tones.gain - 1) > 0.03 || std::abs(tones.offset) > 5) {
    if (tones.gain * 255 + tones.offset > 255) {
      other = laid_over(as_coarse_as(relit(second, tones), first.size(), rough.inverse()), warp,
                        own.size());
    } else {
      own = as_coarse_as(relit(first, {1 / tones.gain, -tones.offset / tones.gain}), second.size(),
                         rough);
    }
  }
  Grey excess;
  cv::blur(excess_difference(own, Tones::between(other, own, part).apply(other), kShareOfEdge),
           excess, {3, 3});
  double worst = 0;
  double darkest = 0;
  double lightest = 0;
  cv::minMaxLoc(excess, nullptr, &worst, nullptr, nullptr, part);
  cv::minMaxLoc(own, &darkest, &lightest, nullptr, nullptr, part);
  return worst * 255 / std::max(100.0, lightest - darkest);
}

double score_of(double difference) {
  constexpr double kLimit = 10;
  constexpr double kDoubt = 1.2;
  return 0.99 * sigmoid((kLimit - difference) / kDoubt);
}

}  // namespace

std::vector<Copy> find_copies(const Summaries& pictures, const Groups& groups,
                              std::span<const Scene> scenes, const ContentLoader& load,
                              Caches& caches, Job& job) {
  std::vector<Copy> copies;
  std::vector<std::vector<Link>> tries;
  std::vector<ImageScenes> compared;
  for (auto next = groups.links.begin(); next != groups.links.end();) {
    std::vector<Link> own;
    for (const uint32_t later = next->later; next != groups.links.end() && next->later == later;
         ++next) {
      if (pictures[later]->digest == pictures[next->earlier]->digest) {
        copies.push_back({*next, 1});
      } else if (may_be_copy(*next)) {
        own.push_back(*next);
      }
    }
    if (own.empty()) continue;
    std::ranges::stable_sort(own, std::greater(), &Link::agreement);
    own.resize(std::min(own.size(), kTries));
    compared.push_back({scenes[own.front().later]});
    for (const Link& link : own) compared.back().push_back(scenes[link.earlier]);
    tries.push_back(std::move(own));
  }
  const size_t exact = copies.size();
  copies.resize(exact + tries.size());
  job.begin("comparing copies", tries.size());
  for_each_image(compared, load, job, [&](size_t index, const ImageContent& content) {
    cv::Mat own;
    Copy& best = copies[exact + index];
    for (size_t turn = 0; turn < tries[index].size() && !best.is_sure(); ++turn) {
      const Link& link = tries[index][turn];
      const uint64_t key = hash_of(pictures[link.later]->digest, pictures[link.earlier]->digest);
      auto difference = caches.differences.find(key);
      if (!difference) {
        if (own.empty()) own = colours_of(content.front().pixels);
        difference = caches.differences.add(
            key, worst_difference(own, colours_of(content[turn + 1].pixels), link.warp),
            kEntryBytes);
      }
      const double score = score_of(*difference);
      if (score >= best.score) best = {link, score};
    }
  });
  return copies;
}

std::string describe(const Warp& warp) {
  const Eigen::Matrix2f linear = warp.linear();
  std::vector<std::string> changes;
  if (is_mirrored(warp)) changes.emplace_back("mirrored");
  if (is_tilted(warp)) {
    changes.emplace_back("tilted");
  } else {
    if (std::abs(linear(0, 0)) < 0.1F || (linear(0, 0) < 0 && linear(1, 1) < 0))
      changes.emplace_back("turned");
    if (share_inside(warp.inverse()) < 0.9F) {
      changes.emplace_back("cropped");
    } else if (share_inside(warp) < 0.9F) {
      changes.emplace_back("wider");
    }
  }
  return changes.empty() ? "nearly the same picture as"
                         : concat("a ", joined(changes, " and "), " copy of");
}

}  // namespace scene::groups
