#include "core/patch/patch.h"

#include "core/base/hash.h"
#include "core/formats/files.h"
#include "core/formats/read/reader.h"
#include "extension/binding/watched_job.h"
#include "extension/functions/functions.h"
#include "extension/store/export_source.h"
#include "extension/store/pending_edits.h"
#include "extension/store/schema.h"
#include "extension/store/stored_memory.h"

namespace scene::sql {
namespace {

namespace fs = std::filesystem;

struct FolderPatch {
  fs::path folder;
  patch::Patch patch;
};

fs::path folder_of_all(const std::vector<patch::DatasetEdits>& datasets) {
  fs::path folder = patch::folder_of_dataset(datasets.front().path);
  for (const patch::DatasetEdits& dataset : datasets) {
    while (!formats::is_below(dataset.path, folder)) folder = folder.parent_path();
  }
  return folder;
}

FolderPatch patch_for(const TableCall& call) {
  sqlite3* const db = call.connection.db;
  Options options(call.arguments.options(0));
  const std::optional<std::string> path = options.text("path");
  const std::string source = options.text("source").value_or("");
  patch::Rereading rereading{.format = {}, .image_root = options.text("image_root")};
  if (options.has("format"))
    rereading.format = options.choice("format", "", formats::format_names());
  WatchedJob job(db, options.threads());
  options.reject_unknown();
  const Statement snapshot = open_snapshot(db);
  if (snapshot.integer(0) < 2)
    fail("it needs schema 2, and this database has schema 1; run SELECT scene_init() first");
  const fs::path chosen = path ? formats::existing_path(*path, "") : fs::path();
  const std::vector<patch::DatasetEdits> datasets = edited_datasets(db, source, chosen, job);
  if (datasets.empty() && path) fail("no data set at '", *path, "' has been imported");
  FolderPatch result;
  if (!datasets.empty()) {
    result.folder = path ? patch::folder_of_dataset(chosen) : folder_of_all(datasets);
    result.patch =
        patch::make_patch(datasets, result.folder, rereading,
                          writers::class_numbers(stored_labels(db)), *memory_of(db), job);
  }
  result.patch.pending.append_range(added_images(db));
  return result;
}

std::unique_ptr<Scan> open_patch(const TableCall& call) {
  auto made = std::make_shared<FolderPatch>(patch_for(call));
  if (!made->patch.refusal.empty()) fail(made->patch.refusal);
  return scan_in_parts(made->patch.files.size(), [made](size_t index, std::vector<Values>& rows) {
    auto& [path, content, was, moved_from] = made->patch.files[index];
    if (!moved_from.empty()) content = formats::read_bytes(moved_from);
    if (content && content->size() > limits::kValueBytes)
      fail(formats::in_quotes(path), " would be past the limit of ", limits::kValueBytes, " bytes");
    const auto below = [&](const fs::path& file) {
      return file.empty() ? Value() : Value(formats::name_below(file, made->folder));
    };
    Values& row = rows.emplace_back(Values{below(path), Null(), was ? Value(hex_of(*was)) : Value(),
                                           made->folder.string(), below(moved_from)});
    if (content) row[1] = Blob{std::move(*content)};
  });
}

std::unique_ptr<Scan> open_pending(const TableCall& call) {
  std::vector<Values> rows;
  for (const auto& [image_id, image, region_id, change, problem] : patch_for(call).patch.pending) {
    rows.push_back({or_null(image_id), text_or_null(image), or_null(region_id), change,
                    text_or_null(problem)});
  }
  return scan_of(std::move(rows));
}

}  // namespace

TableFunction scene_patch() {
  return {.name = "scene_patch",
          .columns = {"path TEXT", "content BLOB", "was TEXT", "folder TEXT", "moved_from TEXT"},
          .arguments = {"options"},
          .keys = {},
          .direct_only = true,
          .open = open_patch};
}

TableFunction scene_pending() {
  return {.name = "scene_pending",
          .columns = {"image_id INTEGER", "image TEXT", "region_id INTEGER", "change TEXT",
                      "problem TEXT"},
          .arguments = {"options"},
          .keys = {},
          .direct_only = true,
          .open = open_pending};
}

}  // namespace scene::sql
