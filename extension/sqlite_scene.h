/* sqlite-scene, for a program that links it statically. */
#pragma once

#include <sqlite3.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The entry points, for sqlite3_auto_extension(). The restricted one is for hosts that run other
   people's SQL: it leaves out the functions that read files, train or write. */
int sqlite3_scene_init(sqlite3* db, char** message, const sqlite3_api_routines* api);
int sqlite3_scene_restricted_init(sqlite3* db, char** message, const sqlite3_api_routines* api);

/* Sends the progress of long work on this connection to `callback`, and no longer to the terminal.
   It is called about every 20 ms, on the thread that steps the statement, and must not use the
   connection. `total` is 0 where it is not known. Any result but 0 stops the statement with
   SQLITE_INTERRUPT. A null callback brings the terminal back.

   Call it once the extension is registered, while no statement runs. Returns a result code. */
int sqlite3_scene_progress(sqlite3* db,
                           int (*callback)(void* context, const char* stage, sqlite3_int64 done,
                                           sqlite3_int64 total),
                           void* context);

/* Lets this connection read linked pictures below `folder`, and nowhere else. Null allows none,
   which is how the restricted entry point starts. The full one starts with "/".

   Call it once the extension is registered, while no statement runs. Returns a result code. */
int sqlite3_scene_picture_folder(sqlite3* db, const char* folder);

#ifdef __cplusplus
}
#endif
