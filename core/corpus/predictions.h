#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/corpus/labels.h"
#include "core/corpus/scene.h"

// What a model says of a corpus. The audit and the evaluation know a model only through this.
namespace scene {

// Probabilities, regions x labels.
struct RegionProbabilities {
  Matrix joint;
  // From each region alone, and from the rest of its scene alone.
  Matrix appearance;
  Matrix context;
};

// What a model thinks of one given label. Labels are numbers, or -1 for none.
struct LabelOpinion {
  int32_t given = -1;
  // The probability that it is wrong.
  float wrong = 0;
  // The likeliest of the others, and its probability if the given one is ignored.
  int32_t suggestion = -1;
  float suggested = 0;
  // The probability of the given one, likewise.
  float probability = 0;
  // The likeliest by appearance alone.
  int32_t looks_like = -1;

  static void fields(auto& self, auto&& field) {
    field("given", self.given);
    field("wrong", self.wrong);
    field("suggestion", self.suggestion);
    field("suggested", self.suggested);
    field("probability", self.probability);
    field("looks_like", self.looks_like);
  }
};

// Apart from wrong labels, nothing less likely than this is ever listed.
constexpr float kLeastScore = 0.05F;

struct Omission {
  int32_t label = 0;
  // The probability that it is there, and was left out.
  float score = 0;

  static void fields(auto& self, auto&& field) {
    field("label", self.label);
    field("score", self.score);
  }
};

// What a model thinks of one image's given labels.
struct Judgement {
  // Of all that it depends on.
  uint64_t key = 0;
  // For every region of each scene that has a judged one. These are in the labels of regions, and
  // the others in those of whole images.
  std::vector<LabelOpinion> regions;
  std::vector<LabelOpinion> tags;
  std::vector<Omission> omissions;

  static void fields(auto& self, auto&& field) {
    field("key", self.key);
    field("regions", self.regions);
    field("tags", self.tags);
    field("omissions", self.omissions);
  }
};

// Two labels that a model recognises together, and often takes for each other.
struct Lookalike {
  int32_t first = 0;
  int32_t second = 0;
  // The log odds, from the model alone, that they are one thing.
  float same = 0;

  static void fields(auto& self, auto&& field) {
    field("first", self.first);
    field("second", self.second);
    field("same", self.same);
  }
};

// The overlap from which two boxes with different labels count as one.
constexpr double kSameBox = 0.95;

// What a model thinks of one labelled box.
struct BoxOpinion {
  // The probability that it was drawn wrongly.
  double odd = 0;
  // Such as "much larger than this label's boxes usually are".
  std::string how = {};
  // The share of its label's boxes that a box of another label repeats.
  double shared = 0;
};

// What a model's detector thinks of one drawn box.
struct BoxDoubt {
  // The probabilities that it is drawn badly, and that it holds no object.
  float odd = 0;
  float empty = 0;
  // If it is drawn badly: whether it holds two objects, and a better box.
  bool holds_two = false;
  Box mended = {};

  static void fields(auto& self, auto&& field) {
    field("odd", self.odd);
    field("empty", self.empty);
    field("holds_two", self.holds_two);
    field("mended", self.mended);
  }
};

// An object that nobody may have boxed.
struct Unboxed {
  Box box;
  int32_t label = 0;
  // The probability that it is one.
  float score = 0;

  static void fields(auto& self, auto&& field) {
    field("box", self.box);
    field("label", self.label);
    field("score", self.score);
  }
};

// What a model's detector thinks of one picture's boxes. They are in the image's frame.
struct Critique {
  // Of all that it depends on.
  uint64_t key = 0;
  // For each of true_regions().
  std::vector<BoxDoubt> doubts;
  std::vector<Unboxed> unboxed;

  static void fields(auto& self, auto&& field) {
    field("key", self.key);
    field("doubts", self.doubts);
    field("unboxed", self.unboxed);
  }
};

// A model of whole images, at work. Any thread may call it.
class PresencePredictor {
 public:
  virtual ~PresencePredictor() = default;

  virtual const Labels& image_labels() const = 0;
  // For each of those labels, the probability that it is in the image. No given label is read.
  virtual Row presence(const ImageScenes& image, const ImageContent& content) = 0;
};

// A model of regions too.
class Predictor : public PresencePredictor {
 public:
  // Those of regions or, if it knows none, of tags.
  virtual const Labels& labels() const = 0;
  virtual bool has_regions() const = 0;
  virtual std::span<const Lookalike> lookalikes() const = 0;
  // Whether its opinions of regions take in the detections that lie on them.
  virtual bool weighs_detections() const = 0;
  // Whether it can criticise boxes, and whether it then takes in the user's detections.
  virtual bool has_critic() const = 0;
  virtual bool critic_hears_detections() const = 0;
  // Why it cannot tell wrong or missing labels, or nothing if it can.
  virtual std::string why_too_small() const = 0;

  // With `use_labels`, each region has the image's tags and the other regions' labels as context.
  virtual std::shared_ptr<const RegionProbabilities> probabilities(const Scene& scene,
                                                                   const SceneContent& content,
                                                                   bool use_labels) = 0;
  virtual Judgement judge(const ImageScenes& image, const ImageContent& content) = 0;
  // It takes a critic, and an image with a picture.
  virtual Critique criticise(const ImageScenes& image, const SceneContent& picture) = 0;
  // For each region, given its box in fractions of the frame and the opinion of its label.
  virtual std::vector<BoxOpinion> judge_boxes(const Scene& scene, const SceneContent& content,
                                              std::span<const Box> boxes,
                                              std::span<const LabelOpinion> opinions) = 0;
  // A scene of detections' own claims, with probabilities in place of their scores.
  virtual std::vector<BoxClaim> rescore(const Scene& detections, const SceneContent& content) = 0;
  // As presence(), from the claims about the whole image alone.
  virtual Row presence_by_claims(const Scene& scene, const SceneContent& content) = 0;
};

}  // namespace scene
