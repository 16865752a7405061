#include "simcore/ranks/program_layout.hpp"

#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <string_view>

extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;
extern "C" [[gnu::visibility("hidden")]] char _end;

namespace mpisim {
namespace {

using Segments = std::span<const Elf64_Phdr>;

Range rangeOf(const Elf64_Phdr& segment, Address bias) {
  return {bias + segment.p_vaddr, bias + segment.p_vaddr + segment.p_memsz};
}

Range findSegment(Segments segments, Address bias, Elf64_Word type, Elf64_Word flags = 0) {
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == type && (segment.p_flags & flags) == flags) return rangeOf(segment, bias);
  }
  return {};
}

Range codeOfLibraryAt(Address base) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(base);
  return findSegment({reinterpret_cast<const Elf64_Phdr*>(base + header->e_phoff), header->e_phnum}, base,
                     PT_LOAD, PF_X);
}

bool isSystemLibrary(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const char* runtime : {"libc.", "libm.", "libstdc++.", "libgcc_s.", "libgfortran.", "libgomp."}) {
    if (name.starts_with(runtime)) return true;
  }
  return path.starts_with("/lib") || path.starts_with("/usr/lib") ||
         path.find("/lib/mpisim/abi/") != std::string_view::npos;
}

Address dynamicValue(Range dynamic, int tag) {
  for (auto* entry = reinterpret_cast<const Elf64_Dyn*>(dynamic.begin); entry && entry->d_tag; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// In the order in which they are listed, after the single function of the old style.
template <class Function>
std::vector<Function> functionsOf(Range dynamic, Address bias, int singleTag, int arrayTag, int sizeTag) {
  const auto valueOf = [&](int tag) { return dynamicValue(dynamic, tag); };
  const auto* array = reinterpret_cast<const Function*>(bias + valueOf(arrayTag));
  std::vector<Function> functions(array, array + valueOf(sizeTag) / sizeof(Function));
  if (const Address single = valueOf(singleTag))
    functions.insert(functions.begin(), reinterpret_cast<Function>(bias + single));
  return functions;
}

LoadedFile describe(const dl_phdr_info& info) {
  const Segments segments{info.dlpi_phdr, info.dlpi_phnum};
  const Address bias = info.dlpi_addr;
  LoadedFile file{.path = info.dlpi_name,
                  .system = isSystemLibrary(info.dlpi_name),
                  .code = findSegment(segments, bias, PT_LOAD, PF_X)};

  const Range sealed = findSegment(segments, bias, PT_GNU_RELRO);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    const Range range = rangeOf(segment, bias);
    Address firstVariable = segment.p_flags & PF_W ? range.begin : range.end;
    if (range.contains(sealed.begin)) {
      firstVariable = std::clamp(roundDown(sealed.end, machine::pageSize()), range.begin, range.end);
    }
    if (firstVariable > range.begin) file.constants.push_back({range.begin, firstVariable});
    if (firstVariable < range.end)
      file.variables.push_back({{firstVariable, range.end}, range.begin + segment.p_filesz});
  }
  if (const auto block = reinterpret_cast<Address>(info.dlpi_tls_data)) {
    file.threadLocals = {block, block + findSegment(segments, bias, PT_TLS).size()};
  }

  const Range dynamic = findSegment(segments, bias, PT_DYNAMIC);
  // The loader has added the bias to this one.
  file.dynamicNames = {reinterpret_cast<const char*>(dynamicValue(dynamic, DT_STRTAB)),
                       dynamicValue(dynamic, DT_STRSZ)};
  file.constructors =
      functionsOf<LoadedFile::Constructor>(dynamic, bias, DT_INIT, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
  file.destructors =
      functionsOf<LoadedFile::Destructor>(dynamic, bias, DT_FINI, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
  std::reverse(file.destructors.begin(), file.destructors.end());
  return file;
}

}  // namespace

Range mpisimCode() { return codeOfLibraryAt(reinterpret_cast<Address>(&__ehdr_start)); }

Range mpisimVariables() {
  return {reinterpret_cast<Address>(&__ehdr_start), reinterpret_cast<Address>(&_end)};
}

Range codeAround(Address address) {
  Range code{address, address};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* found) {
        const Range own = findSegment({info->dlpi_phdr, info->dlpi_phnum}, info->dlpi_addr, PT_LOAD, PF_X);
        if (!own.contains(static_cast<Range*>(found)->begin)) return 0;
        *static_cast<Range*>(found) = own;
        return 1;
      },
      &code);
  return code;
}

unsigned long long filesLoadedSoFar() {
  unsigned long long loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* count) {
        *static_cast<unsigned long long*>(count) = file->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

Range loaderCode() { return codeOfLibraryAt(_r_debug.r_ldbase); }

ProgramLayout::ProgramLayout() {
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* files) {
        LoadedFile file = describe(*info);
        const bool shared = file.code.begin == mpisimCode().begin || file.code.begin == loaderCode().begin ||
                            file.code.contains(getauxval(AT_SYSINFO_EHDR));
        if (!shared) static_cast<std::vector<LoadedFile>*>(files)->push_back(std::move(file));
        return 0;
      },
      &files_);
}

std::size_t ProgramLayout::bytesOfVariables() const {
  std::size_t bytes = 0;
  for (const LoadedFile& file : files_) {
    if (file.system) continue;
    for (const DataSegment& segment : file.variables) bytes += segment.size();
  }
  return bytes;
}

bool ProgramLayout::isUserCode(Address address) const {
  return std::any_of(files_.begin(), files_.end(),
                     [&](const LoadedFile& file) { return !file.system && file.code.contains(address); });
}

Address ProgramLayout::firstInUserCode(std::span<const Address> stack) const {
  const auto found = std::ranges::find_if(stack, [this](Address each) { return isUserCode(each); });
  return found == stack.end() ? 0 : *found;
}

this_rank::Region ProgramLayout::segmentAround(Address address) const {
  for (const LoadedFile& file : files_) {
    for (const Range& range : file.variables) {
      if (range.contains(address)) return {this_rank::Storage::Global, range.begin, range.end};
    }
    for (const Range& range : file.constants) {
      if (range.contains(address)) return {this_rank::Storage::ReadOnly, range.begin, range.end};
    }
  }
  return {};
}

}  // namespace mpisim
