// Pascal VOC. Its corners count pixels from 1, and both are inside the box.
#include <map>

#include "core/formats/read/image_files.h"
#include "core/formats/read/xml_annotation.h"

namespace scene::formats {
namespace {

bool read_voc_shape(XmlNode element, DatasetObject& object) {
  const std::vector<XmlNode> boxes = children(element, "bndbox");
  if (boxes.size() > 1) fail("it has several <bndbox>");
  if (boxes.empty()) {
    add_flaw(object.flaw, "it has no <bndbox>, and is kept as a tag on the image");
  } else {
    const Box stated = corners_in(boxes.front());
    if (stated.w < 0 || stated.h < 0) add_flaw(object.flaw, "its corners were swapped");
    const Box box = box_between(stated.x, stated.y, stated.right(), stated.bottom());
    object.box = {box.x - 1, box.y - 1, box.w + 1, box.h + 1};
  }
  // Detectors add one of these.
  for (const char* name : {"score", "confidence"}) {
    if (!text_in(element, name).empty()) object.score = number_in(element, name);
  }
  object.attributes =
      attributes_text(unused_parts(element, {"name", "bndbox", "score", "confidence"}));
  return true;
}

constexpr XmlDialect kVocDialect{"size", "width", "height", read_voc_shape};

// The lists in ImageSets/Main, beside the folder of annotations.
class SplitLists {
 public:
  explicit SplitLists(Job& job) : job_(job) {}

  void assign(DatasetImage& image, const fs::path& file) {
    const fs::path folder = annotations_folder(file);
    if (folder.empty()) return;
    const auto [lists, is_new] = by_folder_.try_emplace(folder);
    if (is_new) lists->second = read_lists(folder.parent_path() / "ImageSets" / "Main");
    const auto& [usual, other] =
        lists->second[name_below(fs::path(file).replace_extension(), folder)];
    // Other lists, such as trainval, are unions of the usual ones.
    const std::vector<std::string>& splits = usual.empty() ? other : usual;
    if (!splits.empty()) image.split = splits.front();
    if (splits.size() > 1)
      add_flaw(image.flaw, "it is declared in several splits: " + comma_separated(splits));
  }

 private:
  struct Splits {
    std::vector<std::string> usual;
    std::vector<std::string> other;
  };
  using Lists = std::map<std::string, Splits>;

  Lists read_lists(const fs::path& folder) {
    Lists lists;
    for (const fs::path& list : list_files(folder, job_)) {
      const std::string name = name_below(fs::path(list).replace_extension(), folder);
      const std::string usual = split_in_folders(name);
      // A list such as cat_train is of one class, and CVAT writes default for no split.
      const bool of_class = usual.empty() && name.contains("_") &&
                            (!split_in_name(name).empty() || name.ends_with("trainval"));
      if (!has_extension(list, ".txt") || of_class || name == "default") continue;
      const std::string text = read_text(list);
      for (const std::string_view line : lines_of(text)) {
        Splits& splits = lists[portable_path(line).string()];
        std::vector<std::string>& kind = usual.empty() ? splits.other : splits.usual;
        const std::string& split = usual.empty() ? name : usual;
        if (kind.empty() || kind.back() != split) kind.push_back(split);
      }
    }
    return lists;
  }

  Job& job_;
  std::map<fs::path, Lists> by_folder_;
};

bool has_labelme_parts(XmlNode root) {
  return !child(root, "imagesize").empty() || !child(child(root, "object"), "deleted").empty();
}

std::vector<Dataset> read_voc(const Input& input, const std::vector<fs::path>& /*found*/) {
  SplitLists splits(*input.job);
  const auto read = [&](const fs::path& file) -> std::optional<DatasetImage> {
    const pugi::xml_document document = read_xml(file);
    const XmlNode root = document.document_element();
    if (!is_named(root, "annotation") || has_labelme_parts(root)) return std::nullopt;
    DatasetImage image = read_xml_annotation(root, kVocDialect, file);
    splits.assign(image, file);
    return image;
  };
  std::vector<Dataset> datasets;
  Dataset& dataset = datasets.emplace_back(read_image_files(input, {".xml", false, read}));
  const fs::path classes = input.folder / "classes.txt";
  if (fs::is_regular_file(classes)) dataset.class_list = classes;
  const std::string names = dataset.class_list.empty() ? "" : read_text(classes);
  for (const std::string_view name : lines_of(names)) {
    if (!name.empty()) dataset.labels.push_back({std::string(name), std::ssize(dataset.labels)});
  }
  return datasets;
}

bool is_voc(const fs::path& file) {
  const std::string opening = xml_opening(file);
  return (opening.contains("<bndbox") || opening.contains("<size>")) &&
         !opening.contains("<annotations") && opening.contains("<annotation");
}

bool is_xml(const fs::path& file) { return has_extension(file, ".xml"); }

}  // namespace

const Reader kVocReader{.name = "voc",
                        .find = [](const Input& input) { return input.files_where(is_voc, 1); },
                        .read = read_voc,
                        .find_as_last_resort =
                            [](const Input& input) {
                              return input.is_folder() ? std::vector<fs::path>()
                                                       : input.files_where(is_xml);
                            }};

}  // namespace scene::formats
