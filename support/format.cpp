// fmt is compiled here, once: as a shared library it would run on the ranks' C++ runtime, and compiled in
// every source it would lengthen the build by a fifth. Other sources call these two of its public functions.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace {

[[gnu::used]] std::string (*const kFormat)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] void (*const kPrint)(fmt::string_view, fmt::format_args) = fmt::vprint;
// fmt::join needs this one, which the compiler may have inlined wherever those use it.
[[gnu::used]] bool (*const kIsPrintable)(std::uint32_t) = fmt::detail::is_printable;

}  // namespace
