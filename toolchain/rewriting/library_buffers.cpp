#include "toolchain/rewriting/library_buffers.hpp"

#include <string>
#include <unordered_map>

#include "toolchain/rewriting/lines.hpp"

namespace mpisim::rewriting {
namespace {

using enum ArgumentCode::Extent;

constexpr ArgumentCode reads(unsigned pointer, ArgumentCode::Extent extent, unsigned first = 0,
                             unsigned second = 0) {
  return {.pointer = pointer, .extent = extent, .first = first, .second = second};
}

constexpr ArgumentCode writes(unsigned pointer, ArgumentCode::Extent extent, unsigned first = 0,
                              unsigned second = 0) {
  return {.pointer = pointer, .writes = 1, .extent = extent, .first = first, .second = second};
}

using BufferTable = std::unordered_map<std::string_view, std::vector<ArgumentCode>>;

BufferTable makeBufferTable() {
  BufferTable table;
  const auto add = [&table](std::string_view names, const std::vector<ArgumentCode>& codes) {
    while (!names.empty()) table[takeWord(names)] = codes;
  };
  add("memcpy memmove mempcpy __memcpy_chk __memmove_chk __mempcpy_chk",
      {reads(1, Units, 2), writes(0, Units, 2)});
  add("bcopy", {reads(0, Units, 2), writes(1, Units, 2)});
  add("memset __memset_chk", {writes(0, Units, 2)});
  add("bzero explicit_bzero", {writes(0, Units, 1)});
  add("memcmp bcmp", {reads(0, Units, 2), reads(1, Units, 2)});
  add("qsort qsort_r", {writes(0, Product, 1, 2)});

  add("strlen strdup strrchr puts fputs fputs_unlocked perror fopen fopen64", {reads(0, String)});
  add("strnlen strndup", {reads(0, BoundedString, 1)});
  add("strchr strstr strspn strcspn strpbrk atoi atol atoll atof strtol strtoll strtoul strtoull strtod "
      "strtof "
      "__isoc23_strtol __isoc23_strtoll __isoc23_strtoul __isoc23_strtoull sscanf __isoc99_sscanf "
      "__isoc23_sscanf strcasecmp strtok strtok_r",
      {reads(0, FirstByte)});
  add("strcpy stpcpy __strcpy_chk __stpcpy_chk", {reads(1, String), writes(0, CopyOfString, 1)});
  add("strncpy __strncpy_chk", {reads(1, BoundedString, 2), writes(0, Units, 2)});
  add("strcat __strcat_chk", {reads(0, String), reads(1, String), writes(0, Appended, 1)});
  add("strncat __strncat_chk", {reads(0, String), reads(1, BoundedString, 2)});
  add("strcmp", {reads(0, Compared, 1), reads(1, Compared, 0)});

  add("printf", {reads(0, Format)});
  add("fprintf dprintf __printf_chk", {reads(1, Format)});
  add("__fprintf_chk", {reads(2, Format)});
  add("sprintf", {reads(1, Format), writes(0, ResultPrinted)});
  add("__sprintf_chk", {reads(3, Format), writes(0, ResultPrinted)});
  add("snprintf", {reads(2, Format), writes(0, ResultCut, 1)});
  add("__snprintf_chk", {reads(4, Format), writes(0, ResultCut, 1)});
  add("fwrite fwrite_unlocked", {reads(0, Product, 1, 2)});
  add("fread fread_unlocked", {writes(0, ResultProduct, 1)});
  add("__fread_chk", {writes(0, ResultProduct, 2)});
  add("fgets __fgets_chk", {writes(0, ResultString)});
  add("write pwrite pwrite64", {reads(1, Units, 2)});
  add("read pread pread64 __read_chk", {writes(1, ResultUnits)});

  // Of std::ostream: write, and << for a C string in both of its forms.
  add("_ZNSo5writeEPKcl _ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
      {reads(1, Units, 2)});
  add("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", {reads(1, String)});

  // A static variable is ready. The program looks at its guard by itself.
  add("__cxa_guard_release", {{.writes = 1, .extent = FirstByte, .atomic = 1}});

  add("_gfortran_transfer_integer_write _gfortran_transfer_real_write _gfortran_transfer_logical_write "
      "_gfortran_transfer_complex_write _gfortran_transfer_character_write",
      {reads(1, FortranItem, 2)});
  add("_gfortran_transfer_integer _gfortran_transfer_real _gfortran_transfer_logical "
      "_gfortran_transfer_complex _gfortran_transfer_character",
      {writes(1, FortranItem, 2)});
  add("_gfortran_transfer_array_write", {reads(1, FortranArray)});
  add("_gfortran_transfer_array", {writes(1, FortranArray)});
  add("_gfortran_arandom_r4 _gfortran_arandom_r8", {writes(0, FortranArray)});
  return table;
}

}  // namespace

std::vector<ArgumentCode> libraryBuffers(std::string_view function) {
  // It is never destroyed, as the plugin works while the compiler exits.
  static const BufferTable& table = *new BufferTable(makeBufferTable());
  const auto found = table.find(function);
  return found == table.end() ? std::vector<ArgumentCode>() : found->second;
}

bool returnsOneWordAtMost(std::string_view function) {
  return startsWithAny(function, {"_gfortran_st_", "_gfortran_transfer_", "_ZNSols", "_ZNSo3put",
                                  "_ZNSo5flush", "_ZSt4endl", "_ZSt16__ostream_insert",
                                  "_ZStlsISt11char_traits", "_Znw", "_Zna", "_Zdl", "_Zda"}) ||
         isOneOf(function, {"printf", "fprintf", "sprintf", "snprintf", "__printf_chk", "__fprintf_chk",
                            "puts",   "fputs",   "putchar", "putc",     "fputc",        "fflush",
                            "fopen",  "fclose",  "fread",   "fwrite",   "fgets",        "getenv",
                            "malloc", "calloc",  "realloc", "free",     "atoi",         "strtol",
                            "time",   "sleep",   "usleep",  "srand",    "gethostname"});
}

bool leavesForeignValues(std::string_view function) {
  return returnsOneWordAtMost(function) || startsWithAny(function, {"MPI_", "PMPI_", "mpi_"}) ||
         containsAny(function, {"printf", "scanf", "strto"});
}

}  // namespace mpisim::rewriting
