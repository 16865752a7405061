#include "toolchain/rewriting/library_costs.hpp"

#include <array>
#include <string>

namespace mpisim::rewriting {
namespace {

struct Entry {
  std::string_view names;  // each between spaces
  LibraryCost cost;
};

// Rounded from instruction counts of glibc 2.36 on x86-64. docs/computation.md has the same table.
constexpr std::array mathCosts = {
    Entry{" sqrt fabs floor ceil trunc rint nearbyint lrint fmin fmax fma copysign ", {8}},
    Entry{" round lround llround ldexp scalbn frexp modf ", {20}},
    Entry{" exp exp2 exp10 log log2 hypot cabs ", {50}},
    Entry{" asin acos atan cosh expm1 log1p ", {70}},
    Entry{" sin cos tan log10 ", {85}},
    Entry{" pow sincos sinh tanh asinh acosh atanh cbrt erf erfc lgamma fmod remainder ", {125}},
    Entry{" atan2 carg csqrt ", {145}},
    Entry{" cexp clog cpow csin ccos tgamma ", {250}},
};

constexpr std::array otherCosts = {
    Entry{" memcpy memmove mempcpy memcmp bcmp __memcpy_chk __memmove_chk ", {10, Size::Argument3, -3}},
    Entry{" memset __memset_chk ", {10, Size::Argument3, -4}},
    Entry{" bzero ", {10, Size::Argument2, -4}},
    Entry{" strlen strnlen ", {10, Size::Result, -3}},
    Entry{" calloc ", {70, Size::ArgumentProduct, -4}},
    Entry{" qsort qsort_r ", {100, Size::Argument2, 8}},
    Entry{" strcmp strncmp strcpy strncpy stpcpy strcat strncat strchr strrchr strstr memchr ", {20}},
    Entry{" rand_r __muldc3 __divdc3 __mulsc3 __divsc3 __powidf2 __powisf2 _gfortran_pow_r8_i8 ", {25}},
    Entry{" rand random drand48 erand48 lrand48 nrand48 mrand48 _gfortran_random_r4 _gfortran_random_r8 ",
          {50}},
    Entry{" malloc realloc aligned_alloc posix_memalign free _Znwm _Znam _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm ",
          {65}},
    Entry{" atoi atol atoll strtol strtoll strtoul strtoull ", {180}},
    Entry{" atof strtod strtof ", {850}},
    Entry{" sprintf snprintf __sprintf_chk __snprintf_chk ", {2000}},
};

template <std::size_t Count>
const LibraryCost* find(const std::array<Entry, Count>& table, std::string_view function) {
  const std::string key = ' ' + std::string(function) + ' ';
  for (const Entry& entry : table) {
    if (entry.names.find(key) != std::string_view::npos) return &entry.cost;
  }
  return nullptr;
}

const LibraryCost* mathCost(std::string_view function) {
  if (const LibraryCost* cost = find(mathCosts, function)) return cost;
  const bool hasSuffix = function.ends_with('f') || function.ends_with('l');
  return hasSuffix ? find(mathCosts, function.substr(0, function.size() - 1)) : nullptr;
}

}  // namespace

bool isMathFunction(std::string_view function) { return mathCost(function) != nullptr; }

const LibraryCost* libraryCost(std::string_view function) {
  const LibraryCost* cost = mathCost(function);
  return cost != nullptr ? cost : find(otherCosts, function);
}

}  // namespace mpisim::rewriting
