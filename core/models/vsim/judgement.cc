#include "core/models/vsim/judgement.h"

#include "core/base/hash.h"
#include "core/learning/logistic.h"
#include "core/models/presence/completion.h"
#include "core/models/presence/image_evidence.h"

namespace scene::vsim {
namespace {

// The odds that a label which is there was left out. No corpus can show them, since it has no
// record of what it lacks.
constexpr double kOmissionOdds = 0.025;
// However usual a label is in such scenes, they do not prove that it is in this one.
constexpr double kSurestOmission = 0.7;

}  // namespace

LabelledImage labelled(const Model& model, const ImageScenes& image, ImageEvidence evidence) {
  LabelledImage counted{std::move(evidence), Row::Zero(model.presence.labels.size())};
  for (const std::string& name : given_labels(image)) {
    if (const int label = model.presence.labels.number_of(name); label >= 0)
      ++counted.counts(label);
  }
  return counted;
}

std::pair<std::vector<int>, Matrix> tags_left_out(const Model& model, const ImageScenes& image,
                                                  const LabelledImage& counted) {
  std::vector<int> tags;
  for (const std::string& name : image.front().tags) {
    const int label = model.presence.labels.number_of(name);
    if (label >= 0 && counted.counts(label) == 1) tags.push_back(label);
  }
  if (tags.empty()) return {};
  const Matrix inputs = completion_inputs(model.presence, counted, tags);
  return {tags, model.completion.predict(inputs, counted.evidence.fold).array().exp()};
}

void judge_regions(const Model& model, std::span<const int> labels, const Matrix& joint,
                   const Matrix& appearance, Judgement& judgement) {
  for (Index region = 0; region < joint.rows(); ++region) {
    LabelOpinion opinion = model.norms.region_noise.judge(joint.row(region), labels[region]);
    appearance.row(region).maxCoeff(&opinion.looks_like);
    judgement.regions.push_back(opinion);
  }
}

void judge_tags(const Model& model, const ImageScenes& image, const LabelledImage& counted,
                Judgement& judgement) {
  const auto [tags, left_out] = tags_left_out(model, image, counted);
  for (Index row = 0; row < std::ssize(tags); ++row) {
    judgement.tags.push_back(model.norms.tag_noise.judge(left_out.row(row), tags[row]));
  }
  if (counted.counts.sum() == 0) return;
  const std::array none{static_cast<int>(counted.counts.size())};
  const Row logits = model.completion.logits(completion_inputs(model.presence, counted, none),
                                             counted.evidence.fold);
  for (int label = 0; label < none[0]; ++label) {
    // The ratio is at most how many images had the label.
    const double ratio = std::min<double>(logits(label) - logits(none[0]),
                                          std::log(model.presence.labels.counts[label]));
    const auto missing =
        static_cast<float>(kSurestOmission * sigmoid(ratio + std::log(kOmissionOdds)));
    if (counted.counts(label) == 0 && missing >= kLeastScore)
      judgement.omissions.push_back({label, missing});
  }
}

uint64_t judgement_key(const ImageScenes& image, std::span<const uint64_t> scene_keys) {
  Hash hash;
  for (const uint64_t key : scene_keys) hash.add(key);
  for (const std::string& label : given_labels(image)) hash.add(label);
  return hash.value();
}

Judgement judge(const Model& model, const ImageScenes& image, const ImageContent& content, Job& job,
                const StateSource& prepared) {
  if (given_labels(image).empty()) return {};
  std::vector<size_t> judged;
  std::vector<uint64_t> keys;
  for (size_t index = 0; index < image.size(); ++index) {
    if (!image[index].is_judged()) continue;
    judged.push_back(index);
    keys.push_back(hash_of_inputs(image[index], content[index], true));
  }
  if (keys.empty())
    keys = {hash_of_inputs(whole_picture(image.front()), content.front().with_boxes(1), true)};
  if (const Judgement* stored = model.norms.find(judgement_key(image, keys))) return *stored;

  Judgement judgement;
  ImageEvidence evidence;
  for (const size_t index : judged) {
    const Scene& scene = image[index];
    const Posterior posterior = infer(model.regions, scene, content[index], true, job, prepared);
    if (model.regions.has_regions())
      judge_regions(model, model.regions.labels_of(scene), posterior.joint, posterior.appearance,
                    judgement);
    if (index == judged.front())
      evidence = evidence_of_scene(model.regions, scene, posterior.fold, posterior.picture);
  }
  if (judged.empty())
    evidence = evidence_of_picture(model.regions, image.front(), content.front(), job);
  judge_tags(model, image, labelled(model, image, std::move(evidence)), judgement);
  return judgement;
}

}  // namespace scene::vsim
