#include "core/formats/read/csv_header.h"

#include <algorithm>
#include <tuple>

#include "core/formats/csv_text.h"
#include "core/formats/files.h"

namespace scene::formats {
namespace {

// For each role, the names that its column may have. The first that a header has counts.
constexpr std::array<std::string_view, CsvHeader::kRoles> kNames{
    "image filename imagename imagefile imagepath filepath file path img imageid",
    "split subset set",
    "imagewidth imgwidth width",
    "imageheight imgheight height",
    "classname labelname categoryname label class category name tag classid categoryid labelid",
    "labelnumber classid categoryid labelid",
    "score confidence conf probability",
    "xmin x0 x1 left xtl bboxx bboxleft x",
    "ymin y0 y1 top ytl bboxy bboxtop y",
    "xmax x2 x1 right xbr",
    "ymax y2 y1 bottom ybr",
    "xcenter xcentre centerx centrex cx xc",
    "ycenter ycentre centery centrey cy yc",
    "w bboxwidth boxwidth bboxw",
    "h bboxheight boxheight bboxh",
    "area",
    "crowd iscrowd isgroupof",
    "polygon",
    "mask",
    "attributes",
    "imageattributes",
    "labelattributes"};

// Without case, punctuation or a unit in brackets.
std::string plain_name(const std::string& name) {
  std::string plain = lower_case(name.substr(0, name.find_first_of("([")));
  std::erase_if(plain,
                [](char letter) { return std::string_view(" _-.#*:\t\r\n").contains(letter); });
  return plain;
}

void assign_roles(CsvHeader& header) {
  std::vector<std::string> free;
  std::ranges::transform(header.names, std::back_inserter(free), plain_name);
  const auto take = [&](size_t role, std::string_view names) {
    for (const std::string_view name : words_of(names, " ")) {
      const auto found = std::ranges::find(free, name);
      if (found == free.end()) continue;
      header.columns[role] = static_cast<int>(found - free.begin());
      found->clear();
      return;
    }
  };
  header.columns.fill(-1);
  for (size_t role = 0; role < kNames.size(); ++role) take(role, kNames[role]);
  // Width and height are the box's if nothing else gives its size, and else the image's.
  if (header.has_coordinates() && !header.has(CsvHeader::kRight) &&
      !header.has(CsvHeader::kBoxWidth)) {
    for (const auto& [side, of_image, of_box] :
         {std::tuple("width", CsvHeader::kWidth, CsvHeader::kBoxWidth),
          std::tuple("height", CsvHeader::kHeight, CsvHeader::kBoxHeight)}) {
      take(of_box, side);
      if (header.has(of_image) && plain_name(header.names[header.columns[of_image]]) == side)
        std::swap(header.columns[of_image], header.columns[of_box]);
    }
  }
}

}  // namespace

std::optional<CsvHeader> CsvHeader::find(std::string_view text) {
  constexpr size_t kOpening = 1 << 16;
  const std::string_view opening = text.substr(0, kOpening);
  CsvHeader header;
  for (; header.offset < opening.size(); ++header.lines_before) {
    const size_t end = std::min(opening.size(), opening.find_first_of("\r\n", header.offset));
    for (const char separator : {',', ';', '\t', '|'}) {
      header.separator = separator;
      try {
        CsvRows(opening.substr(header.offset, end - header.offset), separator).read(header.names);
      } catch (const Error&) {
        continue;  // A title, or another separator.
      }
      if (header.names.size() < 2) continue;
      assign_roles(header);
      if (header.has(kImage) && (header.has(kLabel) || header.has_coordinates())) return header;
    }
    header.offset = end + (opening.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  return std::nullopt;
}

bool CsvHeader::has_coordinates() const {
  return std::any_of(&columns[kLeft], &columns[kBoxHeight] + 1,
                     [](int column) { return column >= 0; });
}

std::vector<CsvHeader::Role> CsvHeader::box_roles() const {
  for (const int column : columns) {
    if (column < 0) continue;
    if (std::ranges::count(names, plain_name(names[column]), plain_name) > 1)
      fail("the header has two columns named '", names[column], "'");
  }
  for (const std::vector<Role>& roles :
       {std::vector{kLeft, kTop, kRight, kBottom}, std::vector{kLeft, kTop, kBoxWidth, kBoxHeight},
        std::vector{kCentreX, kCentreY, kBoxWidth, kBoxHeight}}) {
    if (std::ranges::all_of(roles, [this](Role role) { return has(role); })) return roles;
  }
  const auto speaks_of_box = [](const std::string& name) {
    return plain_name(name).contains("box");
  };
  if (has_coordinates() || std::ranges::any_of(names, speaks_of_box)) {
    fail(
        "the header does not give a whole box: it needs xmin, ymin, xmax and ymax; or x, y, w and ",
        "h; or x_center, y_center, w and h");
  }
  return {};
}

bool CsvHeader::is_open_images() const {
  return has(kLabel) && plain_name(names[columns[kImage]]) == "imageid" &&
         plain_name(names[columns[kLabel]]) == "labelname";
}

}  // namespace scene::formats
