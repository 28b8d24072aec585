#include "core/base/json.h"
#include "core/base/limits.h"
#include "extension/binding/watched_job.h"
#include "extension/functions/functions.h"
#include "extension/store/export_source.h"

namespace scene::sql {
namespace {

struct ExportOptions {
  ExportOptions(const writers::Writer& writer, Options options)
      : selection(Selection::from(options)) {
    const bool is_results = &writer == &writers::kCocoResultsWriter;
    choices.with_image_ids = is_results || &writer == &writers::kCocoWriter;
    choices.outlines = options.flag("outlines", true);
    if (is_results) {
      read_model_options(options);
    } else {
      choices.pictures = options.flag("pictures", true);
    }
    // CVAT has no place for predictions, so it gets only what nobody has boxed.
    const bool is_cvat = &writer == &writers::kCvatWriter;
    if ((is_cvat || &writer == &writers::kLabelStudioWriter) && options.flag("suggestions", false))
      choices.suggestions = is_cvat ? Suggestions::kNewBoxes : Suggestions::kAll;
    options.reject_unknown();
  }

  void read_model_options(Options& options) {
    choices.model = options.text("model");
    if (!choices.model) return;
    Json forwarded{{"top_k", options.count("top_k", 5, 0, limits::kLabels)}};
    if (const int threads = options.threads(); threads > 0) forwarded["threads"] = threads;
    for (const char* key : {"split", "source", "images"}) {
      if (const auto value = options.text(key)) forwarded[key] = *value;
    }
    choices.posterior_options = forwarded.dump();
  }

  Selection selection;
  ExportChoices choices;
};

// The annotation files come first, and then the pictures, one at a time.
class ExportScan : public Scan {
 public:
  explicit ExportScan(const TableCall& call)
      : writer_(writers::writer_named(call.arguments.text(0, "the name of a format"))),
        options_(writer_, Options(call.arguments.options(1))),
        corpus_(call.connection.db, options_.selection) {
    if (corpus_.image_ids().empty())
      fail("nothing to export: the corpus is empty, or the options choose no image");
    WatchedJob job(call.connection.db, 1);
    writers::Losses losses;
    export_ = writer_.write(
        dataset_to_export(call.connection.db, corpus_, options_.choices, losses, job), job);
    losses.merge(export_.losses);
    if (!losses.empty()) export_.files.push_back(writers::list_of_losses(losses));
    if (!options_.choices.pictures) export_.picture_paths.clear();
    for (const writers::File& file : export_.files) {
      if (file.content.size() > limits::kValueBytes) {
        fail(file.path, " would have ", file.content.size(), " bytes, and the limit is ",
             limits::kValueBytes, R"(; export it in parts, with {"images":...})");
      }
    }
  }

  bool produce(std::vector<Values>& rows) override {
    if (next_file_ < export_.files.size()) {
      auto& [path, content] = export_.files[next_file_++];
      add_row(std::move(path), std::move(content), rows);
      return true;
    }
    if (next_picture_ == export_.picture_paths.size()) return false;
    std::string pixels = corpus_.pixels_of(corpus_.image_ids()[next_picture_]);
    if (!pixels.empty()) add_row(export_.picture_paths[next_picture_], std::move(pixels), rows);
    ++next_picture_;
    return true;
  }

 private:
  static void add_row(std::string path, std::string content, std::vector<Values>& rows) {
    Values& row = rows.emplace_back();
    row.emplace_back(std::move(path));
    row.emplace_back(Blob{std::move(content)});
  }

  const writers::Writer& writer_;
  ExportOptions options_;
  StoredCorpus corpus_;
  writers::Export export_;
  size_t next_file_ = 0;
  size_t next_picture_ = 0;
};

}  // namespace

TableFunction scene_export() {
  return {.name = "scene_export",
          .columns = {"path TEXT", "content BLOB"},
          .arguments = {"format", "options"},
          .keys = {},
          .open = open_scan<ExportScan>};
}

}  // namespace scene::sql
