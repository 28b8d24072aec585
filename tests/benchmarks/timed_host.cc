// Runs scripts through SQLite's C interface with the static library, and prints each one's seconds.
// Usage: timed_host DATABASE SCRIPT...

#include <sqlite_scene.h>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(sqlite3_scene_init));
  sqlite3* db = nullptr;
  bool sound = argc > 1 && sqlite3_open(argv[1], &db) == SQLITE_OK;
  for (int script = 2; sound && script < argc; ++script) {
    const auto start = std::chrono::steady_clock::now();
    for (const char* sql = argv[script]; sound && *sql != '\0';) {
      sqlite3_stmt* statement = nullptr;
      sound = sqlite3_prepare_v2(db, sql, -1, &statement, &sql) == SQLITE_OK;
      while (statement != nullptr && sqlite3_step(statement) == SQLITE_ROW) {
        for (int column = 0; column < sqlite3_column_count(statement); ++column)
          sqlite3_column_value(statement, column);
      }
      sound = sqlite3_finalize(statement) == SQLITE_OK && sound;
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::printf("%f\n", taken.count());
  }
  if (!sound) std::fprintf(stderr, "timed_host: %s\n", sqlite3_errmsg(db));
  sqlite3_close(db);
  return sound ? 0 : 1;
}
