// A row for each object.
#include "core/formats/csv_text.h"
#include "core/formats/read/csv_header.h"
#include "core/patch/moves.h"

namespace scene::patch {
namespace {

using formats::CsvHeader;
using enum CsvHeader::Role;
// The cells to change, as they are to be spelt.
using Cells = std::map<CsvHeader::Role, std::string>;

class CsvWriter {
 public:
  explicit CsvWriter(Draft& draft)
      : draft_(draft),
        text_(draft.files.edit(draft.dataset.origin)),
        header_(CsvHeader::find(text_.old()).value_or(CsvHeader())),
        box_(header_.box_roles()),
        in_fractions_(
            std::ranges::any_of(draft.dataset.images, &formats::DatasetImage::normalised)) {
    std::map<size_t, std::string> label_of_line;
    for (const formats::DatasetImage& image : draft.dataset.images) {
      for (const DatasetObject& object : image.objects) {
        if (labels_.try_emplace(object.label).second) label_of_line[object.place] = object.label;
      }
    }
    for (const ImageChange& image : draft.images) {
      if (image.image != nullptr) rows_[image.image->stated_name];
    }
    read_rows(label_of_line);
  }

  void write(const ImageChange& image) {
    if (image.deleted) remove_own_picture(image, draft_);
    if (image.image == nullptr) return;
    const std::map<size_t, RawRow>& rows = rows_[image.image->stated_name];
    if (rows.empty()) fail("no row names the image '", image.image->name, "'");
    std::map<size_t, Cells> changed;
    std::set<size_t> removed;
    std::vector<Cells> added;
    for (const auto& [was, now, pending] : image.objects) {
      const Cells cells =
          now ? cells_for(was.value_or(DatasetObject()), *now, *image.image) : Cells();
      if (!std::ranges::all_of(cells | std::views::keys,
                               std::bind_front(&CsvHeader::has, header_)) ||
          (now && now->box && box_.empty())) {
        pending->problem = "the file has no columns for it";
      } else if (!was) {
        added.push_back(cells);
      } else if (now) {
        changed[was->place] = cells;
      } else {
        removed.insert(was->place);
      }
    }
    const Cells split = split_cell(image);
    size_t left = rows.size() + added.size();
    add_rows(std::move(added), split, rows);
    for (const auto& [line, row] : rows) {
      // A row that alone tells of the image, or of its attributes, stays without its object.
      const bool is_needed = left == 1 || !cell(row, kImageAttributes).empty();
      if (image.deleted || (removed.contains(line) && !is_needed)) {
        text_.replace(row.with_line_end, "");
        --left;
        continue;
      }
      Cells cells = removed.contains(line) ? blanks() : changed[line];
      cells.insert_range(split);
      rewrite(row, cells);
    }
  }

 private:
  struct RawRow {
    std::vector<std::string_view> cells;
    std::string_view with_line_end;
  };

  std::string_view cell(const RawRow& row, CsvHeader::Role role) const {
    const auto column = static_cast<size_t>(header_.columns[role]);
    return column < row.cells.size() ? formats::trimmed(row.cells[column]) : "";
  }

  void read_rows(const std::map<size_t, std::string>& label_of_line) {
    formats::CsvRows rows(text_.old().substr(header_.offset), header_.separator);
    for (std::vector<std::string> cells; rows.read(cells);) {
      const size_t line = header_.lines_before + rows.line();
      const RawRow row{rows.raw_cells(), {rows.raw_cells().front().begin(), rows.rest().begin()}};
      if (cells == header_.names || std::ssize(cells) <= header_.columns[kImage]) continue;
      for (const auto role : box_) has_decimal_comma_ |= cell(row, role).contains(',');
      // A label is spelt as its first row spells it, which in Open Images is a code.
      if (const auto label = label_of_line.find(line); label != label_of_line.end()) {
        labels_[label->second] = {{kLabel, std::string(cell(row, kLabel))}};
        if (header_.has(kLabelNumber))
          labels_[label->second][kLabelNumber] = cell(row, kLabelNumber);
      }
      const auto own =
          rows_.find(formats::portable_path(formats::text_in_cell(cells[header_.columns[kImage]])));
      if (own != rows_.end()) own->second.emplace(line, row);
    }
  }

  std::string number_cell(double value, double side) const {
    std::string text = in_fractions_ ? rounded(value / side, 7) : pixels_text(value);
    // A reader could take 1.234 for thousands.
    if (text.size() > 4 && text[text.size() - 4] == '.') text += '0';
    if (!has_decimal_comma_ || !text.contains('.')) return text;
    std::ranges::replace(text, '.', ',');
    return header_.separator == ',' ? '"' + text + '"' : text;
  }

