// A line for each object, in a file for each picture.
#include "core/formats/read/yolo_layout.h"
#include "core/formats/shapes.h"
#include "core/formats/write/stored_json.h"
#include "core/patch/class_list.h"
#include "core/patch/moves.h"

namespace scene::patch {
namespace {

using formats::DatasetImage;

// The files that list each split's pictures. Their paths may start anywhere.
class PictureLists {
 public:
  explicit PictureLists(Draft& draft) : draft_(draft) {}

  void remove(const ImageChange& image) {
    for (const auto& [split, list] : draft_.dataset.split_lists) {
      if (const auto line = line_of(image, split, list)) draft_.files.edit(list).erase_line(*line);
    }
  }

  void move(const ImageChange& image) {
    const auto& lists = draft_.dataset.split_lists;
    const auto target = std::ranges::find(lists, image.split, &List::first);
    if (target == lists.end()) {
      image.pending->problem = kNoPlaceForSplit;
      return;
    }
    // A run that was stopped may have taken its line away.
    std::string moved =
        "./" + image.picture.lexically_relative(target->second.parent_path()).string();
    for (const auto& [split, list] : lists) {
      const auto line = line_of(image, split, list);
      if (!line || list == target->second) continue;
      if (list.parent_path() == target->second.parent_path()) moved = *line;
      draft_.files.edit(list).erase_line(*line);
    }
    if (image.image == nullptr ||
        (image.image->split != image.split &&
         !std::ranges::contains(lines_in(target->second)[stem_of(image)], moved)))
      draft_.files.edit(target->second).append_line(moved);
  }

 private:
  using List = std::pair<std::string, fs::path>;
  using Lines = std::map<std::string, std::vector<std::string_view>>;

  static fs::path path_of(const ImageChange& image) {
    return image.picture.empty() ? image.file : image.picture;
  }
  static std::string stem_of(const ImageChange& image) { return path_of(image).stem(); }

  // By the stem of each line's path.
  Lines& lines_in(const fs::path& list) {
    const auto [entry, is_new] = lines_.try_emplace(list);
    if (!is_new) return entry->second;
    for (const std::string_view line : formats::lines_of(draft_.files.edit(list).old()))
      entry->second[formats::portable_path(line).stem()].push_back(line);
    return entry->second;
  }

  // Of the lines with its name, the one that ends in the most of its folders. In another split's
  // list that must be all of the line's, since splits often number their pictures alike.
  std::optional<std::string_view> line_of(const ImageChange& image, const std::string& split,
                                          const fs::path& list) {
    const auto shared = [&](std::string_view line) {
      const std::string written = formats::portable_path(line).parent_path();
      const std::string own = path_of(image).parent_path();
      return std::mismatch(written.rbegin(), written.rend(), own.rbegin(), own.rend()).first -
             written.rbegin();
    };
    const std::vector<std::string_view>& lines = lines_in(list)[stem_of(image)];
    const auto best = std::ranges::max_element(lines, {}, shared);
    if (best == lines.end()) return std::nullopt;
    const fs::path named = (list.parent_path() / formats::portable_path(*best)).lexically_normal();
    const bool is_its_own =
        named == path_of(image) || (split == image.known->split && !fs::exists(named));
    return is_its_own ? std::optional(*best) : std::nullopt;
  }

  Draft& draft_;
  std::map<fs::path, Lines> lines_;
};

class YoloWriter {
 public:
  explicit YoloWriter(Draft& draft)
      : draft_(draft), numbers_(patch_class_list(draft)), lists_(draft), folders_(draft.dataset) {
    for (const auto& label : draft.dataset.labels)
      numbers_.emplace(label.name, label.number.value_or(0));
    ptrdiff_t lead_of_polygons = 0;
    for (const DatasetImage& image : draft.dataset.images) {
      if (image.file.empty()) continue;
      ++pictures_of_file_[image.file];
      label_folders_.emplace(image.picture.parent_path(), image.file.parent_path());
      for (const DatasetObject& object : image.objects)
        lead_of_polygons += object.polygon.empty() ? -1 : 1;
    }
    has_polygons_ = lead_of_polygons > 0;
    const Json shape = writers::attributes_of(draft.dataset.attributes)["kpt_shape"];
    if (shape.size() == 2) keypoint_values_ = shape[0].get<size_t>() * shape[1].get<size_t>();
  }

  void write(const ImageChange& image) {
    const bool is_shared = pictures_of_file_[image.file] > 1;
    const bool has_lists = !draft_.dataset.split_lists.empty();
    if (image.deleted) {
      ImageChange own = image;
      if (is_shared) own.file.clear();
      if (remove_image(own, draft_) && !is_shared) lists_.remove(image);
      return;
    }
    const fs::path file = image.objects.empty() ? image.file : label_file_of(*image.image);
    if (is_shared || (!file.empty() && !draft_.files.holds(file))) {
      image.pass_over(is_shared ? "another picture shares its label file" : kLiesOutside);
      return;
    }
    if (!image.objects.empty()) write_rows(image, draft_.files.edit(file));
    if (image.split && has_lists) lists_.move(image);
    if (image.split && !has_lists) move_to_split(image, file, folders_, draft_);
  }

