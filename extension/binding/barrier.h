#pragma once

#include <exception>
#include <new>
#include <string>

#include "extension/binding/sqlite_api.h"

namespace scene::sql {

// A failure of SQLite's own, whose code the host must see: an interrupt, a lock, a full disk.
class SqliteError : public std::exception {
 public:
  SqliteError(int code, std::string message) : code_(code), message_(std::move(message)) {}

  int code() const { return code_; }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  int code_;
  std::string message_;
};

// Every call from SQLite goes through here, since an escaping exception would end the host.
// Returns a result code. On failure `message` is replaced by one from sqlite3_mprintf.
template <class Work>
int guarded(const char* function, char*& message, const Work& work) noexcept {
  const auto report = [&](int code, const char* cause) {
    sqlite3_free(message);
    message = code == SQLITE_INTERRUPT ? sqlite3_mprintf("interrupted")
                                       : sqlite3_mprintf("%s: %s", function, cause);
    return code;
  };
  try {
    work();
    return SQLITE_OK;
  } catch (const SqliteError& error) {
    return report(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return report(SQLITE_NOMEM, "out of memory");
  } catch (const std::exception& error) {
    return report(SQLITE_ERROR, error.what());
  } catch (...) {
    return report(SQLITE_ERROR, "an unknown failure");
  }
}

// The same for a function, whose failure is its result.
template <class Work>
void guarded_call(sqlite3_context* context, const char* function, const Work& work) noexcept {
  char* message = nullptr;
  const int code = guarded(function, message, work);
  if (code == SQLITE_OK) return;
  if (message != nullptr) sqlite3_result_error(context, message, -1);
  sqlite3_result_error_code(context, code);
  sqlite3_free(message);
}

}  // namespace scene::sql
