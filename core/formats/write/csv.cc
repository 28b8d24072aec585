// annotations.csv beside images/. It has a row for each object, and one for each image and each
// label that has none.
#include "core/formats/csv_text.h"
#include "core/formats/write/paths.h"
#include "core/formats/write/stored_json.h"

namespace scene::writers {
namespace {

using formats::text_cell;

constexpr const char* kHeader =
    "image,split,width,height,label,label_number,x,y,w,h,score,crowd,area,polygon,mask,attributes,"
    "image_attributes,label_attributes\n";

std::string number_cell(const std::optional<double>& number) {
  return number ? digits_of(*number) : "";
}

std::string side_cell(double side) { return side > 0 ? digits_of(side) : ""; }

class Table {
 public:
  explicit Table(const std::vector<DatasetLabel>& labels) : numbers_(class_numbers(labels)) {
    for (const DatasetLabel& label : labels) unwritten_[label.name] = label.attributes;
  }

  bool has_written(const DatasetLabel& label) const { return !unwritten_.contains(label.name); }

  // The attributes of an image or a label are in its first row only.
  void add_row(const std::string& name, const DatasetImage& image, bool is_first,
               const DatasetObject& object) {
    const auto label = unwritten_.extract(object.label);
    const auto of_box = [&](double Box::* side) {
      return object.box ? digits_of((*object.box).*side) : "";
    };
    for (const std::string& cell :
         {text_cell(name), text_cell(image.split), side_cell(image.width), side_cell(image.height),
          text_cell(object.label),
          object.label.empty() ? "" : std::to_string(numbers_.at(object.label)), of_box(&Box::x),
          of_box(&Box::y), of_box(&Box::w), of_box(&Box::h), number_cell(object.score),
          object.box ? digits_of(object.crowd) : "", number_cell(object.area),
          text_cell(object.polygon), text_cell(object.mask), text_cell(object.attributes),
          text_cell(is_first ? image.attributes : ""),
          text_cell(label.empty() ? "" : label.mapped())}) {
      text += cell;
      text += ',';
    }
    text.back() = '\n';
  }

  std::string text = kHeader;

 private:
  std::map<std::string, int64_t> numbers_;
  std::map<std::string, std::string> unwritten_;
};

Export write_csv(const Dataset& dataset, Job& job) {
  Export result;
  Paths paths(Paths::Distinct::kNames, result.losses);
  Table table(dataset.labels);
  write_images(dataset, job, [&](const DatasetImage& image) {
    const std::string name = paths.add(image);
    result.picture_paths.push_back("images/" + name);
    if (image.objects.empty()) table.add_row(name, image, true, {});
    for (const DatasetObject& object : image.objects)
      table.add_row(name, image, &object == image.objects.data(), object);
  });
  for (const DatasetLabel& label : dataset.labels) {
    DatasetObject unused;
    unused.label = label.name;
    if (!table.has_written(label)) table.add_row("", {}, false, unused);
  }
  if (!dataset.attributes.empty()) ++result.losses["Descriptions of whole data sets, left out"];
  result.files.push_back({"annotations.csv", std::move(table.text)});
  return result;
}

}  // namespace

const Writer kCsvWriter{"csv", write_csv};

}  // namespace scene::writers
