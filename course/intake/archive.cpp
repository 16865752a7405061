#include "course/intake/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <climits>
#include <clocale>
#include <filesystem>
#include <fstream>
#include <memory>

#include "course/scenario.hpp"
#include "report/words.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kChunk = 65536;
constexpr std::size_t kLongestPath = 1024;

// libarchive gives names in the encoding of the locale.
class NamesInUtf8 {
 public:
  NamesInUtf8() = default;
  ~NamesInUtf8() {
    uselocale(before_);
    if (own_ != nullptr) freelocale(own_);
  }
  NamesInUtf8(const NamesInUtf8&) = delete;
  NamesInUtf8& operator=(const NamesInUtf8&) = delete;

 private:
  locale_t own_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before_ = uselocale(own_);
};

[[noreturn]] void refuseDamage(archive* reader) {
  const char* cause = archive_error_string(reader);
  throw Refusal("it is damaged or of an unknown kind" +
                (cause != nullptr ? " (" + std::string(trimmed(cause)) + ")" : ""));
}

// Only what the library does by itself: for other filters it would start programs.
std::unique_ptr<archive, int (*)(archive*)> openArchive(const std::string& path) {
  std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  for (const auto support :
       {archive_read_support_format_zip, archive_read_support_format_tar, archive_read_support_format_7zip,
        archive_read_support_format_rar, archive_read_support_format_rar5, archive_read_support_filter_gzip,
        archive_read_support_filter_bzip2, archive_read_support_filter_xz, archive_read_support_filter_zstd})
    support(reader.get());
  if (archive_read_open_filename(reader.get(), path.c_str(), kChunk) != ARCHIVE_OK)
    refuseDamage(reader.get());
  return reader;
}

bool isTooLong(const std::string& name) {
  return name.size() > kLongestPath ||
         std::ranges::any_of(split(name, "/"), [](std::string_view part) { return part.size() > NAME_MAX; });
}

// Empty for clutter and for the archive's own top.
std::string nameWithin(std::string name) {
  std::ranges::replace(name, '\\', '/');
  if (leavesFolder(name) || isTooLong(name)) return name;
  std::string plain;
  for (const std::filesystem::path& part : std::filesystem::path(name)) {
    if (part == "." || part.empty()) continue;
    if (isClutter(part)) return "";
    plain = joinPaths(plain, part);
  }
  return plain;
}

}  // namespace

bool isArchiveName(const std::string& name) {
  return isOneOf(lowerCase(std::filesystem::path(name).extension().string()),
                 {".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz", ".zst", ".7z", ".rar"});
}

Unpacker::Unpacker(std::string store, ArchiveLimits limits) : store_(std::move(store)), limits_(limits) {}

Entries Unpacker::unpack(const std::string& path) {
  if (folder_.empty() && mkdtemp((folder_ = joinPaths(store_, "unpacked-XXXXXX")).data()) == nullptr)
    refuseFile("create a folder in", store_);
  const NamesInUtf8 names;
  const auto reader = openArchive(path);
  Entries entries;
  archive_entry* header = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &header)) != ARCHIVE_EOF;) {
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) refuseDamage(reader.get());
    if (++used_.entries > limits_.entries) throw Refusal("it holds over " + counted(limits_.entries, "file"));
    if (archive_entry_is_encrypted(header) != 0) throw Refusal("it needs a password");
    const char* given = archive_entry_pathname(header);
    Entry entry = entryFor(header, nameWithin(given != nullptr ? given : ""));
    if (archive_entry_filetype(header) == AE_IFREG) pour(reader.get(), entry.path);
    if (!entry.name.empty()) entries.push_back(std::move(entry));
  }
  return entries;
}

Entry Unpacker::entryFor(archive_entry* header, std::string name) const {
  if (name.empty()) return {};
  if (isTooLong(name))
    return {name.substr(0, NAME_MAX) + "...", Entry::Kind::Unusable, "", "has too long a name"};
  if (leavesFolder(name)) return {name, Entry::Kind::Unusable, "", "lies outside the archive's folder"};
  if (archive_entry_filetype(header) == AE_IFDIR) return {name, Entry::Kind::Folder};
  if (archive_entry_filetype(header) != AE_IFREG || archive_entry_hardlink(header) != nullptr)
    return {name, Entry::Kind::Unusable, "", kIsNoPlainFile};
  return {std::move(name), Entry::Kind::File, joinPaths(folder_, std::to_string(used_.entries))};
}

void Unpacker::pour(archive* reader, const std::string& path) {
  std::ofstream file(path.empty() ? "/dev/null" : path, std::ios::binary);
  std::string chunk(kChunk, '\0');
  while (const la_ssize_t size = archive_read_data(reader, chunk.data(), chunk.size())) {
    if (size < 0) refuseDamage(reader);
    used_.bytes += size;
    if (used_.bytes > limits_.bytes)
      throw Refusal("it holds over " + withCommas(limits_.bytes >> 20) + " MiB");
    file.write(chunk.data(), size);
  }
  // Not the archive's fault, so no Refusal, which would be put down to it.
  if (!file.flush()) throw std::runtime_error("cannot write to the temporary folder " + store_);
}

}  // namespace mpisim
