#include "core/models/tagger/appearance.h"

#include <opencv2/imgproc.hpp>

#include "core/archive/archive.h"
#include "core/features/sampling.h"

namespace scene::tagging {
namespace {

struct ChannelSizes {
  Index descriptor;
  Index words;
  Index features;
};
constexpr std::array<ChannelSizes, 2> kChannels{{{48, 80, 256}, {32, 48, 128}}};
using Descriptors = std::array<Matrix, kChannels.size()>;

// Each descriptor of a grid that runs row by row, under `transform`; then where it is, and how
// large.
template <class Transform>
Matrix placed(const DescriptorGrid& found, float level, const Transform& transform) {
  const auto [across, down] = found.grid.size;
  Matrix rows(found.descriptors.rows(), found.descriptors.cols() + 3);
  float* next = rows.data();
  for (int y = 0; y < down; ++y) {
    for (int x = 0; x < across; ++x) {
      next =
          std::ranges::transform(row_cells(found.descriptors, y * across + x), next, transform).out;
      *next++ = std::abs((x + 0.5F) / across - 0.5F) * 0.6F;
      *next++ = (y + 0.5F) / down * 0.6F;
      *next++ = level * 0.12F;
    }
  }
  return rows;
}

// The colours of 4 x 4 cells, each of 4 x 4 pixels, at every second cell.
DescriptorGrid colour_grid(const cv::Mat& rgb) {
  constexpr int kCells = 4;
  const cv::Size cells = rgb.size() / 4;
  DescriptorGrid found{{}, ByteMatrix(0, 3 * kCells * kCells)};
  if (std::min(cells.width, cells.height) < kCells) return found;
  cv::Mat small;
  cv::resize(rgb({{}, cells * 4}), small, cells, 0, 0, cv::INTER_AREA);
  // Differences of hue are small beside those of brightness, and matter more.
  cv::transform(small, small,
                cv::Matx34f(0.15F, 0.3F, 0.05F, 64, 0.9F, -0.9F, 0, 128, 0.3F, 0.3F, -0.6F, 128));
  found.grid.size = {(cells.width - kCells) / 2 + 1, (cells.height - kCells) / 2 + 1};
  found.descriptors.resize(found.grid.size.area(), Eigen::NoChange);
  uint8_t* next = found.descriptors.data();
  for (int y = 0; y + kCells <= cells.height; y += 2) {
    for (int x = 0; x + kCells <= cells.width; x += 2) {
      for (int row = 0; row < kCells; ++row)
        next = std::copy_n(small.ptr(y + row, x), 3 * kCells, next);
    }
  }
  return found;
}

Descriptors descriptors_of(WorkingPicture& picture) {
  constexpr int kLevels = 3;
  static const Row roots = Row::LinSpaced(256, 0, 255).cwiseSqrt() / 48;
  const auto root = [](uint8_t value) { return roots(value); };
  const auto share = [](uint8_t value) { return static_cast<float>(value) / 200; };
  std::array<std::vector<Matrix>, kChannels.size()> parts;
  const auto add = [&](WorkingPicture& scaled, int level) {
    parts[0].push_back(placed(scaled.sift(), static_cast<float>(level), root));
    parts[1].push_back(placed(colour_grid(scaled.rgb()), static_cast<float>(level), share));
  };
  add(picture, 0);
  cv::Mat rgb = picture.rgb();
  for (int level = 1; level < kLevels; ++level) {
    rgb = shrunk_to(rgb, std::max<int64_t>(1, rgb.size().area() / 4));
    WorkingPicture smaller(rgb);
    add(smaller, level);
  }
  return {stacked(parts[0]), stacked(parts[1])};
}

std::vector<Appearance::Channel> learn_encoders(std::span<const Scene> scenes,
                                                const ContentLoader& load, uint64_t seed,
                                                Job& job) {
  const auto draw = [](const Scene&, const SceneContent& content, Sampler& sample) {
    WorkingPicture picture(content.pixels);
    const auto [shapes, colours] = descriptors_of(picture);
    return std::tuple{sample(shapes), sample(colours)};
  };
  auto [shapes, colours] =
      sample_pictures<Matrix, Matrix>(scenes, load, {.rows = 40'000}, seed, job, draw).rows;
  const Descriptors samples{std::move(shapes), std::move(colours)};
  std::vector<Appearance::Channel> channels(kChannels.size());
  job.for_each(channels.size(), [&](size_t channel) {
    const ChannelSizes& sizes = kChannels[channel];
    channels[channel].encoder =
        learn_fisher_encoder(samples[channel], sizes.descriptor, sizes.words, seed, job);
  });
  return channels;
}

}  // namespace

Index Appearance::length() const {
  Index sum = 0;
  for (const Channel& channel : channels) sum += channel.projection.outputs();
  return sum;
}

Row Appearance::features_of(WorkingPicture& picture) const {
  Row features(length());
  if (channels.empty()) return features;
  WorkingPicture coarse(picture.bytes(), kWordMapPixels);
  const Descriptors found = descriptors_of(recipe.version == 1 ? coarse : picture);
  float* next = features.data();
  for (size_t index = 0; index < channels.size(); ++index) {
    const Matrix part =
        channels[index].projection.apply(channels[index].encoder.encode(found[index]));
    next = std::ranges::copy(cells(part), next).out;
  }
  return features;
}

void Appearance::restore() const {
  const auto fits = [](const Channel& channel) {
    return channel.encoder.length() == channel.projection.inputs();
  };
  require_intact((channels.empty() || channels.size() == kChannels.size()) &&
                     std::ranges::all_of(channels, fits),
                 "its channels");
}

LearntAppearance learn_appearance(std::span<const Scene> scenes, const ContentLoader& load,
                                  uint64_t seed, Job& job, const PictureTask& seen) {
  // Fisher vectors are long, so only these are held, to learn the projections from.
  constexpr size_t kProjectionPictures = 5000;
  constexpr float kWhitening = 0.3F;
  LearntAppearance learnt{{learn_encoders(scenes, load, seed, job)}, {}};
  std::vector<Appearance::Channel>& channels = learnt.appearance.channels;
  const auto held = scenes.first(std::min(scenes.size(), kProjectionPictures));
  std::vector<Matrix> vectors;
  vectors.reserve(channels.size());
  for (const auto& channel : channels) vectors.emplace_back(held.size(), channel.encoder.length());
  job.begin("computing features", scenes.size());
  for_each_content(held, load, job, [&](size_t scene, const SceneContent& content) {
    WorkingPicture picture(content.pixels);
    seen(scene, picture);
    const Descriptors found = descriptors_of(picture);
    for (size_t index = 0; index < channels.size(); ++index)
      vectors[index].row(static_cast<Index>(scene)) = channels[index].encoder.encode(found[index]);
  });
  job.for_each(channels.size(), [&](size_t index) {
    // Components past the number of pictures would be noise.
    const Index length = std::min(kChannels[index].features, std::ssize(held) / 4 + 1);
    channels[index].projection = learn_projection(vectors[index], length, kWhitening, seed, job);
    vectors[index] = channels[index].projection.apply(vectors[index]);
  });
  learnt.features = side_by_side({&vectors[0], &vectors[1]});
  learnt.features.conservativeResize(std::ssize(scenes), Eigen::NoChange);
  for_each_content(scenes.subspan(held.size()), load, job,
                   [&](size_t scene, const SceneContent& content) {
                     WorkingPicture picture(content.pixels);
                     seen(held.size() + scene, picture);
                     learnt.features.row(static_cast<Index>(held.size() + scene)) =
                         learnt.appearance.features_of(picture);
                   });
  return learnt;
}

}  // namespace scene::tagging
