// A table with a row for each object, as from Open Images, a spreadsheet or scene_export.
#include <algorithm>
#include <map>

#include "core/formats/csv_text.h"
#include "core/formats/read/csv_header.h"
#include "core/formats/read/json_file.h"
#include "core/formats/read/picture_search.h"
#include "core/formats/shapes.h"

namespace scene::formats {
namespace {

using enum CsvHeader::Role;

bool is_table(const fs::path& file) {
  return has_extension(file, ".csv") || has_extension(file, ".tsv");
}

// Open Images names a class by a code such as /m/01g317, and has the words in a file beside it.
std::map<std::string, std::string> class_descriptions(const fs::path& folder) {
  std::map<std::string, std::string> words;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const std::string name = file.filename().string();
    if (name.starts_with('.') || !is_table(file) ||
        !(name.contains("class-descriptions") || name == "classes.csv"))
      continue;
    const std::string text = read_text(file);
    CsvRows rows(text, ',');
    std::vector<std::string> cells;
    while (within([&] { return rows.read(cells); }, in_quotes(file))) {
      if (cells.size() == 2 && cells[0].starts_with('/')) words[cells[0]] = cells[1];
    }
  }
  // Some words stand for two classes, such as the animal and the device called a mouse.
  std::map<std::string, int> uses;
  for (const auto& [code, word] : words) ++uses[word];
  for (auto& [code, word] : words) {
    if (uses[word] > 1) word += " (" + code + ")";
  }
  return words;
}

class TableReader {
 public:
  TableReader(const fs::path& file, std::string_view text, CsvHeader header, Job& job)
      : file_(file),
        text_(text.substr(header.offset)),
        header_(std::move(header)),
        box_(within([this] { return header_.box_roles(); }, in_quotes(file))),
        style_(header_.separator),
        job_(job) {
    if (header_.is_open_images()) words_ = class_descriptions(file.parent_path());
  }

  Dataset read() {
    for_each_row([this] { observe_row(); });
    for_each_row([this] { add_row(); });
    std::ranges::stable_sort(dataset_.labels, {}, &DatasetLabel::number);
    // No real box is as small as a pixel, so such a file is in fractions of the picture.
    constexpr double kLargestFraction = 1.5;
    const bool normalised = largest_ <= kLargestFraction && !header_.has(kPolygon);
    for (DatasetImage& image : dataset_.images) {
      image.normalised = normalised && std::ranges::any_of(image.objects, [](const auto& object) {
                           return object.box.has_value();
                         });
    }
    return std::move(dataset_);
  }

 private:
  void for_each_row(const std::function<void()>& use) {
    CsvRows rows(text_, header_.separator);
    try {
      while (rows.read(cells_)) {
        // Files that were joined repeat their header.
        if (cells_ == header_.names || std::ranges::all_of(cells_, &std::string::empty)) continue;
        check_length();
        line_ = header_.lines_before + rows.line();
        if (!is_summary()) use();
        job_.checkpoint();
      }
    } catch (const Error& error) {
      fail(in_quotes(file_), ", line ", header_.lines_before + rows.line(), ": ", error.what());
    }
  }

  void check_length() {
    const size_t columns = header_.names.size();
    size_t needed = std::max(header_.columns[kImage], header_.columns[kLabel]) + 1;
    for (const auto role : box_) needed = std::max<size_t>(needed, header_.columns[role] + 1);
    while (cells_.size() > columns && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > columns || cells_.size() < needed)
      fail("it has ", cells_.size(), " cells, and the header has ", columns);
    cells_.resize(columns);
  }

  // A spreadsheet's line of totals is no object. Our own files have none.
  bool is_summary() const {
    constexpr std::array kWords{"total", "total:",  "totals", "grand total",
                                "sum",   "average", "mean"};
    return !header_.has(kImageAttributes) && cell(kLabel).empty() &&
           std::ranges::any_of(kWords, std::bind_front(equal_but_for_case, cell(kImage)));
  }

