#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/options.h"
#include "core/corpus/corpus.h"
#include "extension/binding/statement.h"
#include "extension/binding/table_function.h"
#include "extension/store/stored_embeddings.h"
#include "extension/store/stored_pictures.h"

namespace scene::sql {

// The options that choose what a call works on.
struct Selection {
  std::optional<std::string> split = {};
  // Empty text stands for the regions that have no source.
  std::optional<std::string> source = {};
  // The name of a table or view of image ids.
  std::optional<std::string> images = {};

  static Selection from(Options& options);
};

// Reads the chosen scenes from the stored tables, all from one state of the database.
class StoredCorpus : public Corpus {
 public:
  // The keys image_id, doc, image and region_id narrow the selection further.
  StoredCorpus(sqlite3* db, Selection selection, const Keys& keys = {});

  const std::vector<int64_t>& image_ids() const override { return image_ids_; }
  // Those that the key region_id names, ascending, if the query has it.
  const std::optional<std::vector<int64_t>>& region_ids() const { return region_ids_; }

  const Selection& selection() const { return selection_; }
  StoredPictures& pictures() { return pictures_; }
  // From now on, contents come with what scene_embedding has for this embedder.
  void use_embeddings(const backbone::Embedder& embedder);

  ImageScenes image(int64_t id) override;
  SceneContent content_of(const Scene& scene) override;
  std::string pixels_of(int64_t image_id) override;
  std::optional<uint64_t> picture_digest(int64_t image_id) override;

 private:
  void check_selection();
  void choose_images(const Keys& keys);
  std::vector<int64_t> listed_images(const std::string& name) const;
  std::vector<int64_t> look_up(const std::string& sql, const Values& values) const;
  void annotate(ImageScenes& image);

  sqlite3* db_;
  Selection selection_;
  Statement snapshot_;
  StoredPictures pictures_;
  Statement image_;
  Statement regions_;
  Statement annotations_;

  Statement excused_;
  Statement outline_;
  Statement vectors_;
  std::optional<StoredEmbeddings> embeddings_;
  std::vector<int64_t> image_ids_;
  std::optional<std::vector<int64_t>> region_ids_;
};

}  // namespace scene::sql