  Cells box_cells(const DatasetObject& object, const formats::DatasetImage& image) const {
    Cells cells;
    if (!object.box || box_.empty()) return cells;
    const Box& box = *object.box;
    std::array values = sides_of(box);
    if (box_[2] == kRight) values = {box.x, box.y, box.right(), box.bottom()};
    if (box_[0] == kCentreX) values = {box.centre_x(), box.centre_y(), box.w, box.h};
    for (size_t side = 0; side < 4; ++side)
      cells[box_[side]] = number_cell(values[side], side % 2 == 0 ? image.width : image.height);
    return cells;
  }

  Cells cells_for(const DatasetObject& was, const DatasetObject& now,
                  const formats::DatasetImage& image) {
    Cells cells = box_cells(now, image);
    std::erase_if(cells, [old = box_cells(was, image)](const auto& entry) {
      return std::ranges::contains(old, entry);
    });
    if (now.label != was.label) {
      Cells& known = labels_[now.label];
      if (known.try_emplace(kLabel, formats::text_cell(now.label)).second &&
          header_.has(kLabelNumber))
        known[kLabelNumber] = std::to_string(draft_.numbers.at(now.label));
      cells.insert_range(known);
    }
    if (now.crowd != was.crowd) cells[kCrowd] = now.crowd ? "1" : "0";
    if (now.polygon != was.polygon) cells[kPolygon] = formats::text_cell(now.polygon);
    if (now.mask != was.mask) cells[kMask] = formats::text_cell(now.mask);
    if (now.area != was.area && header_.has(kArea))
      cells[kArea] = pixels_text(now.area.value_or(now.box.value_or(Box()).area()));
    return cells;
  }

  Cells split_cell(const ImageChange& image) const {
    if (!image.split) return {};
    if (header_.has(kSplit) && !image.split->empty())
      return {{kSplit, formats::text_cell(*image.split)}};
    image.pending->problem = kNoPlaceForSplit;
    return {};
  }

  Cells blanks() const {
    Cells cells;
    for (const auto role : {kLabel, kLabelNumber, kArea, kPolygon, kMask, kAttributes}) cells[role];
    for (const auto role : box_) cells[role];
    std::erase_if(cells, [this](const auto& entry) { return !header_.has(entry.first); });
    return cells;
  }

  void rewrite(const RawRow& row, const Cells& cells) {
    // A row may end before its last columns.
    std::vector<std::string> more;
    for (const auto& [role, value] : cells) {
      const auto column = static_cast<size_t>(header_.columns[role]);
      if (column < row.cells.size()) {
        text_.replace(formats::trimmed(row.cells[column]), value);
      } else if (!value.empty()) {
        more.resize(std::max(more.size(), column + 1 - row.cells.size()));
        more[column - row.cells.size()] = value;
      }
    }
    for (const std::string& value : more)
      text_.insert_after(row.cells.back(), header_.separator + value);
  }

  // After the image's last row, so that its rows stay together.
  void add_rows(std::vector<Cells> added, const Cells& split,
                const std::map<size_t, RawRow>& rows) {
    const RawRow& last = rows.rbegin()->second;
    for (Cells& cells : added) {
      cells.insert_range(split);
      for (const auto role : {kImage, kSplit, kWidth, kHeight})
        cells.emplace(role, cell(last, role));
      if (header_.is_open_images()) cells[kScore] = "1";
      if (cells.contains(box_.empty() ? kRoles : box_[0])) cells.emplace(kCrowd, "0");
      std::vector<std::string> values(header_.names.size());
      for (const auto& [role, value] : cells) {
        if (header_.has(role)) values[header_.columns[role]] = value;
      }
      std::string line;
      for (const std::string& value : values) line += value + header_.separator;
      line.pop_back();
      if (last.with_line_end.end() == text_.old().end()) {
        text_.append_line(line);
      } else {
        text_.insert_after(last.with_line_end, line + text_.line_end());
      }
    }
  }

  Draft& draft_;
  Text& text_;
  CsvHeader header_;
  std::vector<CsvHeader::Role> box_;
  bool in_fractions_;
  bool has_decimal_comma_ = false;
  std::map<std::string, Cells> labels_;
  // For each image that changes, by its name in the file, and then by line.
  std::map<std::string, std::map<size_t, RawRow>> rows_;
};

void write_csv(Draft& draft) {
  CsvWriter writer(draft);
  for (const ImageChange& image : draft.images) writer.write(image);
}

}  // namespace

const Format kCsvFormat{.name = "csv",
                        .boxes = true,
                        .tags = true,
                        .crowds = true,
                        .outlines = true,
                        .write = write_csv};

}  // namespace scene::patch
