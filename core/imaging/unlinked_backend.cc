#include "core/base/error.h"

// Stands in for the libraries that core/CMakeLists.txt leaves out.
extern "C" [[noreturn]] void scene_unlinked_backend() {
  scene::fail("OpenCV called LAPACK or OpenGL, which this build does not link");
}
