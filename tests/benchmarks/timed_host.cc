// Runs a script through SQLite's C interface with the static library, and prints its seconds.
// Usage: timed_host DATABASE SCRIPT

#include <sqlite_scene.h>

#include <chrono>
#include <cstdio>

namespace {

bool run_script(sqlite3* db, const char* sql) {
  while (*sql != '\0') {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, &sql) != SQLITE_OK) return false;
    // Stepping computes every column of a row.
    while (sqlite3_step(statement) == SQLITE_ROW) {
    }
    if (sqlite3_finalize(statement) != SQLITE_OK) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(sqlite3_scene_init));
  sqlite3* db = nullptr;
  if (argc != 3 || sqlite3_open(argv[1], &db) != SQLITE_OK) return 2;
  const auto start = std::chrono::steady_clock::now();
  if (!run_script(db, argv[2])) {
    std::fprintf(stderr, "timed_host: %s\n", sqlite3_errmsg(db));
    return 1;
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", taken.count());
  return sqlite3_close(db);
}
