#include "extension/store/stored_corpus.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/limits.h"
#include "extension/store/schema.h"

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

// Each scene's regions are in order of id.
Region* find_region(ImageScenes& image, int64_t id) {
  for (Scene& scene : image) {
    const auto found = std::ranges::lower_bound(scene.regions, id, {}, &Region::id);
    if (found != scene.regions.end() && found->id == id) return &*found;
  }
  return nullptr;
}

}  // namespace

Selection Selection::from(Options& options) {
  return {.split = options.text("split"),
          .source = options.text("source"),
          .images = options.text("images")};
}

StoredCorpus::StoredCorpus(sqlite3* db, Selection selection, const Keys& keys)
    : db_(db),
      selection_(std::move(selection)),
      snapshot_(open_snapshot(db)),
      pictures_(db, snapshot_.integer(0)),
      image_(db,
             concat("SELECT name, split, width, height, EXISTS (SELECT 1 FROM ", pictures_.table(),
                    " WHERE image_id = ?1) FROM main.scene_image WHERE id = ?1")),
      // An object that VOC calls difficult gets an area in no size band, so scoring ignores it.
      regions_(db,
               "SELECT nullif(source, '') AS s, id, x, y, w, h, crowd, "
               "iif(instr(attributes, 'difficult') AND attributes ->> 'difficult' IS 1, -1, area), "
               "typeof(polygon) <> 'null' OR typeof(mask) <> 'null' "
               "FROM main.scene_region WHERE image_id = ?1 AND (?2 IS NULL OR coalesce(source, '') "
               "= ?2) ORDER BY s, id"),
      annotations_(db,
                   "SELECT a.region_id, l.name, a.score FROM main.scene_annotation AS a "
                   "CROSS JOIN main.scene_label AS l ON l.id = a.label_id WHERE a.image_id = ?1 "
                   "AND (a.region_id IS NOT NULL OR ?2 IS NULL OR coalesce(a.source, '') = ?2)"),

      // LVIS lists them by number.
      excused_(db,
               "SELECT l.name FROM main.scene_image AS i, json_each(iif(instr(i.attributes, "
               "'_category_ids') AND json_valid(i.attributes), i.attributes, NULL)) AS list, "
               "json_each(iif(list.type = 'array', list.value, NULL)) AS id "
               "JOIN main.scene_label AS l ON l.number = id.value WHERE i.id = ? "
               "AND list.key IN ('neg_category_ids', 'not_exhaustive_category_ids')"),
      outline_(db, "SELECT polygon, mask FROM main.scene_region WHERE id = ?"),
      vectors_(db, "SELECT space, vector FROM main.scene_feature WHERE region_id = ?") {
  choose_images(keys);
  check_selection();
}

// A misspelt split or source would otherwise look like a corpus with nothing to say.
void StoredCorpus::check_selection() {
  const auto require = [this](const char* what, const std::string& all, const std::string& value) {
    if (Statement(db_, "SELECT 1 FROM (" + all + ") WHERE v = ?").start({value}).step()) return;
    Statement known(db_, "SELECT group_concat(v, ', ') FROM (SELECT DISTINCT v FROM (" + all +
                             ") ORDER BY 1 LIMIT 20)");
    known.step();
    fail("no ", what, " '", value, "'; the corpus has ", known.is_null(0) ? "none" : known.text(0));
  };
  if (selection_.split)
    require("image has the split", "SELECT split AS v FROM main.scene_image", *selection_.split);
  // Proof that the source exists may be far down the tables, so the chosen images are tried first.
  const auto has_source = [this](int64_t id) {
    return regions_.start({id, *selection_.source}).step();
  };
  if (selection_.source && !selection_.source->empty() &&
      std::ranges::none_of(image_ids_, has_source)) {
    require("region or tag has the source",
            "SELECT source AS v FROM main.scene_region UNION ALL SELECT source FROM "
            "main.scene_annotation",
            *selection_.source);
  }
}

