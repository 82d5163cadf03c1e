// Stands in for another platform's C library: each result is one bit off, unless it is exactly 0 or 1.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

#define SKEWED(name, Float, Bits, parameters, arguments)                 \
  Float name parameters {                                                \
    Float value = ((Float(*) parameters)dlsym(RTLD_NEXT, #name))arguments; \
    Bits bits;                                                           \
    memcpy(&bits, &value, sizeof bits);                                  \
    bits ^= value != 0 && value != 1;                                    \
    memcpy(&value, &bits, sizeof bits);                                  \
    return value;                                                        \
  }
#define OF_ONE(name) SKEWED(name, double, uint64_t, (double x), (x)) SKEWED(name##f, float, uint32_t, (float x), (x))
#define OF_TWO(name) \
  SKEWED(name, double, uint64_t, (double x, double y), (x, y)) SKEWED(name##f, float, uint32_t, (float x, float y), (x, y))

OF_ONE(sin) OF_ONE(cos) OF_ONE(tan) OF_ONE(asin) OF_ONE(acos) OF_ONE(atan) OF_ONE(sinh) OF_ONE(cosh) OF_ONE(tanh)
OF_ONE(exp) OF_ONE(exp2) OF_ONE(log) OF_ONE(log2) OF_ONE(log10) OF_ONE(cbrt) OF_TWO(atan2) OF_TWO(pow) OF_TWO(hypot)

void sincos(double x, double *sine, double *cosine) {
  *sine = sin(x);
  *cosine = cos(x);
}

void sincosf(float x, float *sine, float *cosine) {
  *sine = sinf(x);
  *cosine = cosf(x);
}
