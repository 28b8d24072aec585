// A libFuzzer target that feeds the loaded extension. tests/stress.py sets its environment:
//   SCENE_LIBRARY     the extension, built with sanitizers
//   SCENE_FUZZ_FILES  names of files in the working folder, with spaces between. An input's first
//                     byte chooses one, and the rest is its content. Without it, an input is a
//                     model.
// A database named corpus.sqlite in the working folder has the images that a model is applied to.
#include <sqlite3.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "core/archive/model_blob.h"
#include "core/formats/files.h"

namespace {

sqlite3* db = nullptr;

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing changes it.
  return value == nullptr ? "" : value;
}

[[noreturn]] void report(std::string_view finding) {
  std::cerr << "finding: " << finding << '\n';
  std::abort();
}

// A refusal is right, but not in a library's own words, which name no file and no cause.
bool succeeds(const std::string& sql) {
  if (sqlite3_exec(db, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK) return true;
  const std::string_view message = sqlite3_errmsg(db);
  const std::string_view cause = message.substr(message.find(": ") + 2);
  for (const char* start : {"[json.exception", "OpenCV(", "filesystem error", "basic_string",
                            "vector::", "map::", "cannot create std::", "std::", "out of memory"}) {
    if (cause.starts_with(start)) report(message);
  }
  return false;
}

void require(const std::string& sql) {
  if (!succeeds(sql)) report(sqlite3_errmsg(db));
}

void read_file(const std::filesystem::path& file, std::string_view content) {
  std::ofstream(file, std::ios::binary) << content;
  if (file.extension() == ".counts") {
    succeeds("SELECT * FROM scene_read_counts('" + file.string() + "')");
    return;
  }
  // Such a file is part of the data set in its folder.
  const std::string path = file.has_parent_path() ? file.parent_path() : file;
  if (!succeeds("INSERT INTO scene_import SELECT * FROM scene_read('" + path + "')")) return;
  for (const std::string format : {"coco", "csv", "cvat", "folder", "label_studio", "voc", "yolo"})
    succeeds("SELECT * FROM scene_export('" + format + "')");
  succeeds("UPDATE scene_label SET name = name || 's' WHERE id % 2 = 0");
  succeeds("UPDATE scene_region SET x = x + 1 WHERE id % 2 = 0");
  succeeds("DELETE FROM scene_region WHERE id % 3 = 0");
  succeeds(
      "INSERT INTO scene_import(image, label, x, y, w, h) SELECT name, 'new', 1, 1, 2, 2 FROM "
      "scene_image");
  succeeds("SELECT * FROM scene_patch()");
}

// With a right digest, damage reaches the checks of the model's parts.
void apply_model(std::string_view content) {
  constexpr size_t kEnvelope = 36;
  if (content.size() < kEnvelope) return;
  const std::string blob = scene::seal_model(std::string(content));
  sqlite3_stmt* store = nullptr;
  sqlite3_prepare_v2(db, "INSERT INTO scene_model(name, data) VALUES ('fuzzed', ?)", -1, &store,
                     nullptr);
  sqlite3_bind_blob64(store, 1, blob.data(), blob.size(), SQLITE_STATIC);
  if (sqlite3_step(store) != SQLITE_DONE) report(sqlite3_errmsg(db));
  sqlite3_finalize(store);
  if (!succeeds("SELECT scene_info('fuzzed')")) return;
  for (const std::string function :
       {"topics", "topic_links", "posterior", "presence", "mixture", "neighbors", "words"})
    succeeds("SELECT * FROM scene_" + function + "('fuzzed') LIMIT 1");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  sqlite3_open(setting("SCENE_FUZZ_FILES").empty() ? "corpus.sqlite" : ":memory:", &db);
  sqlite3_enable_load_extension(db, 1);
  if (sqlite3_load_extension(db, std::string(setting("SCENE_LIBRARY")).c_str(), nullptr, nullptr) !=
      SQLITE_OK)
    report("SCENE_LIBRARY cannot be loaded");
  require("PRAGMA journal_mode = MEMORY; SELECT scene_init()");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto files = scene::formats::words_of(setting("SCENE_FUZZ_FILES"), " ");
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  require("BEGIN");
  if (files.empty()) {
    apply_model(input);
  } else if (size > 0) {
    read_file(files[data[0] % files.size()], input.substr(1));
  }
  require("ROLLBACK");
  return 0;
}
// NOLINTEND(readability-identifier-naming)
