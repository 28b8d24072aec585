#include <algorithm>

#include "core/base/hash.h"
#include "core/base/options.h"
#include "core/formats/read/reader.h"
#include "core/formats/read/settle.h"
#include "core/merge/reading.h"
#include "extension/binding/watched_job.h"
#include "extension/functions/functions.h"
#include "extension/store/known_corpus.h"
#include "extension/store/running_import.h"
#include "extension/store/schema.h"
#include "extension/store/stored_memory.h"
#include "extension/store/stored_pictures.h"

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
  for (const auto& [origin, digest] : imported_origins(db)) {
    const size_t end = origin.find(".json#");
    const std::filesystem::path file =
        end == std::string::npos ? origin : origin.substr(0, end) + ".json";
    if (!std::ranges::contains(files, file)) files.push_back(file);
  }
  return files;
}

struct ReadOptions {
  ReadOptions(const TableCall& call, Options options)
      : split(options.text("split")),
        reading{.source = options.text("source").value_or(""),
                .links_pictures = options.choice("pictures", "store", {"store", "link"}) == "link",
                .omits_known_pictures = is_running_a_plain_import(call.connection.db),
                .database_folder = folder_of_database(call.connection.db)},
        threads(options.threads()) {
    std::vector<std::string> formats = formats::format_names();
    formats.insert(formats.end(), {formats::kPredictionsReader.name, "auto"});
    request = {.path = call.arguments.text(0, "the path of a file or a folder"),
               .format = options.choice("format", "auto", formats),
               .image_root = options.text("image_root"),
               .annotations = options.text("annotations"),
               .imported = imported_files(call.connection.db),
               .attaches = options.flag("attach", false),
               .corpus = std::bind_front(known_corpus, call.connection.db)};
    options.reject_unknown();
    if (request.attaches && reading.source.empty())
      fail(R"(to attach another version, give it a {"source":...})");
  }

  std::optional<std::string> split;
  merge::ReadingOptions reading;
  int threads;
  formats::Request request;
};

std::vector<Dataset> read_datasets(const ReadOptions& options, Job& job) {
  std::vector<Dataset> datasets = formats::read_datasets(options.request, job);
  for (Dataset& dataset : datasets) {
    for (DatasetImage& image : dataset.images) image.split = options.split.value_or(image.split);
  }
  return datasets;
}

// The trigger of schema 1 takes no tickets, but one digest for each origin. Empty in a later
// schema.
std::map<std::string, std::string> schema_1_digests(sqlite3* db,
                                                    const std::vector<Dataset>& datasets,
                                                    const merge::ReadingOptions& options) {
  std::map<std::string, std::string> digests;
  if (!has_schema(db) || schema_version(db) > 1) return digests;
  constexpr const char* kAdvice =
      " needs schema 2, and this database has schema 1; run SELECT scene_init() first";
  if (options.links_pictures) fail("linking pictures", kAdvice);
  const std::map<std::string, std::string> imported = imported_origins(db);
  for (const Dataset& dataset : datasets) {
    const std::string path = merge::path_of_origin(dataset, options.source);
    digests[path] = hex_of(formats::digest_of(dataset, options.source));
    // That trigger would advise deleting the origin, with all the work on it.
    if (imported.contains(path) && imported.at(path) != digests[path] && is_running_an_import(db))
      fail("'", path, "' has changed since it was imported. Merging it", kAdvice);
  }
  return digests;
}

void describe_object(const DatasetObject& object, Values& values) {
  if (object.box) {
    values[kX] = object.box->x;
    values[kY] = object.box->y;
    values[kW] = object.box->w;
    values[kH] = object.box->h;
  }
  values[kLabel] = text_or_null(object.label);
  values[kScore] = or_null(object.score);
  values[kSource] = text_or_null(object.source);
  values[kPolygon] = text_or_null(object.polygon);
  values[kMask] = text_or_null(object.mask);
  values[kArea] = or_null(object.area);
  values[kCrowd] = static_cast<int64_t>(object.crowd);
}

class ReadScan : public Scan {
 public:
  explicit ReadScan(const TableCall& call)
      : ReadScan(call.connection.db, ReadOptions(call, Options(call.arguments.options(1)))) {}

  bool produce(std::vector<Values>& rows) override {
    const bool has_more =
        reading_->next([&](merge::Row row) { rows.push_back(values_of(std::move(row))); });
    job_.clear_progress();
    return has_more;
  }

 private:
  ReadScan(sqlite3* db, const ReadOptions& options)
      : job_(db, options.threads), memory_(memory_of(db)) {
    std::vector<Dataset> datasets = read_datasets(options, job_);
    digests_ = schema_1_digests(db, datasets, options.reading);
    reading_ =
        std::make_unique<merge::Reading>(std::move(datasets), options.reading, *memory_, job_);
  }

  Values values_of(merge::Row row) const {
    Values values(kColumnCount);
    if (row.image != nullptr) {
      values[kImage] = row.image->name;
      values[kSplit] = text_or_null(row.image->split);
      values[kWidth] = side_or_null(row.image->width);
      values[kHeight] = side_or_null(row.image->height);
    }
    if (row.object != nullptr) describe_object(*row.object, values);
    if (row.label != nullptr) {
      values[kLabel] = row.label->name;
      values[kLabelNumber] = or_null(row.label->number);
    }
    if (!row.pixels.empty()) values[kPixels] = Blob{std::move(row.pixels)};
    values[kAttributes] = text_or_null(row.attributes);
    values[kFlaw] = text_or_null(row.flaw);
    values[kOrigin] = row.origin;
    values[kOriginDigest] = digests_.empty() ? row.ticket.text() : digests_.at(row.origin);
    values[kOriginRow] = row.number;
    return values;
  }

  WatchedJob job_;
  std::unique_ptr<merge::Memory> memory_;
  std::map<std::string, std::string> digests_;
  std::unique_ptr<merge::Reading> reading_;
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
