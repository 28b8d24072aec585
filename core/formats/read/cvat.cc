// CVAT's XML for images.
#include "core/formats/read/picture_search.h"
#include "core/formats/read/xml_file.h"
#include "core/formats/shapes.h"

namespace scene::formats {
namespace {

// From "x,y;x,y".
Polygon points_in(XmlNode shape) {
  const std::string text = text_in(shape, "points");
  Polygon points;
  for (const std::string_view point : words_of(text, ";")) {
    const auto values = words_of(point, ",");
    if (values.size() != 2) fail("its points have '", point, "' where x,y should be");
    points.emplace_back(parse_coordinate(values[0], "x"), parse_coordinate(values[1], "y"));
  }
  return points;
}

// Runs go along the rows of the mask's own box, and start with background.
cv::Mat mask_in(XmlNode shape) {
  cv::Mat pixels =
      cv::Mat::zeros(mask_size(number_in(shape, "width"), number_in(shape, "height")), CV_8U);
  const std::string text = text_in(shape, "rle");
  size_t position = 0;
  bool inside = false;
  for (const std::string_view word : words_of(text, ", \t\r\n")) {
    const double run = parse_coordinate(word, "rle");
    if (run < 0 || run > static_cast<double>(pixels.total() - position))
      fail("its rle does not fit its width and height");
    if (inside) std::fill_n(pixels.data + position, static_cast<size_t>(run), 1);
    position += static_cast<size_t>(run);
    inside = !inside;
  }
  if (position != pixels.total()) fail("its rle does not fit its width and height");
  return pixels;
}

// The points of a skeleton that are in view, or the corners of a cuboid.
Polygon loose_points_in(XmlNode shape) {
  Polygon points = points_in(shape);
  for (const XmlNode joint : children(shape, "points")) {
    if (text_in(joint, "outside") == "1") continue;
    for (const cv::Point2d& point : points_in(joint)) points.push_back(point);
  }
  if (!is_named(shape, "cuboid")) return points;
  for (const char* corner : {"tl1", "bl1", "tr1", "br1", "tl2", "bl2", "tr2", "br2"})
    points.emplace_back(number_in(shape, concat('x', corner)),
                        number_in(shape, concat('y', corner)));
  return points;
}

void read_geometry(XmlNode shape, const DatasetImage& image, DatasetObject& object) {
  const double rotation = optional_number_in(shape, "rotation");
  if (is_named(shape, "box")) {
    const Box box = box_between(number_in(shape, "xtl"), number_in(shape, "ytl"),
                                number_in(shape, "xbr"), number_in(shape, "ybr"));
    set_turned_box(object, box, {box.centre_x(), box.centre_y()}, rotation);
  } else if (is_named(shape, "ellipse")) {
    const cv::Point2d centre(number_in(shape, "cx"), number_in(shape, "cy"));
    const Polygon outline = ellipse_outline(centre, number_in(shape, "rx"), number_in(shape, "ry"));
    set_polygons(object, {turned(outline, centre, rotation)});
  } else if (is_named(shape, "polygon")) {
    set_polygons(object, {points_in(shape)});
  } else if (is_named(shape, "mask")) {
    cv::Mat pixels = blank_mask(image);
    paint(pixels, mask_in(shape), {number_in(shape, "left"), number_in(shape, "top")});
    set_mask(object, pixels);
  } else if (!is_named(shape, "tag")) {
    set_points(object, loose_points_in(shape));
  }
}

DatasetObject read_object(XmlNode shape, const DatasetImage& image) {
  DatasetObject object;
  object.label = text_in(shape, "label");
  if (object.label.empty()) add_flaw(object.flaw, "it has no label");
  read_geometry(shape, image, object);
  Json attributes =
      unused_parts(shape, {"label", "attribute", "xtl", "ytl", "xbr", "ybr", "cx", "cy", "rx", "ry",
                           "rle", "left", "top", "width", "height"});
  if (is_named(shape, "polygon")) attributes.erase("points");
  // Where CVAT's own COCO files have them.
  Json own;
  for (const XmlNode attribute : children(shape, "attribute"))
    own[text_in(attribute, "name")] = attribute_value(trimmed(attribute.child_value()));
  if (!own.empty()) attributes["attributes"] = std::move(own);
  object.attributes = attributes_text(attributes);
  return object;
}

DatasetImage read_image(XmlNode element, bool is_of_project) {
  DatasetImage image;
  image.name = portable_path(text_in(element, "name")).string();
  if (image.name.empty()) fail("it has no name");
  image.width = optional_number_in(element, "width");
  image.height = optional_number_in(element, "height");
  const std::string subset = text_in(element, "subset");
  image.split = split_in_folders(subset);
  if (image.split.empty() && subset != "default") image.split = subset;
  // A project's export has a folder of pictures for each subset, and their names may repeat.
  if (is_of_project && !subset.empty())
    image.name = portable_path(subset + "/" + image.name).string();
  if (const std::string id = text_in(element, "id"); !id.empty())
    image.attributes = attributes_text({{"id", attribute_value(id)}});
  for (const XmlNode shape : element) {
    if (shape.type() != pugi::node_element) continue;
    image.objects.push_back(
        within([&] { return read_object(shape, image); }, "shape ", image.objects.size() + 1));
  }
  return image;
}

Dataset read_cvat_file(const fs::path& file, Job& job) {
  const pugi::xml_document document = read_xml(file);
  const XmlNode root = document.document_element();
  if (!is_named(root, "annotations"))
    fail(in_quotes(file), " is not CVAT's: it has no <annotations>");
  if (!child(root, "track").empty())
    fail(in_quotes(file), " has the tracks of a video; export it as \"CVAT for images\"");
  Dataset dataset;
  for (const char* scope : {"project", "task", "job"}) {
    for (const XmlNode label :
         children(child(child(child(root, "meta"), scope), "labels"), "label")) {
      if (const std::string name = text_in(label, "name"); !name.empty())
        dataset.labels.push_back({name, std::ssize(dataset.labels)});
    }
  }
  const bool is_of_project = !child(child(root, "meta"), "project").empty();
  for (const XmlNode element : children(root, "image")) {
    dataset.images.push_back(within([&] { return read_image(element, is_of_project); },
                                    in_quotes(file), ", image ", dataset.images.size() + 1));
    job.checkpoint();
  }
  return dataset;
}

bool is_cvat(const fs::path& file) {
  const std::string opening = xml_opening(file);
  return opening.contains("<annotations") &&
         (opening.contains("<meta") || opening.contains("<image "));
}

}  // namespace

const Reader kCvatReader{.name = "cvat",
                         .find = [](const Input& input) { return input.files_where(is_cvat); },
                         .read =
                             [](const Input& input, const std::vector<fs::path>& found) {
                               return read_and_locate(input, found, read_cvat_file);
                             }};

}  // namespace scene::formats
