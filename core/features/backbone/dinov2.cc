#include "core/features/backbone/dinov2.h"

#include <numbers>

#include "core/archive/archive.h"
#include "core/base/hash.h"
#include "core/base/limits.h"
#include "core/features/backbone/safetensors.h"

namespace scene::backbone {
namespace {

using Colour = std::array<float, 3>;

// A key that the files leave out has the default of the transformers library.
struct Config {
  Index width = 0;
  Index hidden = 0;
  int blocks = 0;
  int heads = 0;
  int patch = 0;
  Index side = 0;
  float epsilon = 0;
  Colour mean{0.485F, 0.456F, 0.406F};
  Colour spread{0.229F, 0.224F, 0.225F};
};

// Puts the file's name before the cause of a failure.
void in_file(const char* name, const auto& work) {
  try {
    work();
  } catch (const Json::exception& error) {
    fail(name, ": ", reason(error));
  } catch (const Error& error) {
    fail(name, ": ", error.what());
  }
}

void read_architecture(const Json& json, Config& config) {
  const std::string type = json.value("model_type", "unknown");
  if (type != "dinov2") fail("the architecture is '", type, "', and a backbone must be 'dinov2'");
  const Json needed{
      {"use_swiglu_ffn", false}, {"hidden_act", "gelu"}, {"num_channels", 3}, {"qkv_bias", true}};
  for (const auto& [key, value] : needed.items()) {
    if (json.value(key, value) != value)
      fail(key, " is ", json[key].dump(), ", and a backbone must have ", value.dump());
  }
  const auto number = [&](const char* key, int fallback, int least, int most) {
    const double value = json.value(key, static_cast<double>(fallback));
    if (value < least || value > most || value != std::floor(value))
      fail(key, " is ", value, "; it must be a whole number from ", least, " to ", most);
    return static_cast<int>(value);
  };
  config.width = number("hidden_size", 768, 1, 4096);
  config.hidden = config.width * number("mlp_ratio", 4, 1, 16);
  config.blocks = number("num_hidden_layers", 12, 1, 100);
  config.heads = number("num_attention_heads", 12, 1, 100);
  config.patch = number("patch_size", 14, limits::kLeastPatch, limits::kPatch);
  config.side = number("image_size", 224, config.patch, limits::kResolution) / config.patch;
  config.epsilon = std::clamp(json.value("layer_norm_eps", 1e-6F), 1e-20F, 1.0F);
  if (config.width % config.heads != 0) fail("num_attention_heads does not divide hidden_size");
}

void read_colours(const Json& json, Config& config) {
  const bool normalises = json.value("do_normalize", true);
  config.mean = normalises ? json.value("image_mean", config.mean) : Colour{0, 0, 0};
  config.spread = normalises ? json.value("image_std", config.spread) : Colour{1, 1, 1};
  for (size_t colour = 0; colour < 3; ++colour) {
    if (config.spread[colour] <= 1e-3F || std::abs(config.mean[colour]) > 1)
      fail("image_mean and image_std must be for colours from 0 to 1");
  }
}

class Converter {
 public:
  Converter(const Config& config, std::string_view weights) : config_(config), file_(weights) {}

  Transformer convert(Job& job) const {
    Transformer network;
    network.patch = config_.patch;
    network.heads = config_.heads;
    network.epsilon = config_.epsilon;
    add_embeddings(network);
    job.begin("reading the backbone", config_.blocks);
    for (int number = 0; number < config_.blocks; ++number, job.advance())
      network.blocks.push_back(block(concat("encoder.layer.", number, ".")));
    if (file_.has(concat("encoder.layer.", config_.blocks, ".norm1.weight")))
      fail("it has more blocks than config.json says");
    network.last_norm = norm("layernorm");
    return network;
  }

 private:
  // A linear layer, with its bias as a last column.
  Matrix layer(const std::string& name, Index inputs, Index outputs) const {
    const Matrix weights = file_.read(name + ".weight", {outputs, inputs}, inputs);
    const Matrix bias = file_.read(name + ".bias", {outputs}, 1);
    return side_by_side({&weights, &bias});
  }

