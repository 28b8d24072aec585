// Format 1 had the values of format 2, but no layout, no recipes, and no names for the terms of
// presence and rescoring. This file says what release 0.1.0 wrote, so it never follows the structs.
#include "core/archive/version1.h"

#include <map>
#include <vector>

#include "core/archive/archive.h"

namespace scene {
namespace {

// The sections of each record. In a layout, (name) stands for those of that name.
const std::map<std::string, std::string> kRecords{
    {"labels", "names:[text] counts:[i32]"},
    {"folds", "folds:i32 keys:[u64] fold_of_key:[u8]"},
    {"points", "points:<u8>"},
    {"projection", "mean:<f32> axes:<f32>"},
    {"networks", "parts:[{layers:[{weights:<f32> bias:<f32>}]}]"},
    {"pool", "names:[text] weights:<f32> iterations:i32 converged:u8"},
    {"topics", "term_given_topic:<f32> super_prior:<f32> topic_prior:<f32>"},

    {"names", "numbers:[i64] texts:[text]"},
    {"sparse_rows", "starts:<u32> topics:<u16> counts:<f32> rests:<f32> sizes:<f32>"},
    {"count_settings",
     "kind:u8 method:u8 topics:i32 super_topics:i32 iterations:i32 tolerance:f64 topic_prior:f64 "
     "term_prior:f64 seed:u64"},
    {"counts",
     "settings:{(count_settings)} source:{type:u8 name:text} method:u8 documents:i64 tokens:f64 "
     "convergence:{iterations:i32 converged:u8 perplexity:f64} super_prior:<f32> topic_prior:<f32> "
     "term_prior:f32 terms:{(names)} term_topics:{(sparse_rows)} authors:{(names)} "
     "author_topics:{(sparse_rows)}"},

    {"word_settings", "detector:u8 words:i32 tree:u8 upright:u8"},
    {"codebook",
     "settings:{(word_settings)} seed:u64 pictures:i64 descriptors:i64 "
     "tree:{words:i32 branching:i32 nodes:[{(points)}]}"},
    {"tagger_settings",
     "paper:u8 codebook:{(word_settings)} graph:{graph:u8 neighbors:i32 radius:f64} pairs:u8 "
     "classifier:u8 appearance:u8 topics:i32 folds:i32 seed:u64"},
    {"fisher", "projection:{(projection)} centres:{(points)} means:<f32> inverse_spreads:<f32>"},
    {"channel", "encoder:{(fisher)} projection:{(projection)}"},

    {"vsim_settings",
     "paper:u8 seed:i64 topics:i32 super_topics:i32 visual_topics:i32 iterations:i32 neighbors:i32 "
     "rounds:i32 samples:i32 folds:i32 max_regions:i32"},
    {"vocabulary", "textons:{(points)} sift:{(points)} patches:{filters:<f32>}"},
    {"scale", "centre:f64 spread:f64"},
    {"evidence", "box_claims:u8 image_claims:u8 tags:u8 box_scale:{(scale)} image_scale:{(scale)}"},
    {"references", "images:[text] image_of:[i32] label_of:[i32] boxes:<f64>"},
    {"neighbors",
     "space:text points:{(points)} members:[i32] fold_starts:[i32] count:i32 squared_radius:i32 "
     "parts:[{topics:{(topics)} label_given_topic:<f32>}]"},
    {"stage", "network:{(networks)} pool:{(pool)} context_pool:{(pool)}"},
    {"score",
     "stage:text summary:{accuracy:f64 top5_accuracy:f64 mean_average_precision:f64 log_loss:f64 "
     "calibration_error:f64}"},
    {"presence",
     "labels:{(labels)} images:i32 kinds:u32 picture_length:i32 claim_moments:<f32> "
     "picture_network:{(networks)} claims_network:{(networks)}"},
    {"noise", "sharpness:f32 uniform:f32 by_frequency:f32 counts:<f32>"},
    {"opinion", "given:i32 wrong:f32 suggestion:i32 suggested:f32 probability:f32 looks_like:i32"},
    {"judgement",
     "key:u64 regions:[{(opinion)}] tags:[{(opinion)}] omissions:[{label:i32 score:f32}]"},
    {"norms",
     "region_noise:{(noise)} tag_noise:{(noise)} boxes:[{spreads:<f32> shared:<f32>}] "
     "lookalikes:[{first:i32 second:i32 same:f32}] judgements:[{(judgement)}]"},
};

const std::vector<std::string> kRescoringTerms{"one",   "score",   "appearance", "context",
                                               "prior", "covered", "support"};
const std::vector<std::string> kPresenceTerms{
    "one",        "prior",     "picture",        "all_claims",     "regions",
    "detections", "own_claim", "own_claim:rank", "own_claim:high", "own_claim:prior"};

// Some sections of a record: their layouts with spaces between, and their values.
struct Sections {
  std::string layout;
  std::string values;

