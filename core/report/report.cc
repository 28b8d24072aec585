#include "core/report/report.h"

#include "report_page.h"

namespace scene::report {
namespace {

// As text, since JavaScript's numbers cannot hold every id.
Json id_of(const std::optional<int64_t>& id) { return id ? Json(std::to_string(*id)) : Json(); }

Json views_of(const audit::Finding& finding, Album& album) {
  Json views = Json::array();
  if (!finding.image_id) return views;
  const int64_t image = *finding.image_id;
  if (finding.box) {
    const bool mends = finding.kind == audit::kOddBox;
    views.push_back(
        album.suggestion(image, mends ? finding.region_id : std::nullopt, *finding.box));
  }
  for (const auto& region : {finding.region_id, finding.other_region_id}) {
    if (region && !finding.box) views.push_back(album.crop(image, *region));
  }
  views.push_back(album.scene(image));
  if (finding.other_image_id && finding.other_image_id != image)
    views.push_back(album.scene(*finding.other_image_id));
  constexpr size_t kMoreViews = 4;
  const std::span more(finding.more_image_ids);
  for (const int64_t copy : more.first(std::min(more.size(), kMoreViews)))
    views.push_back(album.thumbnail(copy));
  return views;
}

Json decision(const Step& step, size_t turn) {
  return {{"check", step.check}, {"change", step.change}, {"turn", turn}};
}

void add_findings(const Contents& contents, Album& album, Json& data, Job& job) {
  std::array<size_t, audit::kKinds> counts{};
  std::vector<const audit::Finding*> shown;
  for (const audit::Finding& finding : contents.findings) {
    if (++counts[finding.kind] <= contents.shown_of_kind || contents.shown_of_kind == 0)
      shown.push_back(&finding);
  }
  const std::vector<size_t> turns = turns_of(shown);
  Json& listed = data["findings"] = Json::array();
  for (size_t index = 0; index < shown.size(); ++index) {
    const audit::Finding& finding = *shown[index];
    const Json accept = action_for(finding) == Action::kNone
                            ? Json()
                            : decision(contents.script.accept(finding, index + 1), turns[index]);
    const Json views = views_of(finding, album);
    listed.push_back(
        {{"kind", audit::kKindNames[finding.kind]},
         {"score", finding.score},
         {"image", finding.image},
         {"region", id_of(finding.region_id)},
         {"other_region", id_of(finding.other_region_id)},
         {"label", finding.label},
         {"suggestion", finding.suggestion},
         {"reason", finding.reason},
         {"views", views},
         {"suggested", finding.box ? Json(Album::id_of_suggestion(views.front())) : Json()},
         {"action", describe_action(finding)},
         {"accept", accept},
         {"dismissal", describe_dismissal(finding)},
         {"dismiss", decision(contents.script.dismiss(finding, index + 1), 0)}});
    job.checkpoint();
  }
  Json& kinds = data["kinds"] = Json::array();
  for (size_t kind = 0; kind < audit::kKinds; ++kind) {
    if (counts[kind] > 0)
      kinds.push_back({{"kind", audit::kKindNames[kind]}, {"count", counts[kind]}});
  }
}

// The places of the few largest shares that are not negligible.
std::vector<Index> main_shares(const Row& shares, size_t count, float least) {
  std::vector<Index> largest = largest_first(cells(shares), count);
  std::erase_if(largest,
                [&](Index place) { return shares(place) < std::min(least, shares.maxCoeff()); });
  return largest;
}

Json topic_of(const Contents& contents, Index topic, Album& album) {
  const Row weights =
      contents.model.regions.scene_topics.back().term_given_topic.col(topic).transpose();
  Json json{{"topic", topic}, {"labels", Json::array()}, {"views", Json::array()}};
  for (const Index label : main_shares(weights, 5, 0.02F))
    json["labels"].push_back(
        {{"label", contents.model.regions.labels[label]}, {"weight", weights(label)}});
  for (const int64_t image : contents.tally.examples_of(topic))
    json["views"].push_back(album.thumbnail(image));
  return json;
}

Json scenes_of(const Contents& contents, Album& album) {
  const TopicModel& topics = contents.model.regions.scene_topics.back();
  const Row shares = topics.super_prior / topics.super_prior.sum();
  Json scenes = Json::array();
  for (const Index super_topic : main_shares(shares, 20, 0.005F)) {
    const Row links =
        topics.topic_prior.row(super_topic) / topics.topic_prior.row(super_topic).sum();
    Json children = Json::array();
    for (const Index topic : main_shares(links, 4, 0.04F)) {
      children.push_back(topic_of(contents, topic, album));
      children.back()["weight"] = links(topic);
    }
    scenes.push_back(
        {{"super_topic", super_topic}, {"share", shares(super_topic)}, {"topics", children}});
  }
  return scenes;
}

// Without a "<", no text of the user's can end the element that holds the data.
std::string inert(const Json& data) {
  std::string text;
  for (const char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace

std::string write_page(const Contents& contents, Job& job) {
  Album album;
  Json data{{"model", contents.model_name},
            {"notice", contents.notice},
            {"opening", contents.script.opening()},
            {"closing", contents.script.closing()},
            {"totals", contents.tally.totals()},
            {"scenes", scenes_of(contents, album)},
            {"confusions", contents.tally.confusions()},
            {"calibration", contents.tally.calibration()},
            {"counts", contents.tally.label_counts()}};
  add_findings(contents, album, data, job);
  data["views"] = album.develop(contents.image_of, contents.load, job);
  return concat(kPageBeforeData, inert(data), kPageAfterData);
}

}  // namespace scene::report
