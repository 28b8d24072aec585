#include "extension/functions/functions.h"
#include "extension/functions/shared/sight.h"

namespace scene::sql {
namespace {

Blob as_float32(const Row& vector) {
  return {{reinterpret_cast<const char*>(vector.data()), cells(vector).size_bytes()}};
}

// A result has an entry for each of the image's scenes that is needed.
class VectorScan : public ImageScan<std::vector<Looks>> {
 public:
  VectorScan(const TableCall& call, Options& options, int resolution, const std::string& level)
      : ImageScan(call, options, StoredModel::kWithLooks),
        viewer_(viewer_for(call, work(), resolution)),
        of_images_(level != kLevelNames[kRegionLevel]),
        of_regions_(level != kLevelNames[kImageLevel]) {}

 private:
  std::vector<Looks> compute(const ImageScenes& image, const ImageContent& content) override {
    if (!of_regions_) return {viewer_.looks_of({}, content.front().with_boxes(0), work().job())};
    std::vector<Looks> looks;
    looks.reserve(image.size());
    for (size_t scene = 0; scene < image.size(); ++scene)
      looks.push_back(viewer_.looks_of(image[scene], content[scene], work().job()));
    return looks;
  }

  bool add_rows(const ImageScenes& image, const std::vector<Looks>& looks,
                std::vector<Values>& rows) override {
    const Scene& own = image.front();
    if (of_images_ && looks.front().picture.size() > 0)
      rows.push_back({own.image_id, own.image, Null(), as_float32(looks.front().picture)});
    for (size_t scene = 0; scene < looks.size(); ++scene) {
      const Matrix& vectors = looks[scene].regions;
      for (Index region = 0; region < vectors.rows(); ++region) {
        rows.push_back({own.image_id, own.image, image[scene].regions[region].id,
                        as_float32(vectors.row(region))});
      }
    }
    return false;
  }

  Viewer viewer_;
  bool of_images_;
  bool of_regions_;
};

std::unique_ptr<Scan> open_vectors(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int resolution = resolution_for(call, options);
  const std::string level = options.choice("level", "", {kLevelNames.begin(), kLevelNames.end()});
  return std::make_unique<VectorScan>(call, options, resolution, level);
}

}  // namespace

TableFunction scene_vectors() {
  return {.name = "scene_vectors",
          .columns = {"image_id INTEGER", "image TEXT", "region_id INTEGER", "vector BLOB"},
          .arguments = {"model", "options"},
          .keys = {"image_id", "image", "region_id"},
          .open = open_vectors};
}

}  // namespace scene::sql
