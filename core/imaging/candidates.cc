#include "core/imaging/candidates.h"

#include <array>
#include <map>
#include <opencv2/imgproc.hpp>
#include <queue>
#include <set>

#include "core/imaging/picture.h"
#include "core/imaging/segments.h"

namespace scene {
namespace {

constexpr int kBins = 16;
constexpr Index kCues = 14;

struct Group {
  cv::Rect bounds;
  float pixels = 0;
  // Counts of each channel's levels.
  Eigen::Array<float, 3 * kBins, 1> histogram = decltype(histogram)::Zero();
  std::set<int> neighbours;
  float leaves = 1;
  // Of the merge that made it, and of the one that ended it.
  float made_at = 3;
  float ended_at = 0;
  // The pixels of the group that it ended in; zero while it lives.
  float parent_pixels = 0;
};

std::vector<Group> groups_of(const cv::Mat_<cv::Vec3b>& picture, const cv::Mat_<int>& numbers) {
  std::vector<Group> groups(*std::max_element(numbers.begin(), numbers.end()) + 1);
  for (int y = 0; y < numbers.rows; ++y) {
    for (int x = 0; x < numbers.cols; ++x) {
      const int own = numbers(y, x);
      Group& group = groups[own];
      group.bounds |= cv::Rect(x, y, 1, 1);
      ++group.pixels;
      for (int channel = 0; channel < 3; ++channel) {
        ++group.histogram(channel * kBins + picture(y, x)[channel] * kBins / 256);
      }
      for (const int other : {numbers(y, std::max(x - 1, 0)), numbers(std::max(y - 1, 0), x)}) {
        if (other == own) continue;
        group.neighbours.insert(other);
        groups[other].neighbours.insert(own);
      }
    }
  }
  return groups;
}

// From 0 to 3: alike in colour, small, and fitting into each other.
float affinity(const Group& a, const Group& b, float all_pixels) {
  const float colour = (a.histogram / a.pixels).min(b.histogram / b.pixels).sum() / 3;
  const auto around = static_cast<float>((a.bounds | b.bounds).area());
  const float both = a.pixels + b.pixels;
  return colour + 1 - std::sqrt(both / all_pixels) + both / around;
}

// Appends the groups that form, until one is left.
void merge_all(std::vector<Group>& groups, float all_pixels) {
  std::priority_queue<std::tuple<float, int, int>> pairs;
  const auto offer = [&](int number) {
    for (const int other : groups[number].neighbours) {
      if (other < number)
        pairs.emplace(affinity(groups[number], groups[other], all_pixels), number, other);
    }
  };
  for (int number = 0; number < std::ssize(groups); ++number) offer(number);
  while (!pairs.empty()) {
    const auto [value, first, second] = pairs.top();
    pairs.pop();
    if (groups[first].parent_pixels > 0 || groups[second].parent_pixels > 0) continue;
    Group merged;
    merged.pixels = groups[first].pixels + groups[second].pixels;
    merged.leaves = groups[first].leaves + groups[second].leaves;
    merged.made_at = value;
    for (Group* part : {&groups[first], &groups[second]}) {
      merged.bounds |= part->bounds;
      merged.histogram += part->histogram;
      merged.neighbours.merge(part->neighbours);
      part->ended_at = value;
      part->parent_pixels = merged.pixels;
    }
    std::erase_if(merged.neighbours, [&](int other) { return groups[other].parent_pixels > 0; });
    const auto number = static_cast<int>(groups.size());
    for (const int other : merged.neighbours) groups[other].neighbours.insert(number);
    groups.push_back(std::move(merged));
    offer(number);
  }
}

// The mean colour and edge strength in any rectangle.
class Means {
 public:
  explicit Means(const cv::Mat& picture) : whole_({}, picture.size()) {
    cv::Mat edges;
    cv::morphologyEx(picture, edges, cv::MORPH_GRADIENT, cv::Mat());
    cv::transform(edges, edges, cv::Matx13f(0.4F, 0.3F, 0.3F));
    cv::Mat all;
    cv::merge(std::vector{picture, edges}, all);
    cv::integral(all, sums_, CV_32S);
  }

