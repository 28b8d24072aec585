#pragma once

#include <deque>
#include <unordered_map>

#include "core/formats/read/json_file.h"

namespace scene::formats {

// One JSON file of COCO's family: instances, panoptic, LVIS or results. Its entries are taken one
// by one, so that the whole file is never in memory.
class CocoFile {
 public:
  enum class Parts : uint8_t { kAll, kWithoutObjects };

  CocoFile(const fs::path& file, Parts parts, Job& job);

  // A bare list of detections, with the ids of another file's images and categories.
  bool is_results() const { return is_results_; }
  size_t results() const { return objects_.size(); }
  size_t objects_on_images_of(const CocoFile& other) const;
  void take_objects_of(CocoFile& results) { objects_ = std::move(results.objects_); }

  // Puts the objects on their images.
  Dataset link() &&;
  // Of results alone: each image is named by its id, and each label by its category's.
  Dataset by_image_ids() &&;

 private:
  struct Unlinked {
    std::string image_id;
    DatasetObject object;
  };
  // A panoptic annotation's picture, in which each segment has its id for a colour.
  struct SegmentMap {
    std::string name;
    size_t first_object;
    std::vector<double> segment_ids;
  };

  bool take_entry(const std::string& list, const Json& entry);
  void add_image(const Json& entry);
  void add_category(const Json& entry);
  void add_annotation(const Json& entry);
  void read_segment_map(const SegmentMap& map);
  void order_images();

  Parts parts_;
  Job& job_;
  bool is_results_ = false;
  size_t annotations_ = 0;
  size_t captions_ = 0;
  Dataset dataset_;
  std::vector<std::pair<Json, size_t>> image_order_;
  std::unordered_map<std::string, size_t> image_by_id_;
  std::unordered_map<std::string, size_t> image_by_name_;
  std::unordered_map<std::string, std::string> label_by_id_;
  // Those that could not go straight onto their image.
  std::deque<Unlinked> objects_;
  std::vector<SegmentMap> segment_maps_;
};

}  // namespace scene::formats
