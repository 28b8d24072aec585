#pragma once

#include "core/models/counts/model.h"
#include "extension/store/stored_corpus.h"

namespace scene::sql {

Value value_of(const counts::Name& name);

// The counts that a call works on: a matrix of scene_count, a table, or the images' given labels.
class CountSource {
 public:
  // Reads the options matrix and counts, and those that choose images.
  CountSource(sqlite3* db, Options& options, const counts::Source& fallback);

  const counts::Source& source() const { return source_; }
  // The keys narrow it to some documents, and perhaps a few more.
  counts::CountMatrix read(Job& job, const Keys& keys = {}) const;
  // Its image's id and name, or two NULLs if the document is no image.
  std::pair<Value, Value> image_of(const counts::Name& document);

 private:
  void read_labels(const Keys& keys, counts::CountCollector& collector, Job& job) const;
  void read_rows(const Keys& keys, counts::CountCollector& collector, Job& job) const;

  sqlite3* db_;
  counts::Source source_;
  Selection selection_;
  Statement snapshot_;
  Statement image_name_;
};

// From a table or view of doc and author, with the authors as terms.
counts::CountMatrix read_authors(sqlite3* db, const std::string& table, Job& job);

}  // namespace scene::sql
