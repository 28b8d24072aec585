#pragma once

#include "core/report/actions.h"

namespace scene::report {

// Statements for one decision about a finding. The page only copies them out.
struct Step {
  // Notes whether the finding's subject is still as the report saw it.
  std::string check;
  // Does nothing unless it is.
  std::string change;
};

// Writes the parts of the script that applies a reader's decisions. It has the opening, every
// check, every change and the closing, so that no change upsets the check of another.
class ScriptWriter {
 public:
  virtual ~ScriptWriter() = default;

  virtual std::string opening() const = 0;
  virtual std::string closing() const = 0;
  // `number` tells the finding from the others. Only one that has an action can be accepted.
  virtual Step accept(const audit::Finding& finding, size_t number) = 0;
  virtual Step dismiss(const audit::Finding& finding, size_t number) = 0;
};

}  // namespace scene::report