// The distinct results, ascending, of running the query for each value.
std::vector<int64_t> StoredCorpus::look_up(const std::string& sql, const Values& values) const {
  Statement query(db_, sql);
  std::vector<int64_t> ids;
  for (const Value& value : values) {
    for (query.start({value}); query.step();) ids.push_back(query.integer(0));
  }
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

std::vector<int64_t> StoredCorpus::listed_images(const std::string& name) const {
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

void StoredCorpus::choose_images(const Keys& keys) {
  std::optional<std::vector<int64_t>> chosen;
  const auto narrow = [&](std::vector<int64_t> ids) {
    if (chosen)
      std::erase_if(ids, [&](int64_t id) { return !std::ranges::binary_search(*chosen, id); });
    chosen = std::move(ids);
  };
  const auto named = [this](const Key& key) {
    std::set<int64_t> ids;
    for (const Key& part : key.in_parts()) {
      Statement query(db_,
                      "SELECT id FROM main.scene_image WHERE " + part.text_condition(db_, "name"));
      for (query.start(part.values); query.step();) ids.insert(query.integer(0));
    }
    return std::vector(ids.begin(), ids.end());
  };
  for (const auto& [column, key] : keys) {
    if (column == "region_id") {
      region_ids_ = look_up("SELECT id FROM main.scene_region WHERE id = ?", key.values);
      narrow(look_up("SELECT image_id FROM main.scene_region WHERE id = ?", key.values));
    } else if (column == "image") {
      narrow(named(key));
    } else {
      narrow(look_up("SELECT id FROM main.scene_image WHERE id = ?", key.values));
    }
  }
  if (selection_.images) narrow(listed_images(*selection_.images));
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

ImageScenes StoredCorpus::image(int64_t id) {
  if (!image_.start({id}).step()) return {};
  const Scene empty{
      id, image_.text(0), image_.text(1), image_.real(2), image_.real(3), image_.integer(4) != 0};
  ImageScenes image{empty};
  for (regions_.start({id, or_null(selection_.source)}); regions_.step();) {
    const std::string source = regions_.text(0);
    if (!image.back().regions.empty() && image.back().source != source) image.push_back(empty);
    Scene& scene = image.back();
    scene.source = source;
    scene.regions.push_back(
        {.id = regions_.integer(1),
         .box = {regions_.real(2), regions_.real(3), regions_.real(4), regions_.real(5)},
         .crowd = regions_.integer(6) != 0,
         .area = regions_.optional_real(7),
         .outlined = regions_.integer(8) != 0});
    if (scene.regions.size() > limits::kRegionsInScene) {
      fail("image '", scene.image, "' has more than ", limits::kRegionsInScene,
           " regions from one source, which is the limit");
    }
  }
  annotate(image);
  return image;
}

void StoredCorpus::annotate(ImageScenes& image) {
  Scene& first = image.front();
  for (annotations_.start({first.image_id, or_null(selection_.source)}); annotations_.step();) {
    Claim claim{annotations_.text(1), annotations_.real(2)};
    const bool given = annotations_.is_null(2);
    if (annotations_.is_null(0)) {
      if (given) {
        first.tags.push_back(std::move(claim.label));
      } else {
        first.claims.push_back(std::move(claim));
      }
    } else if (Region* region = find_region(image, annotations_.integer(0))) {
      if (given) {
        region->label = std::move(claim.label);
      } else {
        region->claims.insert(std::ranges::upper_bound(region->claims, claim), claim);
      }
    }
  }
  for (excused_.start({first.image_id}); excused_.step();)
    first.excused.push_back(excused_.text(0));
  std::ranges::sort(first.tags);
  first.tags.erase(std::ranges::unique(first.tags).begin(), first.tags.end());
  std::ranges::sort(first.claims);
  for (Scene& scene : std::span(image).subspan(1))
    std::tie(scene.tags, scene.claims) = std::tie(first.tags, first.claims);
  share_claims(image);
}

std::string StoredCorpus::pixels_of(int64_t image_id) { return pictures_.bytes(image_id); }

std::optional<uint64_t> StoredCorpus::picture_digest(int64_t image_id) {
  return pictures_.digest(image_id);
}

void StoredCorpus::use_embeddings(const backbone::Embedder& embedder) {
  if (snapshot_.integer(0) >= 2) embeddings_.emplace(db_, embedder);
}

SceneContent StoredCorpus::content_of(const Scene& scene) {
  SceneContent content;
  content.pixels = pixels_of(scene.image_id);
  if (embeddings_ && !content.pixels.empty())
    content.embedding = embeddings_->bytes(hash_of(content.pixels));
  for (const Region& region : scene.regions) {
    SceneContent::OfRegion& of_region = content.regions.emplace_back();
    if (region.outlined && outline_.start({region.id}).step()) {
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

}  // namespace scene::sql