  std::string_view cell(CsvHeader::Role role) const {
    return header_.has(role) ? std::string_view(cells_[header_.columns[role]]) : "";
  }

  // The words that programs write for a missing value count as one.
  bool has_value(CsvHeader::Role role) const {
    constexpr std::array kMissing{"", "na", "n/a", "nan", "null", "none"};
    return std::ranges::none_of(kMissing, std::bind_front(equal_but_for_case, trimmed(cell(role))));
  }

  std::optional<double> number(CsvHeader::Role role) const {
    if (!has_value(role)) return std::nullopt;
    return style_.parse(cell(role), header_.names[header_.columns[role]]);
  }

  Json json_in(CsvHeader::Role role) const {
    if (cell(role).empty()) return {};
    return parse_json(cell(role), "its " + header_.names[header_.columns[role]]);
  }

  // Another program may use the column's name for plain text.
  Json attributes_in(CsvHeader::Role role) const {
    if (cell(role).empty() || cell(role).starts_with('{')) return json_in(role);
    return {{header_.names[header_.columns[role]], cell(role)}};
  }

  void observe_row() {
    for (const auto role : box_) style_.observe(trimmed(cell(role)));
    for (const auto role : {kScore, kArea, kWidth, kHeight}) style_.observe(trimmed(cell(role)));
    const std::string_view confidence = cell(kScore);
    has_scores_ |= !header_.is_open_images() ||
                   (!confidence.empty() && confidence != "0" && confidence != "1");
  }

  std::string label() const {
    const std::string name = text_in_cell(cell(kLabel));
    const auto word = words_.find(name);
    return word == words_.end() ? name : word->second;
  }

  void add_row() {
    if (!label().empty() && has_value(kLabelNumber)) add_label();
    const std::optional<Box> box = read_box();
    if (cell(kImage).empty()) {
      if (box || !has_value(kLabelNumber)) fail("it names no image");
      return;
    }
    DatasetImage& image = image_of_row();
    if (!box && label().empty()) return;
    // There, people have checked each label, and 0 says that it is absent.
    if (!has_scores_ && cell(kScore) == "0") {
      add_flaw(image.flaw, "the label '" + label() + "' is marked as absent, and was left out");
      return;
    }
    image.objects.emplace_back(read_object(box)).place = line_;
  }

  void add_label() {
    const Json stated = attribute_value(cell(kLabelNumber));
    if (!stated.is_number()) return;
    const auto [entry, is_new] = label_by_name_.emplace(label(), dataset_.labels.size());
    if (is_new) dataset_.labels.push_back({label(), stated.get<int64_t>()});
    std::string& attributes = dataset_.labels[entry->second].attributes;
    if (attributes.empty()) attributes = attributes_text(attributes_in(kLabelAttributes));
  }

  DatasetImage& image_of_row() {
    const std::string name = portable_path(text_in_cell(cell(kImage))).string();
    const auto [entry, is_new] = image_by_name_.emplace(name, dataset_.images.size());
    DatasetImage& image = is_new ? dataset_.images.emplace_back() : dataset_.images[entry->second];
    image.name = name;
    const auto agree = [&](auto& known, const auto& stated, const char* what) {
      const std::decay_t<decltype(known)> absent{};
      if (known == absent) known = stated;
      if (stated != absent && stated != known)
        fail("'", name, "' has the ", what, " ", stated, " here, and ", known,
             " on an earlier line");
    };
    const std::string split = text_in_cell(cell(kSplit));
    agree(image.split, split_in_folders(split).empty() ? split : split_in_folders(split), "split");
    agree(image.width, number(kWidth).value_or(0), "width");
    agree(image.height, number(kHeight).value_or(0), "height");
    if (image.attributes.empty())
      image.attributes = attributes_text(attributes_in(kImageAttributes));
    return image;
  }

