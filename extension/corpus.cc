#include "extension/corpus.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "extension/schema.h"

namespace scene::sql {
namespace {

std::vector<float> parse_vector(std::string_view bytes, int64_t region, const std::string& space) {
  std::vector<float> vector(bytes.size() / sizeof(float));
  const auto reject = [&](const auto&... cause) {
    fail("the vector of region ", region, " in space '", space, "' ", cause...);
  };
  if (vector.empty() || vector.size() > limits::kVectorLength) {
    reject("has ", vector.size(), " values; it needs 1 to ", limits::kVectorLength);
  }
  std::memcpy(vector.data(), bytes.data(), vector.size() * sizeof(float));
  if (!std::ranges::all_of(vector, [](float value) { return std::abs(value) < 1e30F; })) {
    reject("has a value that is not a finite float32 under 1e30");
  }
  return vector;
}

}  // namespace

Selection Selection::from(Options& options) {
  return {.split = options.text("split"),
          .source = options.text("source"),
          .images = options.text("images")};
}

Corpus::Corpus(sqlite3* db, Selection selection, const Keys& keys)
    : db_(db),
      selection_(std::move(selection)),
      snapshot_(open_snapshot(db)),
      image_(db,
             "SELECT name, width, height, EXISTS (SELECT 1 FROM main.scene_pixels WHERE image_id = "
             "?1) "
             "FROM main.scene_image WHERE id = ?1"),
      regions_(
          db,
          "SELECT nullif(r.source, '') AS s, r.id, r.x, r.y, r.w, r.h, l.name, r.crowd FROM "
          "main.scene_region AS r "
          "LEFT JOIN main.scene_annotation AS a ON a.region_id = r.id AND a.score IS NULL "
          "LEFT JOIN main.scene_label AS l ON l.id = a.label_id "
          "WHERE r.image_id = ?1 AND (?2 IS NULL OR coalesce(r.source, '') = ?2) ORDER BY s, r.id"),
      pixels_(db, "SELECT data FROM main.scene_pixels WHERE image_id = ?"),
      outline_(db, "SELECT polygon, mask FROM main.scene_region WHERE id = ?"),
      vectors_(db, "SELECT space, vector FROM main.scene_feature WHERE region_id = ?") {
  check_selection();
  choose_images(keys);
}

// A misspelt split or source would otherwise look like a corpus with nothing to say.
void Corpus::check_selection() const {
  const auto require = [this](const std::string& table, const std::string& column,
                              const std::string& value) {
    const std::string from = " FROM main.scene_" + table;
    if (Statement(db_, "SELECT 1" + from + " WHERE " + column + " = ?").start({value}).step())
      return;
    Statement known(db_, "SELECT group_concat(v, ', ') FROM (SELECT DISTINCT " + column + " AS v" +
                             from + " ORDER BY 1 LIMIT 20)");
    known.step();
    fail("no ", table, " has the ", column, " '", value, "'; the corpus has ",
         known.is_null(0) ? "none" : known.text(0));
  };
  if (selection_.split) require("image", "split", *selection_.split);
  if (selection_.source && !selection_.source->empty())
    require("region", "source", *selection_.source);
}

// The distinct results, ascending, of running the query for each value.
std::vector<int64_t> Corpus::look_up(const std::string& sql, const Values& values) const {
  Statement query(db_, sql);
  std::vector<int64_t> ids;
  for (const Value& value : values) {
    for (query.start({value}); query.step();) ids.push_back(query.integer(0));
  }
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

std::vector<int64_t> Corpus::listed_images() const {
  const std::string& name = selection_.images.value();
  const Statement table(db_, "SELECT * FROM " + quoted_name(name));
  std::vector<std::string> columns;
  columns.reserve(table.columns());
  for (int column = 0; column < table.columns(); ++column)
    columns.push_back(table.column_name(column));
  auto column = std::ranges::find(columns, "image_id");
  if (column == columns.end())
    column = columns.size() == 1 ? columns.begin() : std::ranges::find(columns, "id");
  if (column == columns.end())
    fail("'", name, "' must have one column, or one named image_id or id");
  const std::string listed = "SELECT " + quoted_name(*column) + " AS v FROM " + quoted_name(name);
  Statement ids(db_, "SELECT DISTINCT CAST(v AS INTEGER), v = CAST(v AS INTEGER), v FROM (" +
                         listed + ") WHERE v IS NOT NULL ORDER BY 1");
  std::vector<int64_t> found;
  while (ids.step()) {
    if (ids.integer(1) == 0)
      fail("'", name, "' must hold image ids, and it has '", ids.text(2), "'");
    found.push_back(ids.integer(0));
  }
  return found;
}

void Corpus::choose_images(const Keys& keys) {
  std::optional<std::vector<int64_t>> chosen;
  const auto narrow = [&](std::vector<int64_t> ids) {
    if (chosen)
      std::erase_if(ids, [&](int64_t id) { return !std::ranges::binary_search(*chosen, id); });
    chosen = std::move(ids);
  };
  for (const auto& [key, values] : keys) {
    if (key == "region_id") {
      region_ids_ = look_up("SELECT id FROM main.scene_region WHERE id = ?", values);
      narrow(look_up("SELECT image_id FROM main.scene_region WHERE id = ?", values));
    } else {
      narrow(look_up(
          concat("SELECT id FROM main.scene_image WHERE ", key == "image" ? "name" : "id", " = ?"),
          values));
    }
  }
  if (selection_.images) narrow(listed_images());
  const Value split = or_null(selection_.split);
  if (!chosen) {
    image_ids_ = look_up(concat("SELECT id FROM main.scene_image WHERE ",
                                selection_.split ? "split = ?" : "? IS NULL"),
                         {split});
    return;
  }
  Statement in_split(db_,
                     "SELECT 1 FROM main.scene_image WHERE id = ?1 AND (?2 IS NULL OR split = ?2)");
  std::ranges::copy_if(*chosen, std::back_inserter(image_ids_),
                       [&](int64_t id) { return in_split.start({id, split}).step(); });
}

std::vector<Scene> Corpus::scenes_of(int64_t image_id) {
  // The calling statement may have deleted it.
  if (!image_.start({image_id}).step()) return {};
  const Scene empty{.image_id = image_id,
                    .image = image_.text(0),
                    .width = image_.real(1),
                    .height = image_.real(2),
                    .has_pixels = image_.integer(3) != 0,
                    .source = {},
                    .regions = {}};
  std::vector scenes{empty};
  for (regions_.start({image_id, or_null(selection_.source)}); regions_.step();) {
    const std::string source = regions_.text(0);
    if (!scenes.back().regions.empty() && scenes.back().source != source) scenes.push_back(empty);
    Scene& scene = scenes.back();
    scene.source = source;
    scene.regions.push_back(
        {.id = regions_.integer(1),
         .box = {regions_.real(2), regions_.real(3), regions_.real(4), regions_.real(5)},
         .label = regions_.text(6),
         .crowd = regions_.integer(7) != 0});
    if (scene.regions.size() > limits::kRegionsInScene) {
      fail("image '", scene.image, "' has more than ", limits::kRegionsInScene,
           " regions from one source, which is the limit");
    }
  }
  return scenes;
}

std::vector<Scene> Corpus::all_scenes(Job& job) {
  std::vector<Scene> scenes;
  job.begin("reading the corpus", image_ids_.size());
  for (const int64_t id : image_ids_) {
    std::ranges::move(scenes_of(id), std::back_inserter(scenes));
    job.advance();
  }
  return scenes;
}

SceneContent Corpus::content_of(const Scene& scene) {
  SceneContent content;
  if (!scene.regions.empty() && pixels_.start({scene.image_id}).step())
    content.pixels = pixels_.bytes(0);
  for (const Region& region : scene.regions) {
    SceneContent::OfRegion& of_region = content.regions.emplace_back();
    if (!content.pixels.empty() && outline_.start({region.id}).step()) {
      of_region.polygon = outline_.text(0);
      of_region.mask = outline_.text(1);
    }
    for (vectors_.start({region.id}); vectors_.step();) {
      const std::string space = vectors_.text(0);
      of_region.vectors[space] = parse_vector(vectors_.bytes(1), region.id, space);
    }
  }
  return content;
}

ContentLoader Corpus::loader() {
  return [this](const Scene& scene) { return content_of(scene); };
}

}  // namespace scene::sql
