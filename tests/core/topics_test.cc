#include <cmath>
#include <set>

#include "core/topics/fold_in.h"
#include "core/topics/priors.h"
#include "core/topics/training.h"
#include "tests/core/support.h"

namespace scene {
namespace {

// Calls visit(digits) for every sequence of this length over 0 to base - 1.
template <class Visit>
void for_each_sequence(size_t length, int base, const Visit& visit) {
  std::vector<int> digits(length);
  for (size_t carry = 0; carry < length;) {
    visit(digits);
    for (carry = 0; carry < length && ++digits[carry] == base; ++carry) digits[carry] = 0;
  }
}

// P(next path | these paths) by the paper's equation 5. A path is super-topic * topics + topic.
Eigen::MatrixXd next_path(const TopicModel& model, std::span<const int> paths) {
  Eigen::MatrixXd counts = model.topic_prior.cast<double>();
  Eigen::VectorXd supers = model.super_prior.transpose().cast<double>();
  for (const int path : paths) {
    counts(path / model.topics(), path % model.topics()) += 1;
    supers(path / model.topics()) += 1;
  }
  return supers.cwiseQuotient(counts.rowwise().sum()).asDiagonal() * counts / supers.sum();
}

double prior_of(const TopicModel& model, std::span<const int> paths) {
  double probability = 1;
  for (size_t i = 0; i < paths.size(); ++i) {
    probability *=
        next_path(model, paths.first(i))(paths[i] / model.topics(), paths[i] % model.topics());
  }
  return probability;
}

TopicModel tiny_model() {
  TopicModel model{Matrix(3, 3), Row(2), Matrix(2, 3)};
  model.term_given_topic << 0.7F, 0.1F, 0.2F, 0.2F, 0.8F, 0.1F, 0.1F, 0.1F, 0.7F;
  model.super_prior << 0.6F, 0.3F;
  model.topic_prior << 1.0F, 0.5F, 0.1F, 0.1F, 0.2F, 0.9F;
  return model;
}

// P(the topic of one more token | these terms), by summing over all paths.
Row exact_next_topic(const TopicModel& model, const std::vector<int32_t>& terms) {
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(model.topics());
  for_each_sequence(terms.size(), 6, [&](const std::vector<int>& paths) {
    double weight = prior_of(model, paths);
    for (size_t i = 0; i < terms.size(); ++i)
      weight *= model.term_given_topic(terms[i], paths[i] % 3);
    sum += weight * next_path(model, paths).colwise().sum();
  });
  return (sum / sum.sum()).cast<float>();
}

TEST(FoldIn, GibbsAgreesWithEnumeration) {
  const std::vector<int32_t> terms{0, 0, 1, 2};
  Random random(1);
  EXPECT_LT(largest_difference(fold_in_by_gibbs(tiny_model(), count_terms(terms), 200'000, random),
                               exact_next_topic(tiny_model(), terms)),
            0.004);
}

TEST(FoldIn, ExpectationsAreCloseToEnumeration) {
  const TopicModel model = tiny_model();
  for (const std::vector<int32_t>& terms : {std::vector<int32_t>{0}, {2, 2}, {0, 0, 1, 2}}) {
    const Row found = fold_in(model, tokens_of(model, count_terms(terms)), 20).topics();
    EXPECT_LT(largest_difference(found, exact_next_topic(model, terms)), 0.05);
    const TopicModel flat{model.term_given_topic, Row::Ones(1), model.topic_prior.topRows(1)};
    const Document document = count_terms(terms);
    const Row quick = fold_in_flat(
        flat.topic_prior, TopicRows::of(tokens_of(flat, document).likelihood), document, 20);
    EXPECT_LT(largest_difference(quick, fold_in(flat, tokens_of(flat, document), 20).topics()),
              0.02);
  }
  EXPECT_LT(largest_difference(fold_in(model, tokens_of(model, {}), 1).topics(),
                               next_path(model, {}).colwise().sum().cast<float>()),
            1e-6);
}

TEST(FoldIn, ALoneTokenSaysNothingAboutItself) {
  const TopicModel model = tiny_model();
  const Matrix prior = next_path(model, {}).colwise().sum().cast<float>();
  Random random(1);
  Job job;
  EXPECT_LT(largest_difference(fold_in(model, tokens_of(model, {{2, 1}}), 5).left_out, prior),
            1e-5);
  EXPECT_LT(
      largest_difference(impute_and_leave_out(model, Row::Unit(3, 2), 50, random, job), prior),
      1e-5);
}

// With two tokens the sampler is a chain on one path, whose stationary law can be solved for.
TEST(DataAugmentation, AgreesWithTheExactChain) {
  const TopicModel model = tiny_model();
  Matrix beliefs(2, 3);
  beliefs << 0.6F, 0.3F, 0.1F, 0.05F, 0.15F, 0.8F;
  const auto redraw = [&](int token) {
    Eigen::MatrixXd moves = Eigen::MatrixXd::Zero(6, 6);
    for (int other = 0; other < 6; ++other) {
      for (int term = 0; term < 3; ++term) {
        const Eigen::MatrixXd joint = next_path(model, std::array{other}) *
                                      model.term_given_topic.row(term).cast<double>().asDiagonal();
        moves.row(other) +=
            beliefs(token, term) * joint.reshaped<Eigen::RowMajor>().transpose() / joint.sum();
      }
    }
    return moves;
  };
  Eigen::RowVectorXd second = Eigen::RowVectorXd::Unit(6, 0);
  for (int step = 0; step < 200; ++step) second = second * redraw(0) * redraw(1);
  const std::array<Eigen::RowVectorXd, 2> other_of{second, second * redraw(0)};
  Matrix expected = Matrix::Zero(2, 3);
  for (int token = 0; token < 2; ++token) {
    for (int other = 0; other < 6; ++other) {
      expected.row(token) +=
          (other_of[token](other) * next_path(model, std::array{other}).colwise().sum())
              .cast<float>();
    }
  }
  Random random(2);
  Job job;
  EXPECT_LT(
      largest_difference(impute_and_leave_out(model, beliefs, 100'000, random, job), expected),
      0.004);
}

class TinyCorpus : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(SuperTopics, TinyCorpus, testing::Values(1, 2));

// The state is how many tokens of each of two documents have topic 0.
TEST_P(TinyCorpus, TrainingSamplesFromTheExactPosterior) {
  const std::vector<int32_t> terms{0, 0, 1, 1, 2};
  const std::vector<Document> documents{{{0, 2}, {1, 1}}, {{1, 1}, {2, 1}}};
  TopicRecipe recipe{.terms = 3,
                     .topics = 2,
                     .super_topics = GetParam(),
                     .iterations = 25,
                     .super_prior = 0.7F,
                     .topic_prior = 0.4F,
                     .term_prior = 0.3F,
                     .keeps_documents = true};
  Matrix exact = Matrix::Zero(4, 3);
  for_each_sequence(terms.size(), 2 * GetParam(), [&](const std::vector<int>& paths) {
    double weight = prior_of(recipe.untrained(), std::span(paths).first(3)) *
                    prior_of(recipe.untrained(), std::span(paths).last(2));
    Matrix counts = Matrix::Constant(3, 2, recipe.term_prior);
    std::array<int, 2> state{};
    for (size_t i = 0; i < terms.size(); ++i) {
      const int topic = paths[i] % 2;
      weight *= counts(terms[i], topic) / counts.col(topic).sum();
      counts(terms[i], topic) += 1;
      state[i / 3] += 1 - topic;
    }
    exact(state[0], state[1]) += static_cast<float>(weight);
  });
  Matrix seen = Matrix::Zero(4, 3);
  Job job;
  for (recipe.seed = 0; recipe.seed < 20'000; ++recipe.seed) {
    const Matrix counts = train_by_gibbs(documents, recipe, job).document_topics.matrix();
    seen(std::lround(counts(0, 0)), std::lround(counts(1, 0))) += 1;
  }
  EXPECT_LT(largest_difference(seen / seen.sum(), exact / exact.sum()), 0.008);
}

// Topic t has the terms 5t to 5t + 4, and group g the topics 2g and 2g + 1. A document stays in one
// group.
std::vector<Document> planted_documents() {
  Random random(3);
  std::vector<Document> documents;
  for (int d = 0; d < 600; ++d) {
    const int group = random.below(3);
    const float share = std::pow(std::sin(random.uniform() * 1.5708F), 2.0F);
    std::vector<int32_t> terms(30);
    for (int32_t& term : terms)
      term = 5 * (2 * group + (random.uniform() < share ? 1 : 0)) + random.below(5);
    documents.push_back(count_terms(terms));
  }
  return documents;
}

// Planted topics x learnt topics: the learnt one's mass on the planted one's terms.
Matrix masses(const TopicModel& model) {
  Matrix mass(6, model.topics());
  for (Index planted = 0; planted < 6; ++planted)
    mass.row(planted) = model.term_given_topic.middleRows(5 * planted, 5).colwise().sum();
  return mass;
}

TEST(Training, EveryMethodRecoversPlantedTopics) {
  Job job;
  const TopicRecipe recipe{.terms = 30, .topics = 10, .iterations = 200};
  for (const TopicModel& model : {train_by_gibbs(planted_documents(), recipe, job).model(),
                                  train_by_expectations(planted_documents(), recipe, job).model(),
                                  train_online(planted_documents(), recipe, job).model()}) {
    EXPECT_GT(masses(model).rowwise().maxCoeff().minCoeff(), 0.9);
  }
}

TEST(Training, PachinkoRecoversThePlantedHierarchy) {
  Job job;
  for (const PriorLearning learning : {PriorLearning::kFixedPoint, PriorLearning::kMoments}) {
    const TopicModel model = train_by_gibbs(planted_documents(),
                                            {.terms = 30,
                                             .topics = 10,
                                             .super_topics = 3,
                                             .iterations = 200,
                                             .super_prior = 0.01F,
                                             .learning = learning},
                                            job)
                                 .model();
    EXPECT_GT(masses(model).rowwise().maxCoeff().minCoeff(), 0.9);
    std::set<Index> groups;
    for (const auto& links : model.topic_prior.rowwise()) {
      const Row planted = links * masses(model).transpose() / links.sum();
      Index best = 0;
      planted.maxCoeff(&best);
      EXPECT_GT(planted.segment(best / 2 * 2, 2).minCoeff(), 0.3);
      EXPECT_GT(planted.segment(best / 2 * 2, 2).sum(), 0.9);
      groups.insert(best / 2);
    }
    EXPECT_EQ(groups.size(), 3);
  }
}

TEST(Priors, BothEstimatesRecoverADirichlet) {
  const Row truth = Eigen::RowVector3f(1.5F, 0.5F, 0.25F);
  Random random(4);
  std::vector<Document> counts;
  for (int d = 0; d < 4000; ++d) {
    Row urn = truth;
    std::vector<int32_t> terms(200);
    for (int32_t& term : terms) urn(term = draw_index(urn, random)) += 1;
    counts.push_back(count_terms(terms));
  }
  Row estimate = Row::Ones(3);
  for (int round = 0; round < 40; ++round) estimate = fixed_point_prior(counts, estimate);
  EXPECT_LT(largest_difference(estimate, truth), 0.08);
  EXPECT_LT(largest_difference(moment_matched_prior(counts, Row::Ones(3)), truth), 0.12);
}

TEST(Priors, StayPositiveWhereCountsSayNothing) {
  for (const std::vector<Document>& counts :
       {std::vector<Document>{}, {{}, {}}, {{{0, 1}}, {{0, 1}}}, {{{0, 1}}, {{1, 1}}}}) {
    for (const auto estimate : {fixed_point_prior, moment_matched_prior}) {
      const Row prior = estimate(counts, Row::Ones(3));
      EXPECT_TRUE(prior.allFinite() && prior.minCoeff() > 0) << prior;
    }
  }
}

}  // namespace
}  // namespace scene
