#include "simcore/process/site_table.hpp"

#include <link.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "simcore/base/engine_scope.hpp"

namespace mpisim::own_process {
namespace {

Range memoryOf(const dl_phdr_info& file) {
  Range whole{~Address{}, 0};
  for (const ElfW(Phdr) & segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    whole.begin = std::min(whole.begin, file.dlpi_addr + segment.p_vaddr);
    whole.end = std::max(whole.end, file.dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  return whole;
}

}  // namespace

const SiteTable::File* SiteTable::fileAt(Address address) const {
  const auto next =
      std::ranges::partition_point(files_, [&](const File& file) { return file.memory.end <= address; });
  return next != files_.end() && next->memory.contains(address) ? &*next : nullptr;
}

void SiteTable::update() {
  const EngineScope scope;
  if (std::exchange(loadsSeen_, filesLoadedSoFar()) == filesLoadedSoFar()) return;
  std::pair<std::vector<File>, std::vector<Module>> found;
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* lists) {
        auto& [files, modules] = *static_cast<decltype(found)*>(lists);
        std::array<char, PATH_MAX> path{};
        if (realpath(*file->dlpi_name != '\0' ? file->dlpi_name : "/proc/self/exe", path.data()) == nullptr)
          return 0;
        files.push_back({memoryOf(*file), file->dlpi_addr});
        modules.push_back({path.data(), file->dlpi_addr - files.back().memory.begin});
        return 0;
      },
      &found);
  files_ = std::move(found.first);
  const std::vector<Address> biases = link_.lookUp<&relay::LookupService::placeModules>(found.second, false);
  for (std::size_t index = 0; index < files_.size(); ++index) files_[index].sharedBias = biases[index];
  std::ranges::sort(files_, {}, [](const File& file) { return file.memory.begin; });
}

Address SiteTable::siteFor(Address address) {
  if (address == 0 || address >= kFirstSharedBias) return address;
  if (fileAt(address) == nullptr) update();
  const File* file = fileAt(address);
  return file != nullptr && address - file->memory.begin < kSharedStretch
             ? address - file->bias + file->sharedBias
             : 0;
}

Address SiteTable::addressOf(Address site) {
  if (site < kFirstSharedBias) return site;
  if (files_.empty()) update();
  for (const File& file : files_) {
    const Address address = site - file.sharedBias + file.bias;
    if (file.memory.contains(address)) return address;
  }
  return 0;
}

}  // namespace mpisim::own_process
