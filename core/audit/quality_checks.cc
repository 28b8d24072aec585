#include "core/audit/picture_checks.h"
#include "core/base/text.h"
#include "core/learning/logistic.h"

namespace scene::audit {
namespace {

double median_of(std::span<const SummarisedImage> images, float PictureSummary::* measure) {
  std::vector<float> values;
  for (const SummarisedImage& image : images) {
    if (!image.picture->is_blank()) values.push_back(*image.picture.*measure);
  }
  // A few pictures say nothing of what is usual.
  constexpr size_t kFewest = 10;
  if (values.size() < kFewest) return 1e9;
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// One half at the limit, and rising as the value falls below it.
double below(double value, double limit) {
  return std::min(0.99, sigmoid(6 * std::log(limit / std::max(value, 1e-3))));
}

}  // namespace

void check_quality(std::span<const SummarisedImage> images, const Query& query,
                   Findings& findings) {
  const double dark = std::min(45.0, 0.35 * median_of(images, &PictureSummary::highlight));
  const double blurred =
      std::clamp(0.35 * median_of(images, &PictureSummary::sharpness), 1e-3, 0.6);
  for (const auto& [id, name, split, digest, arrival, picture] : images) {
    std::pair<double, std::string> worst;
    if (!picture->damage.empty()) {
      worst = {1, "The picture cannot be decoded: " + picture->damage};
    } else if (picture->is_blank()) {
      worst = {0.99, "The picture is blank"};
    } else {
      // Small bright things on black are no fault.
      const double brightest = std::max<double>(picture->highlight, picture->range / 2);
      worst = std::max<decltype(worst)>(
          {below(brightest, dark), "The picture is very dark: 99% of it is below " +
                                       rounded(picture->highlight, 0) + " of 255"},
          {below(picture->sharpness, blurred), "The picture is blurred"});
    }
    if (query.wants(kBadPicture, worst.first)) {
      findings.push_back({.kind = kBadPicture,
                          .score = worst.first,
                          .image_id = id,
                          .image = name,
                          .reason = worst.second + "."});
    }
  }
}

}  // namespace scene::audit
