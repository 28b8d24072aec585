#include "extension/functions/shared/documents.h"

#include <numeric>
#include <utility>

#include "core/models/counts/evaluation.h"
#include "core/topics/mixture_index.h"
#include "extension/binding/watched_job.h"
#include "extension/store/count_source.h"

namespace scene::sql {
namespace {

using SharedModel = std::shared_ptr<const counts::Model>;

// The chosen documents, in the model's terms. It reads its options last.
struct DocumentWork {
  DocumentWork(const TableCall& call, SharedModel shared, Options& options, const Keys& keys)
      : model(std::move(shared)),
        source(call.connection.db, options, model->source),
        job(call.connection.db, options.threads()) {
    options.reject_unknown();
    matrix = source.read(job, keys);
    unknown_tokens = matrix.keep_terms(model->terms, job);
  }

  // A row for each of the next few documents from `first`.
  Matrix mixtures(Index first, bool of_super_topics) {
    constexpr Index kBatchCells = 50'000;
    const Index columns = of_super_topics ? model->super_prior.size() : model->topics();
    Matrix rows(std::min(matrix.names.size() - first,
                         std::max<Index>(job.threads(), kBatchCells / model->topics())),
                columns);
    job.begin("placing documents", matrix.documents.size());
    job.advance(first);
    job.for_each(rows.rows(), [&](Index row) {
      const Document& document = matrix.documents[first + row];
      const Matrix paths = model->mixture_of(document, model->likelihood_of(document));
      rows.row(row) =
          of_super_topics ? Row(paths.rowwise().sum().transpose()) : Row(paths.colwise().sum());
    });
    job.clear_progress();
    return rows;
  }

  SharedModel model;
  CountSource source;
  WatchedJob job;
  counts::CountMatrix matrix;
  double unknown_tokens = 0;
};

void add_weights(const counts::Name& name, const Row& weights, const std::pair<Value, Value>& image,
                 std::vector<Values>& rows) {
  const Value document = value_of(name);
  for (Index topic = 0; topic < weights.size(); ++topic)
    rows.push_back({document, int64_t{topic}, double{weights(topic)}, image.first, image.second});
}

class MixtureScan : public Scan {
 public:
  MixtureScan(const TableCall& call, SharedModel model, Options& options, bool of_super_topics)
      : work_(call, std::move(model), options, call.keys), of_super_topics_(of_super_topics) {}

  bool produce(std::vector<Values>& rows) override {
    if (next_ == work_.matrix.names.size()) return false;
    if (next_ == first_ + batch_.rows()) batch_ = work_.mixtures(first_ = next_, of_super_topics_);
    const counts::Name name = work_.matrix.names[next_];
    add_weights(name, batch_.row(next_++ - first_), work_.source.image_of(name), rows);
    return true;
  }

