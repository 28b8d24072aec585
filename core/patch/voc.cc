// An XML file for each image. Corners count pixels from 1, and both are inside the box.
#include "core/formats/read/image_files.h"
#include "core/formats/read/xml_file.h"
#include "core/patch/class_list.h"
#include "core/patch/moves.h"

namespace scene::patch {
namespace {

using formats::XmlNode;

constexpr std::array kCornerNames{"xmin", "ymin", "xmax", "ymax"};

// A document that knows where each of its elements stands in the text.
class XmlText {
 public:
  explicit XmlText(Text& text) : text_(text), all_(text.old()) {
    // With every node kept as it is spelt, each ends where the next begins.
    document_.load_buffer(
        all_.data(), all_.size(),
        pugi::parse_ws_pcdata | pugi::parse_cdata | pugi::parse_comments | pugi::parse_pi,
        pugi::encoding_utf8);
  }

  XmlNode root() const { return document_.document_element(); }

  std::string_view whole(XmlNode element) const {
    const XmlNode next = element.next_sibling();
    const size_t bound = !next.empty()       ? start(next)
                         : element == root() ? all_.size()
                                             : end_of_content(element.parent());
    return all_.substr(start(element), all_.rfind('>', bound - 1) + 1 - start(element));
  }

  // The space before it, from the last line end on.
  std::string_view indent(XmlNode element) const {
    const std::string_view before = all_.substr(0, start(element));
    const std::string_view space = before.substr(before.find_last_not_of(" \t\r\n") + 1);
    const size_t last = std::min(space.size(), space.find_last_of("\r\n"));
    return space.substr(space.substr(0, last + 1).ends_with("\r\n") ? last - 1 : last);
  }

  void set_text(XmlNode element, const std::string& value) {
    if (element.first_child().empty()) {
      text_.replace(whole(element), tagged(element.name(), value));
      return;
    }
    const size_t first = start(element.first_child());
    text_.replace(formats::trimmed(all_.substr(first, end_of_content(element) - first)),
                  escaped(value));
  }

  static std::string tagged(std::string_view name, const std::string& value) {
    return concat('<', name, '>', escaped(value), "</", name, '>');
  }

 private:
  static std::string escaped(const std::string& value) {
    pugi::xml_document scrap;
    XmlNode text = scrap.append_child(pugi::node_pcdata);
    text.set_value(value.c_str());
    std::ostringstream spelt;
    text.print(spelt, "", pugi::format_raw);
    return spelt.str();
  }

  size_t start(XmlNode node) const {
    const auto name = static_cast<size_t>(node.offset_debug());
    return node.type() == pugi::node_pcdata ? name : all_.rfind('<', name - 1);
  }

  size_t end_of_content(XmlNode element) const {
    return start(element) + whole(element).rfind("</");
  }

  Text& text_;
  std::string_view all_;
  pugi::xml_document document_;
};

// Many loaders read only whole numbers, so a corner has decimals only where it had some.
std::array<std::string, 4> corner_texts(const DatasetObject& object, bool with_decimals) {
  const Box box = object.box.value_or(Box());
  const auto kept = [&](double value) { return with_decimals ? value : std::round(value); };
  const double left = kept(box.x) + 1;
  const double top = kept(box.y) + 1;
  return {pixels_text(left), pixels_text(top), pixels_text(std::max(left, kept(box.right()))),
          pixels_text(std::max(top, kept(box.bottom())))};
}

void rewrite_object(XmlNode element, const DatasetObject& was, const DatasetObject& now,
                    Pending& pending, XmlText& xml) {
  std::vector<std::pair<XmlNode, std::string>> texts;
  if (now.label != was.label) texts.emplace_back(formats::child(element, "name"), now.label);
  const XmlNode box = formats::child(element, "bndbox");
  const bool with_decimals = std::ranges::any_of(
      kCornerNames, [&](const char* name) { return formats::text_in(box, name).contains('.'); });
  const std::array corners = corner_texts(now, with_decimals);
  for (size_t corner = 0; corner < 4 && has_other_box(was, now); ++corner) {
    if (corners[corner] != pixels_text(formats::number_in(box, kCornerNames[corner])))
      texts.emplace_back(formats::child(box, kCornerNames[corner]), corners[corner]);
  }
  if (std::ranges::any_of(texts, [](const auto& text) { return text.first.empty(); })) {
    pending.problem = "its name or its corners are not elements of their own";
    return;
  }
  for (const auto& [node, value] : texts) xml.set_text(node, value);
}

// As labelImg writes one. `lead` is what comes before a child of the root.
std::string new_object(const DatasetObject& object, const std::string& lead) {
  const std::string step = lead.substr(lead.find_last_of("\r\n") + 1);
  const std::string inner = lead + step;
  std::string text = concat(lead, "<object>", inner, XmlText::tagged("name", object.label), inner,
                            "<pose>Unspecified</pose>", inner, "<truncated>0</truncated>", inner,
                            "<difficult>0</difficult>", inner, "<bndbox>");
  const std::array corners = corner_texts(object, false);
  for (size_t corner = 0; corner < 4; ++corner)
    text += concat(inner, step, XmlText::tagged(kCornerNames[corner], corners[corner]));
  return concat(text, inner, "</bndbox>", lead, "</object>");
}

void write_voc_objects(const ImageChange& image, Text& text) {
  XmlText xml(text);
  const std::vector<XmlNode> elements = formats::children(xml.root(), "object");
  XmlNode last = xml.root().last_child();
  while (!last.empty() && last.type() != pugi::node_element) last = last.previous_sibling();
  for (const auto& [was, now, pending] : image.objects) {
    if (was && now) {
      rewrite_object(elements.at(was->place - 1), *was, *now, *pending, xml);
    } else if (was) {
      // With the space before it, so that what is added after it has a place.
      const XmlNode element = elements.at(was->place - 1);
      text.replace(spanning(xml.indent(element), xml.whole(element)), "");
    } else if (last.empty()) {
      pending->problem = "its file has no elements";
    } else if (now) {
      text.insert_after(xml.whole(last), new_object(*now, std::string(xml.indent(last))));
    }
  }
}

// The lists below ImageSets, whose lines start with the name of an annotation file.
class ImageSets {
 public:
  explicit ImageSets(Files& files) : files_(files) {}

