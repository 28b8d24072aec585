#pragma once

// Every call goes through the host's own SQLite, by the table that it hands to the entry point.
#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3
