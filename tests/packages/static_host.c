/* An app in C, with names of its own that the library also has inside. It stops a long training. */
#include <sqlite_scene.h>
#include <stdio.h>

const sqlite3_api_routines* sqlite3_api;
void cblas_sgemm(void) {}

static int stop_at_third(void* calls, const char* stage, sqlite3_int64 done, sqlite3_int64 total) {
  printf("%s: %lld of %lld\n", stage, done, total);
  return ++*(int*)calls == 3;
}

int main(int argc, char** argv) {
  sqlite3* db = NULL;
  int calls = 0;
  sqlite3_auto_extension((void (*)(void))sqlite3_scene_init);
  if (argc != 2 || sqlite3_open(argv[1], &db) != SQLITE_OK) return 1;
  sqlite3_scene_progress(db, stop_at_third, &calls);
  const char* endless = "SELECT scene_train('vsim', '{\"iterations\":100000,\"topics\":1000}')";
  puts(sqlite3_errstr(sqlite3_exec(db, endless, NULL, NULL, NULL)));
  return sqlite3_close(db);
}