  std::optional<Box> read_box() {
    std::vector<double> values;
    for (const auto role : box_) {
      if (const auto value = number(role)) values.push_back(*value);
    }
    if (values.empty()) return std::nullopt;
    if (values.size() < 4) fail("its box has only ", values.size(), " of its four numbers");
    largest_ = std::max(largest_, std::ranges::max(values));
    const Box box{values[0], values[1], values[2], values[3]};
    if (box_[2] == kRight) return Box{box.x, box.y, box.w - box.x, box.h - box.y};
    return box_[0] == kCentreX ? Box{box.x - box.w / 2, box.y - box.h / 2, box.w, box.h} : box;
  }

  void read_outline(DatasetObject& object) const {
    try {
      size_t unusable = 0;
      if (has_value(kMask)) object.mask = RunMask::parse(json_in(kMask)).to_json();
      if (!has_value(kPolygon)) return;
      const std::vector<Polygon> polygons = parse_polygons(json_in(kPolygon), unusable);
      if (!polygons.empty()) object.polygon = polygons_to_json(polygons);
      if (unusable > 0) fail("a polygon does not have three whole points");
    } catch (const Error& error) {
      add_flaw(object.flaw, concat("its outline was left out: ", error.what()));
    }
  }

  DatasetObject read_object(const std::optional<Box>& box) const {
    DatasetObject object;
    object.label = label();
    object.box = box;
    if (has_scores_) object.score = number(kScore);
    object.area = parse_number(cell(kArea));
    const std::string crowd = lower_case(std::string(cell(kCrowd)));
    object.crowd = crowd == "true" || crowd == "yes" || parse_number(crowd) > 0;
    if (box) read_outline(object);
    Json attributes = attributes_in(kAttributes);
    for (size_t column = 0; column < cells_.size(); ++column) {
      if (!cells_[column].empty() && !header_.names[column].empty() &&
          !std::ranges::contains(header_.columns, static_cast<int>(column)))
        attributes[header_.names[column]] = attribute_value(text_in_cell(cells_[column]));
    }
    object.attributes = attributes_text(attributes);
    return object;
  }

  const fs::path& file_;
  std::string_view text_;
  CsvHeader header_;
  std::vector<CsvHeader::Role> box_;
  NumberStyle style_;
  Job& job_;
  std::map<std::string, std::string> words_;
  bool has_scores_ = false;
  double largest_ = 0;
  std::vector<std::string> cells_;
  size_t line_ = 0;
  Dataset dataset_;
  std::unordered_map<std::string, size_t> image_by_name_;
  std::unordered_map<std::string, size_t> label_by_name_;
};

Dataset read_csv_file(const fs::path& file, Job& job) {
  const std::string text = read_text(file);
  std::optional<CsvHeader> header = CsvHeader::find(text);
  if (!header) {
    fail(in_quotes(file),
         " has no header that names a column of images (such as filename), and one ",
         "of labels (such as class) or of coordinates (such as xmin)");
  }
  return TableReader(file, text, std::move(*header), job).read();
}

std::optional<CsvHeader> header_of(const fs::path& file) {
  if (!is_table(file)) return std::nullopt;
  const std::string opening = read_opening(file, 1 << 16);
  return CsvHeader::find(
      std::string_view(opening).substr(opening.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

bool has_boxes(const fs::path& file) {
  const std::optional<CsvHeader> header = header_of(file);
  return header && header->has_coordinates();
}

// A table of tags alone may be no more than an index that came with another format.
bool has_header(const fs::path& file) { return header_of(file).has_value(); }

}  // namespace

const Reader kCsvReader{.name = "csv",
                        .find = [](const Input& input) { return input.files_where(has_boxes); },
                        .read =
                            [](const Input& input, const std::vector<fs::path>& found) {
                              return read_and_locate(input, found, read_csv_file);
                            },
                        .find_as_last_resort =
                            [](const Input& input) {
                              return input.files_where(input.is_folder() ? has_header : is_table);
                            }};

}  // namespace scene::formats
