#include "core/archive/model_blob.h"

#include "core/audit/checks.h"
#include "core/models/vsim/scorer.h"
#include "core/models/vsim/training.h"
#include "tests/core/support.h"

namespace scene::vsim {
namespace {

class ModelBlob : public testing::Test {
 protected:
  void SetUp() override {
    Random random(1);
    for (int image = 0; image < 8; ++image) {
      Scene& scene = images.emplace_back(1).front();
      scene.image = std::to_string(image);
      for (int region = 0; region < 3; ++region) {
        scene.regions.push_back(
            {.box = {random.uniform(), random.uniform(), random.uniform(), random.uniform()},
             .label = std::to_string(random.below(3))});
      }
    }
    content.regions.resize(3);
  }

  std::string trained(bool paper) {
    const Settings settings{.paper = paper,
                            .topics = 2,
                            .super_topics = 2,
                            .visual_topics = 2,
                            .iterations = 5,
                            .neighbors = 3,
                            .rounds = 1,
                            .folds = 2};
    groups::Caches caches;
    return encode_model(
        train(images, [this](const Scene&) { return content; }, settings, {}, caches, job));
  }

  std::vector<ImageScenes> images;
  SceneContent content;
  Job job;
};

TEST_F(ModelBlob, DecodingKeepsEveryByte) {
  const std::string blob = trained(false);
  EXPECT_EQ(encode_model(decode_model<Model>(blob)), blob);
}

TEST_F(ModelBlob, EveryCutAndEveryChangedByteIsRefused) {
  const std::string blob = trained(true);
  for (size_t at = 0; at < blob.size(); ++at) {
    EXPECT_THAT([&] { decode_model<Model>(blob.substr(0, at)); }, fails_with("cut off"));
    std::string changed = blob;
    changed[at] ^= 1;
    EXPECT_THROW(decode_model<Model>(changed), Error);
  }
}

// With its digest made right again, damage reaches the checks of the parts themselves.
TEST_F(ModelBlob, ResealedDamageIsRefusedOrHarmless) {
  const size_t reach = layout_of<Model>().size() + 8000;
  for (const bool paper : {true, false}) {
    const std::string blob = trained(paper);
    Random random(2);
    int refused = 0;
    for (int trial = 0; trial < (paper ? 20'000 : 500); ++trial) {
      std::string changed = blob;
      changed[36 + random.below(std::min(blob.size() - 36, reach))] =
          static_cast<char>(random.below(trial % 2 == 0 ? 256 : 4));
      try {
        const auto model = decode_model<Model>(seal_model(changed));
        EXPECT_FALSE(describe(model).empty());
        EXPECT_TRUE(infer(model.regions, images[0][0], content, true, job).joint.allFinite());
        audit::Findings findings;
        const ImageContent contents{content};
        const audit::Query query{.kinds = ~0ULL, .min_score = 0};
        Caches caches;
        Scorer scorer(model, 0, caches, job);
        const Judgement judgement = scorer.judge(images[0], contents);
        const audit::Subject subject{scorer, images[0], contents, query, judgement};
        audit::check_labels(subject, findings);
        audit::check_boxes(subject, findings, job);
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

}  // namespace
}  // namespace scene::vsim
