#include "extension/binding/table_function.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "extension/binding/barrier.h"

namespace scene::sql {
namespace {

struct Registration {
  std::shared_ptr<Connection> connection;
  TableFunction function;

  int first_argument() const { return static_cast<int>(function.columns.size()); }
  std::string column_name(int column) const {
    return function.columns[column].substr(0, function.columns[column].find(' '));
  }
};

struct Table : sqlite3_vtab {
  const Registration* registration;
};

struct Cursor : sqlite3_vtab_cursor {
  Arguments arguments;
  std::any between_scans;
  std::unique_ptr<Scan> scan;
  std::vector<Values> rows;
  size_t row = 0;

  void fill() {
    while (scan && row >= rows.size()) {
      rows.clear();
      row = 0;
      if (!scan->produce(rows)) scan.reset();
    }
  }
};

class PartScan : public Scan {
 public:
  using Add = std::function<void(size_t, std::vector<Values>&)>;

  PartScan(size_t parts, Add add) : parts_(parts), add_(std::move(add)) {}

  bool produce(std::vector<Values>& rows) override {
    if (next_ < parts_) add_(next_++, rows);
    return next_ < parts_;
  }

 private:
  size_t parts_;
  Add add_;
  size_t next_ = 0;
};

const Registration& registration_of(sqlite3_vtab* table) {
  return *static_cast<Table*>(table)->registration;
}

template <class Work>
int guarded_table(sqlite3_vtab* table, const Work& work) {
  const Registration& registration = registration_of(table);
  return guarded(registration.function.name, table->zErrMsg, [&] {
    const Nesting nesting(*registration.connection);
    work();
  });
}

int connect(sqlite3* db, void* data, int /*argc*/, const char* const* /*argv*/,
            sqlite3_vtab** table, char** message) {
  const auto* registration = static_cast<const Registration*>(data);
  const TableFunction& function = registration->function;
  return guarded(function.name, *message, [&] {
    std::vector<std::string> columns = function.columns;
    for (const std::string& argument : function.arguments) columns.push_back(argument + " HIDDEN");
    const int code =
        sqlite3_declare_vtab(db, ("CREATE TABLE x(" + comma_separated(columns) + ")").c_str());
    if (code != SQLITE_OK) throw SqliteError(code, sqlite3_errmsg(db));
    if (function.direct_only) sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY);
    *table = new Table{{}, registration};
  });
}

// The plan has one letter for each value that xFilter gets: 'a' + its column, in upper case if it
// is a whole IN list.
bool plan_query(const Registration& registration, sqlite3_index_info* info) {
  std::string plan;
  std::vector<int> unusable_arguments;
  const auto is_planned = [&](int column) {
    return plan.find_first_of({static_cast<char>('a' + column), static_cast<char>('A' + column)}) !=
           std::string::npos;
  };
  bool narrowed = false;
  for (int i = 0; i < info->nConstraint; ++i) {
    const int column = info->aConstraint[i].iColumn;
    if (column < 0 || info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ || is_planned(column))
      continue;
    const bool is_argument = column >= registration.first_argument();
    if (info->aConstraint[i].usable == 0) {
      if (is_argument) unusable_arguments.push_back(column);
      continue;
    }
    if (!is_argument &&
        (!std::ranges::contains(registration.function.keys, registration.column_name(column)) ||
         sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") != 0)) {
      continue;
    }
    const bool is_list = !is_argument && sqlite3_vtab_in(info, i, 1) != 0;
    plan += static_cast<char>((is_list ? 'A' : 'a') + column);
    info->aConstraintUsage[i] = {static_cast<int>(plan.size()),
                                 static_cast<unsigned char>(is_argument)};
    narrowed = narrowed || !is_argument;
  }
  info->idxStr = sqlite3_mprintf("%s", plan.c_str());
  if (info->idxStr == nullptr) throw std::bad_alloc();
  info->needToFreeIdxStr = 1;
  // A full pass is so dear that it belongs in the outermost loop, or should give way to a key.
  info->estimatedCost = narrowed ? 1e2 : 1e10;
  info->estimatedRows = narrowed ? 10 : 100'000;
  // A plan without the first argument can only end in an error.
  if (!is_planned(registration.first_argument())) info->estimatedCost = 1e50;
  return std::ranges::all_of(unusable_arguments, is_planned);
}

int best_index(sqlite3_vtab* table, sqlite3_index_info* info) {
  bool usable = false;
  const int code = guarded_table(table, [&] { usable = plan_query(registration_of(table), info); });
  return code == SQLITE_OK && !usable ? SQLITE_CONSTRAINT : code;
}

Values list_values(sqlite3_value* list) {
  Values values;
  sqlite3_value* item = nullptr;
  int code = sqlite3_vtab_in_first(list, &item);
  for (; code == SQLITE_OK && item != nullptr; code = sqlite3_vtab_in_next(list, &item))
    values.push_back(value_of(item));
  if (code != SQLITE_OK && code != SQLITE_DONE) throw SqliteError(code, sqlite3_errstr(code));
  return values;
}

int filter(sqlite3_vtab_cursor* base, int /*plan_number*/, const char* plan, int argc,
           sqlite3_value** argv) {
  return guarded_table(base->pVtab, [&] {
    const Registration& registration = registration_of(base->pVtab);
    auto& cursor = *static_cast<Cursor*>(base);
    cursor.scan.reset();
    cursor.rows.clear();
    Values arguments(registration.function.arguments.size());
    Keys keys;
    for (int i = 0; i < argc; ++i) {
      const bool is_list = plan[i] < 'a';
      const int column = plan[i] - (is_list ? 'A' : 'a');
      if (column >= registration.first_argument()) {
        arguments[column - registration.first_argument()] = value_of(argv[i]);
      } else {
        keys[registration.column_name(column)] = {
            is_list ? list_values(argv[i]) : Values{value_of(argv[i])}, is_list};
      }
    }
    cursor.arguments = Arguments(std::move(arguments));
    cursor.scan = registration.function.open(
        {*registration.connection, cursor.arguments, std::move(keys), &cursor.between_scans});
    cursor.fill();
  });
}

const Value& cell(sqlite3_vtab_cursor* base, size_t column) {
  const auto& cursor = *static_cast<Cursor*>(base);
  const Values& row = cursor.rows[cursor.row];
  return column < row.size() ? row[column] : cursor.arguments[column - row.size()];
}

// SQLite tells rows apart by rowid when it merges the passes of an OR, so a position would not do.
int row_id(sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
  const Registration& registration = registration_of(cursor->pVtab);
  Hash hash;
  for (size_t column = 0;
       column < registration.first_argument() + registration.function.arguments.size(); ++column) {
    const Value& value = cell(cursor, column);
    hash.add(value.index());
    if (const auto* integer = std::get_if<int64_t>(&value)) hash.add(*integer);
    if (const auto* real = std::get_if<double>(&value)) hash.add(*real);
    if (const auto* text = std::get_if<std::string>(&value)) hash.add(*text);
  }
  *id = static_cast<sqlite3_int64>(hash.value() >> 1);
  return SQLITE_OK;
}

sqlite3_module make_module() {
  sqlite3_module module{};
  module.xConnect = connect;
  module.xBestIndex = best_index;
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<Table*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
    return guarded_table(table, [&] { *cursor = new Cursor(); });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = filter;
  module.xNext = [](sqlite3_vtab_cursor* base) {
    auto* cursor = static_cast<Cursor*>(base);
    ++cursor->row;
    return guarded_table(base->pVtab, [&] { cursor->fill(); });
  };
  module.xEof = [](sqlite3_vtab_cursor* base) {
    const auto* cursor = static_cast<Cursor*>(base);
    return static_cast<int>(cursor->row >= cursor->rows.size());
  };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
    set_result(context, cell(cursor, column));
    return SQLITE_OK;
  };
  module.xRowid = row_id;
  return module;
}

}  // namespace

std::unique_ptr<Scan> scan_of(std::vector<Values> rows) {
  return scan_in_parts(1, [all = std::move(rows)](size_t, std::vector<Values>& out) mutable {
    out = std::move(all);
  });
}

std::unique_ptr<Scan> scan_in_parts(size_t parts, PartScan::Add add) {
  return std::make_unique<PartScan>(parts, std::move(add));
}

int register_table_function(const std::shared_ptr<Connection>& connection, TableFunction function) {
  static const sqlite3_module module = make_module();
  const char* name = function.name;
  return sqlite3_create_module_v2(connection->db, name, &module,
                                  new Registration{connection, std::move(function)},
                                  [](void* data) { delete static_cast<Registration*>(data); });
}

}  // namespace scene::sql
