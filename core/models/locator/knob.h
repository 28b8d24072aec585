#pragma once
#include <cstdlib>
#define K(name, value)                            \
  ([&] {                                          \
    static const char* text = getenv(name);       \
    static const float v = text ? atof(text) : 0; \
    return text ? v : static_cast<float>(value);  \
  }())
