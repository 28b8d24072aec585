// A small app for reviewing labels, with sqlite-scene linked in.

#include <sqlite_scene.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr const char* kUsage = R"(usage: review DATABASE import DATASET
       review DATABASE list
       review DATABASE accept REGION
       review DATABASE export FORMAT NEW_FOLDER
)";

using Row = std::vector<std::string>;

// A data set's names must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, '?');
  return text;
}

class Database {
 public:
  Database(const std::string& path, int flags) {
    sqlite3* handle = nullptr;
    const int code = sqlite3_open_v2(path.c_str(), &handle, flags, nullptr);
    db_.reset(handle);
    check(code == SQLITE_OK);
    check(sqlite3_busy_timeout(handle, 60'000) == SQLITE_OK);
    check(sqlite3_scene_progress(handle, show_stage, &stage_) == SQLITE_OK);
  }

  template <class Visit>
  void for_each_row(const char* sql, const Row& parameters, const Visit& visit) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(db_.get(), sql, -1, &statement, nullptr) == SQLITE_OK);
    const std::unique_ptr<sqlite3_stmt, Release> owner(statement);
    for (int number = 0; const std::string& parameter : parameters)
      check(sqlite3_bind_text(statement, ++number, parameter.c_str(), -1, nullptr) == SQLITE_OK);
    for (int code = 0; (code = sqlite3_step(statement)) != SQLITE_DONE;) {
      check(code == SQLITE_ROW);
      Row row;
      for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
        row.emplace_back(bytes, bytes + sqlite3_column_bytes(statement, column));
      }
      visit(row);
    }
  }

  // Returns the number of rows that came back.
  int run(const char* sql, const Row& parameters = {}) {
    int rows = 0;
    for_each_row(sql, parameters, [&](const Row&) { ++rows; });
    return rows;
  }

 private:
  struct Release {
    void operator()(sqlite3* db) const { sqlite3_close(db); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };

  // An app with a window would move a bar here, and return 1 once Cancel is pressed.
  static int show_stage(void* context, const char* stage, sqlite3_int64 /*done*/,
                        sqlite3_int64 /*total*/) {
    auto& shown = *static_cast<std::string*>(context);
    if (shown != stage) std::cerr << (shown = stage) << "...\n";
    return 0;
  }

  void check(bool succeeded) const {
    if (!succeeded) throw std::runtime_error(sqlite3_errmsg(db_.get()));
  }

  std::string stage_;
  std::unique_ptr<sqlite3, Release> db_;
};

void import_and_train(Database& db, const std::string& dataset) {
  db.run("BEGIN");
  db.run("SELECT scene_init()");
  db.run("INSERT INTO scene_import SELECT * FROM scene_read(?)", {dataset});
  db.run("COMMIT");
  // Training into a temporary table leaves the database free for other writers meanwhile.
  db.run("CREATE TEMP TABLE trained AS SELECT scene_train('vsim') AS data");
  db.run("REPLACE INTO scene_model(name, data) SELECT 'review', data FROM trained");
}

void list_findings(Database& db) {
  db.for_each_row(
      "SELECT region_id, format('%.2f', score), image, label, suggestion FROM "
      "scene_audit('review') "
      "WHERE kind = 'wrong_label' AND region_id NOT NULL ORDER BY score DESC",
      {}, [](const Row& row) {
        std::cout << printable(row[0] + "  " + row[1] + "  " + row[2] + "  " + row[3] + " -> " +
                               row[4])
                  << '\n';
      });
}

void accept_suggestion(Database& db, const std::string& region) {
  const int changed = db.run(
      "UPDATE scene_annotation SET label_id = l.id "
      "FROM scene_audit('review') AS a JOIN scene_label AS l ON l.name = a.suggestion "
      "WHERE a.kind = 'wrong_label' AND a.region_id = ?1 "
      "AND scene_annotation.region_id = ?1 AND scene_annotation.score IS NULL RETURNING 1",
      {region});
  if (changed == 0) throw std::runtime_error("nothing is suggested for region " + region);
}

void export_files(Database& db, const std::string& format, const std::filesystem::path& folder) {
  if (exists(folder)) throw std::runtime_error(folder.string() + " exists already");
  db.for_each_row("SELECT path, content FROM scene_export(?)", {format}, [&](const Row& row) {
    const std::filesystem::path path = folder / row[0];
    create_directories(path.parent_path());
    if (!(std::ofstream(path, std::ios::binary) << row[1] << std::flush))
      throw std::runtime_error("cannot write " + path.string());
  });
}

// False if the words are no command.
bool run_command(const std::vector<std::string>& words) {
  const auto is = [&](const char* command, size_t arguments) {
    return words.size() == 2 + arguments && words[1] == command;
  };
  if (!is("import", 1) && !is("list", 0) && !is("accept", 1) && !is("export", 2)) return false;
  Database db(words[0], SQLITE_OPEN_READWRITE | (is("import", 1) ? SQLITE_OPEN_CREATE : 0));
  if (is("import", 1)) import_and_train(db, words[2]);
  if (is("list", 0)) list_findings(db);
  if (is("accept", 1)) accept_suggestion(db, words[2]);
  if (is("export", 2)) export_files(db, words[2], words[3]);
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  // Every connection that is opened from here on has the extension.
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(sqlite3_scene_init));
  try {
    if (run_command({argv + 1, argv + argc})) return 0;
    std::cerr << kUsage;
  } catch (const std::exception& error) {
    std::cerr << "review: " << printable(error.what()) << '\n';
  }
  return 2;
}