  void remove(const fs::path& file) {
    for (const auto& [list, line] : lines_about(file)) files_.edit(list).erase_line(line);
  }

  // False if the splits are not in lists.
  bool move(const fs::path& file, const std::string& split) {
    const fs::path main = folder_of(file) / "Main";
    if (!fs::is_directory(main) || formats::split_in_folders(split) != split) return false;
    std::set<fs::path> wanted;
    for (const fs::path& list : fs::directory_iterator(main)) {
      const bool is_union = list.stem() == "trainval" && (split == "train" || split == "val");
      if (is_union || (!split.empty() && formats::split_in_folders(list.stem()) == split))
        wanted.insert(list);
    }
    if (!split.empty() &&
        std::ranges::count(wanted, "trainval", &fs::path::stem) == std::ssize(wanted))
      wanted.insert(main / (split + ".txt"));
    for (const auto& [list, line] : lines_about(file)) {
      if (list.parent_path() == main && wanted.erase(list) == 0) files_.edit(list).erase_line(line);
    }
    for (const fs::path& list : wanted) files_.edit(list).append_line(id_of(file));
    return true;
  }

 private:
  using Lines = std::map<std::string, std::vector<std::pair<fs::path, std::string_view>>>;

  static fs::path folder_of(const fs::path& file) {
    const fs::path annotations = formats::annotations_folder(file);
    return (annotations.empty() ? file : annotations).parent_path() / "ImageSets";
  }

  static std::string id_of(const fs::path& file) {
    const fs::path annotations = formats::annotations_folder(file);
    return file.lexically_relative(annotations.empty() ? file.parent_path() : annotations)
        .replace_extension();
  }

  const Lines::mapped_type& lines_about(const fs::path& file) {
    const auto [entry, is_new] = by_folder_.try_emplace(folder_of(file));
    if (is_new && fs::is_directory(entry->first)) {
      for (const fs::path& list : fs::recursive_directory_iterator(entry->first)) {
        if (formats::has_extension(list, ".txt") && files_.holds(list)) index(list, entry->second);
      }
    }
    return entry->second[id_of(file)];
  }

  void index(const fs::path& list, Lines& lines) {
    for (const std::string_view line : formats::lines_of(files_.edit(list).old())) {
      lines[formats::portable_path(line)].emplace_back(list, line);
      // A list of one class has a mark after each name.
      const size_t space = line.find_last_of(" \t");
      if (space != std::string_view::npos && formats::parse_number(line.substr(space + 1)) <= 1 &&
          list.stem().string().contains('_'))
        lines[std::string(formats::trimmed(line.substr(0, space)))].emplace_back(list, line);
    }
  }

  Files& files_;
  std::map<fs::path, Lines> by_folder_;
};

void write_voc(Draft& draft) {
  if (!draft.dataset.class_list.empty()) patch_class_list(draft);
  ImageSets lists(draft.files);
  const SplitFolders folders(draft.dataset);
  for (const ImageChange& image : draft.images) {
    const fs::path& file = image.objects.empty() ? image.file : image.image->file;
    if (!draft.files.holds(file)) {
      image.pass_over(kLiesOutside);
      continue;
    }
    if (image.deleted) {
      lists.remove(file);
      draft.files.remove(file);
      remove_own_picture(image, draft);
    }
    if (!image.objects.empty()) write_voc_objects(image, draft.files.edit(file));
    if (image.split && !lists.move(file, *image.split)) move_to_split(image, file, folders, draft);
  }
}

}  // namespace

const Format kVocFormat{.name = "voc", .boxes = true, .precision = kSameEdge, .write = write_voc};

}  // namespace scene::patch