 private:
  fs::path label_file_of(const DatasetImage& image) const {
    if (!image.file.empty()) return image.file;
    const fs::path folder = image.picture.parent_path();
    const auto usual = label_folders_.find(folder);
    const fs::path twin = formats::labels_twin(folder);
    const fs::path labels = usual != label_folders_.end()           ? usual->second
                            : draft_.files.holds_name(twin / "any") ? twin
                                                                    : folder;
    return labels / image.picture.filename().replace_extension(".txt");
  }

  // What follows the class, in fractions of the picture. Nothing if a row cannot hold it.
  static std::vector<double> values_of(const DatasetObject& object, bool as_polygon,
                                       const DatasetImage& image) {
    const Box box = object.box.value_or(Box());
    std::vector<Polygon> parts = writers::polygons_of(object);
    if (!object.mask.empty() || parts.size() > (as_polygon ? 1U : 0U)) return {};
    if (parts.empty()) {
      parts.push_back(as_polygon ? formats::corners_of(box)
                                 : Polygon{{box.centre_x(), box.centre_y()}, {box.w, box.h}});
    }
    std::vector<double> values;
    for (const cv::Point2d& point : parts.front())
      values.append_range(std::array{point.x / image.width, point.y / image.height});
    return values;
  }

  static std::string fraction_text(double value, const DatasetImage& image) {
    // Enough for a hundredth of a pixel.
    return rounded(value, std::max(image.width, image.height) > 5000 ? 8 : 6);
  }

  void write_rows(const ImageChange& change, Text& text) const {
    const DatasetImage& image = *change.image;
    const std::vector<std::string_view> lines = formats::lines_of(text.old());
    // Ultralytics reads all rows of a file as polygons if one is.
    const bool adds_polygons = image.objects.empty()
                                   ? has_polygons_
                                   : std::ranges::any_of(image.objects, [](const auto& object) {
                                       return !object.polygon.empty();
                                     });
    for (const auto& [was, now, pending] : change.objects) {
      if (!now) {
        if (was) text.erase_line(lines.at(was->place - 1));
        continue;
      }
      const std::vector<double> values =
          values_of(*now, was ? !was->polygon.empty() : adds_polygons, image);
      const auto is_far = [](double value) { return std::abs(value) > 2; };
      if (!numbers_.contains(now->label)) {
        pending->problem = "its label cannot be added to the data set's list of classes";
      } else if (values.empty()) {
        pending->problem = "a row of this data set cannot hold its outline";
      } else if (std::ranges::any_of(values, is_far)) {
        pending->problem = "it lies far outside the picture";
      } else if (was) {
        rewrite_row(lines.at(was->place - 1), *was, *now, values, image, text);
      } else {
        std::string row = std::to_string(numbers_.at(now->label));
        for (const double value : values) row += " " + fraction_text(value, image);
        for (size_t hidden = 0; hidden < keypoint_values_; ++hidden) row += " 0";
        text.append_line(row);
      }
    }
  }

  void rewrite_row(std::string_view line, const DatasetObject& was, const DatasetObject& now,
                   const std::vector<double>& values, const DatasetImage& image, Text& text) const {
    const std::vector<std::string_view> words = formats::words_of(line, " \t");
    if (now.label != was.label) text.replace(words.at(0), std::to_string(numbers_.at(now.label)));
    const std::vector<double> old = values_of(was, !was.polygon.empty(), image);
    const auto spelt = [&](double value) {
      std::string number = fraction_text(value, image);
      if (line.contains(',')) std::ranges::replace(number, '.', ',');
      return number;
    };
    if (old.size() != values.size()) {
      text.replace(spanning(words.at(1), words.back()),
                   joined(values | std::views::transform(spelt), " "));
      return;
    }
    for (size_t place = 0; place < values.size(); ++place) {
      if (spelt(values[place]) != spelt(old[place]))
        text.replace(words.at(place + 1), spelt(values[place]));
    }
  }

  Draft& draft_;
  std::map<std::string, int64_t> numbers_;
  PictureLists lists_;
  SplitFolders folders_;
  std::map<fs::path, int> pictures_of_file_;
  // By the folder of the pictures.
  std::map<fs::path, fs::path> label_folders_;
  bool has_polygons_ = false;
  size_t keypoint_values_ = 0;
};

void write_yolo(Draft& draft) {
  YoloWriter writer(draft);
  for (const ImageChange& image : draft.images) writer.write(image);
}

}  // namespace

const Format kYoloFormat{
    .name = "yolo", .numbers_classes = true, .boxes = true, .outlines = true, .write = write_yolo};

}  // namespace scene::patch
