#pragma once

#include "core/base/matrix.h"
#include "extension/binding/table_function.h"

namespace scene::sql {

// For each of some lists of weights, its largest: the list's number, the entry as `name_of` gives
// it, the weight and its rank.
inline std::unique_ptr<Scan> ranked_weights(Index lists, int top_k,
                                            std::function<Row(Index)> weights_of,
                                            std::function<Value(Index)> name_of) {
  return scan_in_parts(
      lists, [top_k, weights_of = std::move(weights_of), name_of = std::move(name_of)](
                 Index list, std::vector<Values>& rows) {
        const Row weights = weights_of(list);
        int64_t rank = 0;
        for (const Index entry : largest_first(cells(weights), top_k))
          rows.push_back({int64_t{list}, name_of(entry), double{weights(entry)}, ++rank});
      });
}

}  // namespace scene::sql