  Sections& add(const Sections& more) {
    layout.append(" ").append(more.layout);
    values += more.values;
    return *this;
  }
  // As the one section of this name.
  Sections named(const std::string& name) const { return {name + ":{" + layout + "}", values}; }
};

// The sections that come next.
Sections take(ByteReader& old, std::string layout) {
  for (size_t at = layout.find('('); at != std::string::npos; at = layout.find('(', at)) {
    const size_t length = layout.find(')', at) - at + 1;
    layout.replace(at, length, kRecords.at(layout.substr(at + 1, length - 2)));
  }
  const std::string_view start = old.rest();
  Layout::parse("{" + layout + "}").skip(old);
  return {layout, std::string(start.substr(0, start.size() - old.rest().size()))};
}

template <class Value>
Sections constant(const std::string& name, const Value& value) {
  ArchiveWriter writer;
  writer.write(value);
  return {name + ":" + layout_of<Value>(), writer.bytes};
}

Sections recipe(const std::string& name) {
  return constant("name", name).add(constant("version", uint32_t{1})).named("recipe");
}

Sections term_weights(ByteReader& old, const std::vector<std::string>& terms) {
  return constant("terms", terms).add(take(old, "weights:<f32>"));
}

Sections codebook(ByteReader& old) { return recipe("words").add(take(old, "(codebook)")); }

Sections tagger(ByteReader& old) {
  Sections model = take(old, "settings:{(tagger_settings)} labels:{(labels)} images:i32");
  model.add(codebook(old).named("codebook"));
  model.add(take(old, "folds:{(folds)}"));
  const Sections length = take(old, "length:u32");
  const uint64_t count = ByteReader(length.values).length();
  require_intact(count <= 1, "its inputs");
  if (count == 1) {
    Sections inputs = take(old, "topics:{(counts)} mean:<f32> scale:<f32>");
    inputs.add(recipe("appearance").add(take(old, "channels:[{(channel)}]")).named("appearance"));
    model.add({"inputs:[{" + inputs.layout + "}]", length.values + inputs.values});
  }
  model.add(take(old, "classifier:{(networks)} label_topics:[{model:{(counts)} weights:<f32>}]"));
  model.add(take(old, "calibration:<f32> fold_auc:f64"));
  return model;
}

// The gallery lay among the sections of regions, and the alike network inside the surroundings.
Sections regions_and_gallery(ByteReader& old) {
  Sections regions = recipe("context");
  regions.add(take(old, "settings:{(vsim_settings)} labels:{(labels)} left_out:i64"));
  Sections extractor = recipe("classic").add(take(old, "(vocabulary)")).named("vocabulary");
  extractor.add(take(old, "spaces:[{name:text projection:{(projection)}}]"));
  regions.add(extractor.named("extractor"));
  regions.add(take(old, "folds:{(folds)} evidence:{(evidence)} scene_topics:[{(topics)}]"));
  const Sections gallery = take(old, "gallery:{images:[text] mixtures:{points:{(points)}}}");
  regions.add(take(old, "references:{(references)} neighbor_models:[{(neighbors)}]"));
  regions.add(take(old, "appearance:{network:{(networks)} pool:{(pool)}}"));
  Sections surroundings = take(old, "network:{(networks)}");
  regions.add(take(old, "alike_network:{(networks)}"));
  regions.add(surroundings.add(take(old, "pool:{(pool)}")).named("surroundings"));
  regions.add(take(old, "rounds:[{(stage)}] known:{(stage)} scores:[{(score)}]"));
  return regions.named("regions").add(gallery);
}

Sections vsim(ByteReader& old) {
  Sections model = regions_and_gallery(old);
  Sections detector = recipe("proposals").add(take(old, "objectness:{(networks)}"));
  detector.add(term_weights(old, kRescoringTerms).named("rescoring"));
  model.add(detector.named("detector"));
  Sections presence = take(old, "(presence)");
  presence.add(term_weights(old, kPresenceTerms).named("pools"));
  model.add(presence.named("presence"));
  model.add(take(old, "completion:{(networks)} norms:{(norms)}"));
  return model;
}

Sections model_of(std::string_view kind, ByteReader& old) {
  if (kind == "vsim") return vsim(old);
  if (kind == "tagger") return tagger(old);
  if (kind == "codebook") return codebook(old);
  require_intact(kind == "counts", "format version 1 has no such kind");
  return take(old, "(counts)");
}

}  // namespace

std::string convert_version1(std::string_view kind, std::string_view values) {
  ByteReader old(values);
  const Sections model = model_of(kind, old);
  old.require_finished();
  ArchiveWriter writer;
  writer.write("{" + model.layout + "}");
  writer.bytes += model.values;
  return std::move(writer.bytes);
}

}  // namespace scene
