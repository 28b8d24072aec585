#include <algorithm>
#include <span>

#include "core/base/options.h"
#include "core/formats/read/reader.h"
#include "core/formats/read/settle.h"
#include "extension/binding/watched_job.h"
#include "extension/functions/functions.h"
#include "extension/store/schema.h"

namespace scene::sql {
namespace {

using formats::Dataset;
using formats::DatasetImage;
using formats::DatasetObject;

// In the order of scene_import.
enum Column : uint8_t {
  kImage,
  kSplit,
  kWidth,
  kHeight,
  kPixels,
  kX,
  kY,
  kW,
  kH,
  kLabel,
  kScore,
  kSource,
  kPolygon,
  kMask,
  kArea,
  kCrowd,
  kLabelNumber,
  kAttributes,
  kFlaw,
  kOrigin,
  kOriginDigest,
  kOriginRow,
  kColumnCount,
};

Value side_or_null(double side) { return side > 0 ? whole_or_real(side) : Value(); }

// Without the source that a file was read under.
std::vector<std::filesystem::path> imported_files(sqlite3* db) {
  std::vector<std::filesystem::path> files;
  if (!has_schema(db)) return files;
  for (Statement origins(db, "SELECT path FROM main.scene_origin"); origins.step();) {
    const std::string origin = origins.text(0);
    const size_t end = origin.find(".json#");
    const std::filesystem::path file =
        end == std::string::npos ? origin : origin.substr(0, end) + ".json";
    if (std::ranges::count(files, file) == 0) files.push_back(file);
  }
  return files;
}

struct ReadOptions {
  ReadOptions(const TableCall& call, Options options)
      : split(options.text("split")),
        source(options.text("source").value_or("")),
        threads(options.threads()) {
    std::vector<std::string> formats = formats::format_names();
    formats.emplace_back("auto");
    request = {.path = call.arguments.text(0, "the path of a file or a folder"),
               .format = options.choice("format", "auto", formats),
               .image_root = options.text("image_root"),
               .annotations = options.text("annotations"),
               .imported = imported_files(call.connection.db)};
    options.reject_unknown();
  }

  std::optional<std::string> split;
  std::string source;
  int threads;
  formats::Request request;
};

class ReadScan : public Scan {
 public:
  explicit ReadScan(const TableCall& call)
      : options_(call, Options(call.arguments.options(1))),
        job_(call.connection.db, options_.threads),
        datasets_(formats::read_datasets(options_.request, job_)) {
    size_t images = 0;
    for (const Dataset& dataset : datasets_) images += dataset.images.size();
    job_.begin("reading pictures", images);
  }

  bool produce(std::vector<Values>& rows) override {
    Dataset& dataset = datasets_[dataset_];
    if (next_image_ == 0) add_opening_rows(dataset, rows);
    const auto batch = next_batch(dataset);
    std::vector<std::string> pixels(batch.size());
    job_.for_each(batch.size(), [&](size_t index) {
      pixels[index] = formats::settle_image(batch[index]);
      job_.advance();
    });
    job_.clear_progress();
    for (size_t index = 0; index < batch.size(); ++index)
      add_image_rows(std::move(batch[index]), std::move(pixels[index]), rows);
    if (next_image_ == dataset.images.size()) {
      next_image_ = 0;
      ++dataset_;
    }
    return dataset_ < datasets_.size();
  }

 private:
  std::span<DatasetImage> next_batch(Dataset& dataset) {
    constexpr size_t kBatchImages = 256;
    constexpr size_t kBatchBytes = size_t{64} << 20;
    const size_t first = next_image_;
    for (size_t bytes = 0; next_image_ < dataset.images.size() &&
                           next_image_ < first + kBatchImages && bytes < kBatchBytes;) {
      std::error_code missing;
      const size_t size =
          std::filesystem::file_size(dataset.images[next_image_++].picture, missing);
      bytes += missing ? 0 : size;
    }
    return std::span(dataset.images).subspan(first, next_image_ - first);
  }

  Values& add_row(std::vector<Values>& rows) {
    Values& row = rows.emplace_back(kColumnCount);
    row[kOrigin] = origin_;
    row[kOriginDigest] = digest_;
    row[kOriginRow] = ++row_number_;
    return row;
  }

  void add_opening_rows(Dataset& dataset, std::vector<Values>& rows) {
    for (DatasetImage& image : dataset.images) image.split = options_.split.value_or(image.split);
    // Under another source, the same file is another import.
    origin_ = dataset.origin.string() + (options_.source.empty() ? "" : "#" + options_.source);
    digest_ = formats::digest_of(dataset, options_.source);
    row_number_ = 0;
    if (!dataset.attributes.empty()) add_row(rows)[kAttributes] = dataset.attributes;
    for (const auto& [name, number, attributes] : dataset.labels) {
      Values& row = add_row(rows);
      row[kLabel] = name;
      row[kLabelNumber] = or_null(number);
      row[kAttributes] = text_or_null(attributes);
    }
    for (const std::string& flaw : dataset.flaws) add_row(rows)[kFlaw] = flaw;
  }

  void add_image_rows(DatasetImage image, std::string pixels, std::vector<Values>& rows) {
    const auto add_row_of_image = [&](const auto& described) -> Values& {
      Values& row = add_row(rows);
      row[kImage] = image.name;
      row[kSplit] = text_or_null(image.split);
      row[kWidth] = side_or_null(image.width);
      row[kHeight] = side_or_null(image.height);
      row[kAttributes] = text_or_null(described.attributes);
      row[kFlaw] = text_or_null(described.flaw);
      return row;
    };
    add_row_of_image(image)[kPixels] = pixels.empty() ? Value() : Blob{std::move(pixels)};
    for (DatasetObject& object : image.objects) {
      Values& row = add_row_of_image(object);
      if (object.box) {
        row[kX] = object.box->x;
        row[kY] = object.box->y;
        row[kW] = object.box->w;
        row[kH] = object.box->h;
      }
      row[kLabel] = text_or_null(object.label);
      row[kScore] = or_null(object.score);
      const bool has_two_sources = !options_.source.empty() && !object.source.empty();
      row[kSource] = text_or_null(options_.source + (has_two_sources ? "/" : "") + object.source);
      if (!object.polygon.empty()) row[kPolygon] = std::move(object.polygon);
      row[kMask] = text_or_null(object.mask);
      row[kArea] = or_null(object.area);
      row[kCrowd] = static_cast<int64_t>(object.crowd);
    }
  }

  ReadOptions options_;
  WatchedJob job_;
  std::vector<Dataset> datasets_;
  size_t dataset_ = 0;
  size_t next_image_ = 0;
  std::string origin_;
  std::string digest_;
  int64_t row_number_ = 0;
};

}  // namespace

TableFunction scene_read() {
  return {.name = "scene_read",
          .columns = {"image TEXT",
                      "split TEXT",
                      "width INTEGER",
                      "height INTEGER",
                      "pixels BLOB",
                      "x REAL",
                      "y REAL",
                      "w REAL",
                      "h REAL",
                      "label TEXT",
                      "score REAL",
                      "source TEXT",
                      "polygon TEXT",
                      "mask TEXT",
                      "area REAL",
                      "crowd INTEGER",
                      "label_number INTEGER",
                      "attributes TEXT",
                      "flaw TEXT",
                      "origin TEXT",
                      "origin_digest TEXT",
                      "origin_row INTEGER"},
          .arguments = {"path", "options"},
          .keys = {},
          .direct_only = true,
          .open = open_scan<ReadScan>};
}

}  // namespace scene::sql