  static Linear rounded(const Matrix& layer) {
    Linear linear;
    linear.weights.assign(layer.leftCols(layer.cols() - 1));
    linear.bias = layer.rightCols(1).transpose();
    linear.restore();
    return linear;
  }

  // Moves a factor from each output of the norm into the layer that follows, so that the two are
  // equally uneven. Their product stays, and less is lost in rounding them.
  static Linear balanced(Norm& norm, Matrix layer) {
    constexpr float kLeast = 1e-6F;
    for (Index input = 0; input < norm.gain.size(); ++input) {
      const float factor = std::sqrt((std::hypot(norm.gain(input), norm.bias(input)) + kLeast) /
                                     (layer.col(input).norm() + kLeast));
      norm.gain(input) /= factor;
      norm.bias(input) /= factor;
      layer.col(input) *= factor;
    }
    return rounded(layer);
  }

  Row vector(const std::string& name) const {
    return file_.read(name, {config_.width}, config_.width);
  }

  Norm norm(const std::string& name) const {
    return {vector(name + ".weight"), vector(name + ".bias")};
  }

  Block block(const std::string& name) const {
    const Index width = config_.width;
    const auto attention = [&](const char* part) {
      return layer(concat(name, "attention.", part), width, width);
    };
    const auto scaled = [&](const char* scale, const Matrix& unscaled) {
      return rounded(vector(concat(name, scale, ".lambda1")).asDiagonal() * unscaled);
    };
    const float to_logits =
        std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(width) / config_.heads);
    Block block{.before_attention = norm(name + "norm1"),
                .project = {},
                .mix = scaled("layer_scale1", attention("output.dense")),
                .before_network = norm(name + "norm2"),
                .widen = {},
                .narrow = scaled("layer_scale2", layer(name + "mlp.fc2", config_.hidden, width))};
    block.project =
        balanced(block.before_attention,
                 stacked<Matrix>({to_logits * attention("attention.query"),
                                  attention("attention.key"), attention("attention.value")}));
    block.widen = balanced(block.before_network, layer(name + "mlp.fc1", width, config_.hidden));
    return block;
  }

  // The scaling of the colours is folded into the weights of the patches.
  void add_embeddings(Transformer& network) const {
    const Index width = config_.width;
    const Index patch = config_.patch;
    const Index area = patch * patch;
    const Index places = config_.side * config_.side;
    const std::string name = "embeddings.patch_embeddings.projection";
    const Matrix planes = file_.read(name + ".weight", {width, 3, patch, patch}, 3 * area);
    Row bias = vector(name + ".bias");
    network.patch_weights.resize(3 * area, width);
    for (Index input = 0; input < 3 * area; ++input) {
      const Index colour = input % 3;
      const Row weights =
          planes.col(colour * area + input / 3).transpose() / config_.spread[colour];
      network.patch_weights.row(input) = weights / 255;
      bias -= config_.mean[colour] * weights;
    }
    const Matrix positions =
        file_.read("embeddings.position_embeddings", {1, 1 + places, width}, width);
    network.class_token =
        file_.read("embeddings.cls_token", {1, 1, width}, width) + positions.topRows(1);
    network.positions = positions.bottomRows(places).rowwise() + bias;
  }

  const Config& config_;
  Safetensors file_;
};

}  // namespace

Transformer read_dinov2(const FileReader& read, Job& job) {
  constexpr const char* kConfig = "config.json";
  constexpr const char* kColours = "preprocessor_config.json";
  constexpr const char* kWeights = "model.safetensors";
  Config config;
  std::string bytes = read(kConfig, false);
  const Json architecture = parse_json(bytes, kConfig);
  in_file(kConfig, [&] { read_architecture(architecture, config); });
  bytes = read(kColours, true);
  if (!bytes.empty()) {
    const Json colours = parse_json(bytes, kColours);
    in_file(kColours, [&] { read_colours(colours, config); });
  }
  bytes = read(kWeights, false);
  Transformer network;
  in_file(kWeights, [&] { network = Converter(config, bytes).convert(job); });
  ArchiveWriter writer;
  writer.write(network);
  network.identity = hash_of(writer.bytes);
  return network;
}

}  // namespace scene::backbone