  // In `outer` and outside `inner`. Where that leaves nothing, in all of `outer`.
  cv::Vec4f between(cv::Rect outer, cv::Rect inner = {}) const {
    outer &= whole_;
    inner &= outer;
    if (inner == outer) inner = {};
    return cv::Vec4f(sum(outer) - sum(inner)) / (outer.area() - inner.area());
  }

 private:
  cv::Vec4i sum(const cv::Rect& part) const {
    const auto at = [this](int x, int y) { return sums_.at<cv::Vec4i>(y, x); };
    return at(part.br().x, part.br().y) - at(part.x, part.br().y) - at(part.br().x, part.y) +
           at(part.x, part.y);
  }

  cv::Rect whole_;
  cv::Mat sums_;
};

cv::Rect grown(const cv::Rect& box, int by) {
  return box + cv::Size(2 * by, 2 * by) - cv::Point(by, by);
}

Matrix cues_of(const Group& group, const Means& means, cv::Size size, float finds) {
  const cv::Rect& box = group.bounds;
  const int margin = 2 + std::min(box.width, box.height) / 4;
  const cv::Vec4f inside = means.between(box);
  const cv::Vec4f around = means.between(grown(box, margin), grown(box, 1));
  const cv::Vec4f rim = means.between(grown(box, 1), grown(box, -1));
  const cv::Vec4f all = means.between({{}, size});
  const auto level = [](float value) { return std::log(value + 2) - 2.5F; };
  const auto hue_step = [](const cv::Vec4f& a, const cv::Vec4f& b) {
    return std::hypot(a[1] - b[1], a[2] - b[2]);
  };
  return Eigen::RowVector<float, kCues>{6 * group.pixels / static_cast<float>(box.area()) - 3,
                                        std::log(group.leaves),
                                        2 * group.made_at - 4,
                                        3 * group.ended_at - 5,
                                        std::log1p(group.parent_pixels / group.pixels),
                                        2 * std::log(finds),
                                        level(std::abs(inside[0] - around[0])),
                                        level(hue_step(inside, around)),
                                        level(hue_step(inside, all)),
                                        2 * level(inside[3]),
                                        2 * level(all[3]),
                                        4 * (level(inside[3]) - level(around[3])),
                                        4 * (level(rim[3]) - level(around[3])),
                                        inside[0] / 64 - 2};
}

}  // namespace

Candidates find_candidates(const cv::Mat& rgb) {
  constexpr int kLeastPixels = 12;
  cv::Mat_<cv::Vec3b> picture;
  cv::cvtColor(shrunk_to(rgb, kCandidatePixels), picture, cv::COLOR_RGB2YCrCb);
  // Objects differ from their ground in hue more reliably than in brightness.
  cv::transform(picture, picture, cv::Matx34f(1, 0, 0, 0, 0, 2, 0, -128, 0, 0, 2, -128));
  const Means means(picture);
  cv::GaussianBlur(picture, picture, {3, 3}, 0.6);
  // The last group with each box, and how many had it.
  std::map<std::array<int, 4>, std::pair<Group, float>> by_box;
  for (const float scale : {60.0F, 240.0F}) {
    std::vector<Group> groups = groups_of(picture, segment(picture, scale, kLeastPixels));
    merge_all(groups, static_cast<float>(picture.total()));
    for (Group& group : groups) {
      auto& [last, finds] =
          by_box[{group.bounds.x, group.bounds.y, group.bounds.width, group.bounds.height}];
      last = std::move(group);
      ++finds;
    }
  }
  Candidates candidates;
  std::vector<Matrix> cues;
  for (const auto& [box, found] : by_box) {
    candidates.boxes.push_back(Box{1.0 * box[0], 1.0 * box[1], 1.0 * box[2], 1.0 * box[3]}.scaled(
        1.0 / picture.cols, 1.0 / picture.rows));
    cues.push_back(cues_of(found.first, means, picture.size(), found.second));
  }
  candidates.cues = stacked(cues);
  return candidates;
}

}  // namespace scene
