#include "core/topics/topic_rows.h"

#include <sys/mman.h>

namespace scene {

void* zeroed_memory(size_t size) {
  void* const memory = std::calloc(size, 1);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Rows are read in no order, and small pages would cost a fault and a look-up for nearly each.
  constexpr size_t kHugePage = size_t{2} << 20;
  if (void* start = memory;
      size >= kHugePage && std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace scene
