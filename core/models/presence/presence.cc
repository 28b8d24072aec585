#include "core/models/presence/presence.h"

#include "core/base/hash.h"
#include "core/base/random.h"
#include "core/learning/logistic.h"

namespace scene::vsim {
namespace {

using Kind = ImageEvidence::Kind;
using Column = Eigen::ArrayXf;

enum Term : uint8_t {
  kOne,
  kPrior,
  kByPicture,
  kByAllClaims,
  kByRegions,
  kByDetections,
  kByOwnClaim,
  kOwnClaimRank,
  kOwnClaimHigh,
  kOwnClaimByPrior,
  kTerms,
};
constexpr auto kTermNames =
    std::to_array({"one", "prior", "picture", "all_claims", "regions", "detections", "own_claim",
                   "own_claim:rank", "own_claim:high", "own_claim:prior"});
static_assert(kTermNames.size() == kTerms);
constexpr unsigned kKindSets = 1U << ImageEvidence::kKinds;

bool has(unsigned kinds, Kind kind) { return (kinds >> kind & 1U) != 0; }

Column logits_of(const Column& probabilities) {
  const Column bounded = probabilities.max(1e-5F).min(1 - 1e-4F);
  return (bounded / (1 - bounded)).log();
}

Column rates_of(const Presence& presence) {
  return (presence.labels.count_row().transpose().array() + 0.5F) /
         static_cast<float>(presence.images + 1);
}

Column standardised(const Presence& presence, const Row& odds) {
  return ((odds - presence.claim_moments.row(0)).array() / presence.claim_moments.row(1).array())
      .transpose();
}

// Labels x terms. `own_claims` stands in for the claims where each speaks of its own label alone.
Matrix terms_of(const Presence& presence, const ImageEvidence& image, const Row& own_claims) {
  const Column rates = rates_of(presence);
  const Column prior = logits_of(rates);
  Matrix terms = Matrix::Zero(prior.size(), kTerms);
  terms.col(kOne).setOnes();
  terms.col(kPrior) = prior;
  const auto by_network = [&](const FoldedNetwork& network, Kind kind) -> Column {
    if (network.empty() || !has(image.kinds(), kind)) return 0 * prior;
    return network.logits(presence.inputs(image, kind), image.fold).transpose().array() - prior;
  };
  // A detector's silence is weak evidence, since it misses much.
  const auto by_detector = [&](const Column& found) -> Column {
    return logits_of(found.max(rates / 10)) - prior;
  };
  terms.col(kByPicture) = by_network(presence.picture_network, Kind::kPicture);
  terms.col(kByAllClaims) = by_network(presence.claims_network, Kind::kClaims);
  if (has(image.kinds(), Kind::kRegions)) {
    terms.col(kByRegions) = logits_of(image.rows[Kind::kRegions].transpose()) - prior;
  }
  if (has(image.kinds(), Kind::kDetections)) {
    terms.col(kByDetections) = by_detector(image.rows[Kind::kDetections].transpose());
  }
  if (has(image.kinds(), Kind::kClaims)) {
    terms.col(kByOwnClaim) = by_detector(own_claims.transpose().array().logistic());
    const Column rank = standardised(presence, own_claims);
    terms.col(kOwnClaimRank) = rank;
    terms.col(kOwnClaimHigh) = (rank - 1).max(0);
    terms.col(kOwnClaimByPrior) = rank * prior;
  }
  return terms;
}

Matrix claim_moments(std::span<const LabelledImage> images, Index labels) {
  std::vector<Matrix> rows;
  for (const LabelledImage& image : images) {
    if (has(image.evidence.kinds(), Kind::kClaims))
      rows.emplace_back(image.evidence.rows[Kind::kClaims]);
  }
  const Matrix odds = rows.empty() ? Matrix::Zero(1, labels) : stacked(rows);
  Matrix moments(3, labels);
  moments.row(0) = odds.colwise().mean();
  moments.row(1) =
      (odds.rowwise() - moments.row(0)).array().square().colwise().mean().sqrt() + 0.1F;
  moments.row(2) = odds.array().logistic().colwise().mean();
  return moments;
}

FoldedNetwork learn_network(const Presence& presence, std::span<const LabelledImage> images,
                            Kind kind, int folds, uint64_t seed, Job& job) {
  const NetworkRecipe recipe{.hidden = {256},
                             .epochs = kind == Kind::kClaims ? 40 : 20,
                             .weight_decay = 1,
                             .input_dropout = kind == Kind::kClaims ? 0.5F : 0.1F,
                             .hidden_dropout = 0.3F};
  std::vector<FoldedExamples> examples;
  for (const auto& [evidence, counts] : images) {
    if (!has(evidence.kinds(), kind)) continue;
    examples.push_back({.fold = evidence.fold,
                        .inputs = presence.inputs(evidence, kind),
                        .present = counts.cwiseMin(1.0F)});
  }
  if (examples.empty()) return {};
  return train_folded(examples, folds, logits_of(rates_of(presence)).transpose(), recipe,
                      hash_of(seed, int{kind}), "learning which labels are present", job);
}

// A detector does better on the images that it was trained on, which are often ours too. So some
// true labels get another image's claim, and the pool learns not to lean on the own claim alone.
Row weakened_claims(std::span<const LabelledImage> images, const LabelledImage& image,
                    Random& random) {
  constexpr float kRate = 0.4F;
  Row claims = image.evidence.rows[Kind::kClaims];
  for (Index label = 0; label < claims.size(); ++label) {
    if (image.counts(label) == 0 || random.uniform() >= kRate) continue;
    const Row& other = images[random.below(images.size())].evidence.rows[Kind::kClaims];
    if (other.size() > 0) claims(label) = other(label);
  }
  return claims;
}

// Fits on the images that have all of these kinds, with their other kinds hidden.
Row fit_pool_of(const Presence& presence, std::span<const LabelledImage> images, unsigned kinds,
                uint64_t seed, Job& job) {
  constexpr size_t kMostRows = 300'000;
  Random random(seed);
  std::vector<Matrix> rows;
  std::vector<uint8_t> present;
  for (const LabelledImage& image : images) {
    if (kinds == 0 || (image.evidence.kinds() & kinds) != kinds || present.size() >= kMostRows)
      continue;
    LabelledImage shown = image;
    for (unsigned kind = 0; kind < Kind::kKinds; ++kind) {
      if (!has(kinds, static_cast<Kind>(kind))) shown.evidence.rows[kind] = {};
    }
    rows.push_back(terms_of(presence, shown.evidence, weakened_claims(images, shown, random)));
    for (const float count : image.counts) present.push_back(count > 0 ? 1 : 0);
    job.checkpoint();
  }
  Row start = Row::Zero(kTerms);
  start.segment(kPrior, kByOwnClaim - kPrior + 1).setOnes();
  return fit_logistic(stacked(rows), present, start, 1, job);
}

}  // namespace

unsigned ImageEvidence::kinds() const {
  unsigned bits = 0;
  for (unsigned kind = 0; kind < kKinds; ++kind) bits |= rows[kind].size() > 0 ? 1U << kind : 0;
  return bits;
}

Matrix Presence::inputs(const ImageEvidence& image, Kind kind) const {
  const Index length = kind == Kind::kPicture ? picture_length : 2 * labels.size();
  if (!has(kinds, kind) || !has(image.kinds(), kind))
    return Matrix::Zero(1, has(kinds, kind) ? length : 0);
  const Row& row = image.rows[kind];
  if (kind == Kind::kPicture) return row;
  // The probabilities bring out the few sure claims, which say most about the scene.
  Matrix both(1, length);
  both << standardised(*this, row).transpose(),
      8 * (row.array().logistic() - claim_moments.row(2).array());
  return both;
}

Row Presence::probabilities(const ImageEvidence& image) const {
  const Matrix terms = terms_of(*this, image, image.rows[Kind::kClaims]);
  const Column logits = terms.lazyProduct(pools.weights.row(image.kinds() & kinds).transpose());
  require_intact(logits.allFinite(), "its weights overflow");
  return logits.max(-30).logistic().transpose();
}

void Presence::restore() {
  require_intact(images > 0 && images < 1 << 30 && picture_length >= 0 &&
                     picture_length < 1 << 16 && claim_moments.rows() == 3 &&
                     claim_moments.cols() == labels.size() && pools.weights.rows() == kKindSets &&
                     picture_network.is_absent_or_has(labels.size()) &&
                     claims_network.is_absent_or_has(labels.size()),
                 "the presence of labels");
  pools.arrange_as(kTermNames);
}

void learn_presence(std::span<const LabelledImage> images, int folds, uint64_t seed,
                    Presence& presence, Job& job) {
  for (const auto& [evidence, counts] : images) {
    presence.kinds |= evidence.kinds();
    presence.picture_length = std::max(presence.picture_length,
                                       static_cast<int32_t>(evidence.rows[Kind::kPicture].size()));
  }
  presence.claim_moments = claim_moments(images, presence.labels.size());
  presence.picture_network = learn_network(presence, images, Kind::kPicture, folds, seed, job);
  presence.claims_network = learn_network(presence, images, Kind::kClaims, folds, seed, job);
  presence.pools = TermWeights::zeros(kKindSets, kTermNames);
  job.run("pooling presence", kKindSets, [&](size_t kinds) {
    presence.pools.weights.row(static_cast<Index>(kinds)) =
        fit_pool_of(presence, images, kinds, seed, job);
  });
}

}  // namespace scene::vsim