 private:
  DocumentWork work_;
  bool of_super_topics_;
  Matrix batch_;
  Index first_ = 0;
  Index next_ = 0;
};

// The places of the names that the key doc allows, and perhaps of more.
std::vector<Index> places_of(const counts::Names& names, const Keys& keys) {
  std::vector<Index> places;
  const auto listed = keys.find("doc");
  if (listed == keys.end()) {
    places.resize(names.size());
    std::ranges::iota(places, 0);
    return places;
  }
  if (!listed->second.matches_text_exactly()) {
    places.resize(names.texts.size());
    std::ranges::iota(places, std::ssize(names.numbers));
  }
  for (Value value : listed->second.values) {
    if (const auto* real = std::get_if<double>(&value)) value = whole_or_real(*real);
    if (const auto* number = std::get_if<int64_t>(&value))
      places.push_back(names.place_of(*number));
    if (const auto* text = std::get_if<std::string>(&value))
      places.push_back(names.place_of(*text));
  }
  std::erase(places, -1);
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

class SimilarScan : public Scan {
 public:
  SimilarScan(const TableCall& call, SharedModel model, Options& options, size_t top_k)
      : work_(call, std::move(model), options, {}),
        top_k_(top_k),
        wanted_(places_of(work_.matrix.names, call.keys)) {
    // A search is dear, so the source is asked which of these may really match.
    if (wanted_.size() > 1 && call.keys.contains("doc")) {
      const counts::Names matching = work_.source.read(work_.job, call.keys).names;
      std::erase_if(wanted_,
                    [&](Index place) { return matching.place_of(work_.matrix.names[place]) < 0; });
    }
    std::vector<ByteMatrix> parts;
    for (Index first = 0; first < work_.matrix.names.size(); first += parts.back().rows())
      parts.push_back(MixtureIndex::points_of(work_.mixtures(first, false)));
    index_.points = PointSet::of(stacked(parts));
  }

  bool produce(std::vector<Values>& rows) override {
    constexpr size_t kBlock = 32;
    const auto batch = std::span(wanted_).subspan(
        next_, std::min(wanted_.size() - next_, kBlock * work_.job.threads()));
    std::vector<std::vector<MixtureIndex::Found>> found(batch.size());
    work_.job.for_each((batch.size() + kBlock - 1) / kBlock, [&](size_t block) {
      const auto part =
          batch.subspan(block * kBlock, std::min(kBlock, batch.size() - block * kBlock));
      const ByteMatrix queries = index_.points.points(part, Eigen::all);
      std::ranges::move(index_.nearest(cells(queries), top_k_ + 1), &found[block * kBlock]);
    });
    for (size_t index = 0; index < batch.size(); ++index)
      add_rows(batch[index], found[index], rows);
    return (next_ += batch.size()) < wanted_.size();
  }

 private:
  void add_rows(Index document, const std::vector<MixtureIndex::Found>& found,
                std::vector<Values>& rows) {
    const counts::Names& names = work_.matrix.names;
    const auto [id, image] = work_.source.image_of(names[document]);
    int64_t rank = 0;
    for (const auto [other, similarity] : found) {
      if (std::cmp_equal(other, document) || std::cmp_equal(rank, top_k_)) continue;
      const counts::Name name = names[static_cast<Index>(other)];
      const auto [other_id, other_image] = work_.source.image_of(name);
      rows.push_back({id, image, ++rank, other_id, other_image, similarity,
                      value_of(names[document]), value_of(name)});
    }
  }

  DocumentWork work_;
  size_t top_k_;
  std::vector<Index> wanted_;
  MixtureIndex index_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Scan> mixtures_of_documents(const TableCall& call, SharedModel model) {
  Options options(call.arguments.options(1));
  std::vector<std::string> levels{"topic", "super_topic"};
  if (model->settings.kind == counts::kAuthorTopic) levels.emplace_back("author");
  const std::string level = options.choice("level", levels.front(), levels);
  if (level != "author")
    return std::make_unique<MixtureScan>(call, std::move(model), options, level != "topic");
  options.reject_unknown();
  const std::vector<Index> authors = places_of(model->authors, call.keys);
  return scan_in_parts(authors.size(), [=](size_t index, std::vector<Values>& rows) {
    add_weights(model->authors[authors[index]], model->mixture_of_author(authors[index]), {}, rows);
  });
}

std::unique_ptr<Scan> similar_documents(const TableCall& call, SharedModel model) {
  Options options(call.arguments.options(1));
  const int top_k = options.count("top_k", 5, 1, 1000);
  return std::make_unique<SimilarScan>(call, std::move(model), options, top_k);
}

std::unique_ptr<Scan> evaluate_documents(const TableCall& call, SharedModel model) {
  Options options(call.arguments.options(1));
  DocumentWork work(call, std::move(model), options, {});
  const auto [held_out, log_likelihood] =
      counts::complete_documents(*work.model, work.matrix.documents, work.job);
  if (held_out == 0)
    fail("nothing to evaluate: no document has two tokens of terms that the model knows");
  std::vector<Values> rows{{"documents", Null(), int64_t{work.matrix.names.size()}},
                           {"held_out_tokens", Null(), whole_or_real(held_out)},
                           {"unknown_term_tokens", Null(), whole_or_real(work.unknown_tokens)},
                           {"perplexity", Null(), std::exp(-log_likelihood / held_out)}};
  if (work.model->terms.size() == 1) return scan_of(std::move(rows));
  const std::vector<double> coherences =
      counts::coherences(*work.model, work.matrix.documents, work.job);
  rows.push_back(
      {"npmi", Null(),
       std::reduce(coherences.begin(), coherences.end()) / static_cast<double>(coherences.size())});
  for (size_t topic = 0; topic < coherences.size(); ++topic)
    rows.push_back({"topic_npmi", std::to_string(topic), coherences[topic]});
  return scan_of(std::move(rows));
}

}  // namespace scene::sql
