#include "core/features/backbone/backbone.h"

#include "core/archive/archive.h"
#include "core/base/hash.h"
#include "core/base/limits.h"
#include "core/features/backbone/embedding.h"
#include "core/imaging/picture.h"

namespace scene::backbone {
namespace {

uint64_t key_of(const Embedder& embedder, std::string_view pixels) {
  return hash_of(hash_of(pixels), embedder.network.identity, embedder.resolution, kRecipe.newest);
}

double quantile(std::vector<double>& values, double share, double fallback) {
  if (values.empty()) return fallback;
  const auto place = values.begin() + static_cast<Index>(share * std::ssize(values));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

std::string Embedder::embed(std::string_view pixels, Job& job) const {
  const Picture picture = decode_stored_picture(pixels, int64_t{resolution} * resolution);
  Tokens tokens = see(network, picture.rgb, grid_for(picture.size, resolution, network.patch), job);
  require_intact(tokens.whole.allFinite(), "its backbone's weights overflow");
  tokens.picture = picture.size;
  return pack(tokens, key_of(*this, pixels));
}

Tokens Embedder::tokens_of(const SceneContent& content, Job& job, bool with_patches) const {
  const uint64_t key = key_of(*this, content.pixels);
  const Index length = Transformer::kDepths * network.width();
  std::optional<Tokens> tokens = unpack(content.embedding, key, length, with_patches);
  // An image's detections and crowds are scored apart, one after the other.
  thread_local std::string latest;
  if (!tokens) tokens = unpack(latest, key, length, with_patches);
  if (!tokens) tokens = unpack(latest = embed(content.pixels, job), key, length, with_patches);
  return std::move(tokens).value();  // NOLINT(bugprone-unchecked-optional-access): just packed.
}

void Backbone::describe(Json& info) const {
  if (empty()) return;
  info["backbone"] = backbone::describe(network);
  info["backbone"]["resolution"] = resolution;
  recipe.describe(info);
}

void Backbone::restore() const {
  require_intact(empty() || (resolution > 0 && resolution <= limits::kResolution),
                 "its backbone's resolution");
}

Json describe(const Transformer& network) {
  return {{"kind", Transformer::kKind},
          {"identity", hex_of(network.identity)},
          {"width", network.width()},
          {"blocks", network.blocks.size()},
          {"patch", network.patch}};
}

bool keeps_classic(Options& options, bool has_backbone, bool fallback) {
  const bool keeps = options.flag("classic", fallback);
  if (!keeps && !has_backbone) fail("without the classic features, it needs a backbone");
  return keeps;
}

int resolution_from(Options& options) {
  return options.count("resolution", 0, limits::kPatch, limits::kResolution);
}

int choose_resolution(std::span<const ImageScenes> images, int patch) {
  // Patches along a side. Each step about doubles the time. The least is what the network was
  // made for: it sees even a tiny picture far worse with fewer.
  constexpr std::array kSides{16, 24, 32, 48, 64};
  // Three boxes in four should be at least this many patches across.
  constexpr double kPatchesOfSmallBox = 1.25;
  // A patch that covers fewer of the picture's own pixels across shows nothing new.
  constexpr double kPixelsOfPatch = 8;
  std::vector<double> pictures;
  std::vector<double> boxes;
  for (const ImageScenes& image : images) {
    const double area = image.front().width * image.front().height;
    if (!image.front().has_pixels || area <= 0) continue;
    pictures.push_back(std::sqrt(area));
    for (const Region& region : true_regions(image)) {
      if (!region.crowd && region.box.area() > 0)
        boxes.push_back(std::sqrt(region.box.area() / area));
    }
  }
  const double wanted = std::min(kPatchesOfSmallBox / quantile(boxes, 0.25, 1),
                                 quantile(pictures, 0.5, 1e9) / kPixelsOfPatch);
  const int side =
      std::ranges::min(kSides, {}, [=](int step) { return std::abs(std::log(step / wanted)); });
  return std::min(side * patch, limits::kResolution);
}

}  // namespace scene::backbone
