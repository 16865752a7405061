#include "tests/core/model_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstring>

#include "simcore/files/file_request.hpp"

namespace mpisim::model {
namespace {

struct Meaning {
  FileAction action;
  int flags = 0;
  std::size_t replySize = 0;
};

// In the order of FileUse.
constexpr std::array<Meaning, 15> kMeanings{{{FileAction::MakeFolder},
                                             {FileAction::Remove, AT_REMOVEDIR},
                                             {FileAction::List, 0, 16},
                                             {FileAction::Open, O_RDWR},
                                             {FileAction::Open, O_RDWR | O_CREAT},
                                             {FileAction::Open, O_RDWR | O_CREAT | O_TRUNC},
                                             {FileAction::Open, O_RDWR | O_CREAT | O_EXCL},
                                             {FileAction::Remove},
                                             {FileAction::Rename},
                                             {FileAction::StatusOfPath, 0, sizeof(struct stat)},
                                             {FileAction::Read, 0, 2},
                                             {FileAction::Write},
                                             {FileAction::Write, O_APPEND},
                                             {FileAction::Truncate},
                                             {FileAction::StatusOfFile, 0, sizeof(struct stat)}}};

// It exists only in the schedules.
constexpr std::string_view kFolder = "/tmp/mpisim-model-folder";

std::string pathOf(int name) { return std::string(kFolder) + "/" + std::to_string(name); }

}  // namespace

std::string requestFor(RankId rank, const Instruction& instruction, std::int64_t file) {
  const FileUse use = instruction.fileUse;
  const Meaning& meaning = kMeanings.at(static_cast<std::size_t>(use));
  const std::string path = use <= FileUse::List ? std::string(kFolder) : pathOf(instruction.peer);
  const std::string data = use == FileUse::Rename ? pathOf(1 - instruction.peer)
                                                  : std::string(1, static_cast<char>(byteWrittenBy(rank)));
  return encodeFileRequest({.action = meaning.action,
                            .flags = meaning.flags,
                            .file = use >= FileUse::Read ? file : 0,
                            .offset = instruction.tag,
                            .path = path,
                            .data = data},
                           meaning.replySize);
}

std::uint32_t resultOf(const Instruction& instruction, Bytes reply) {
  std::int64_t result = 0;
  std::memcpy(&result, reply.data(), sizeof result);
  const std::string_view rest(reinterpret_cast<const char*>(reply.data()) + sizeof result,
                              reply.size() - sizeof result);
  if (result < 0) return kFailed;
  switch (instruction.fileUse) {
    case FileUse::List:
      return (rest.find('0') != std::string_view::npos ? 1 : 0) +
             (rest.find('1') != std::string_view::npos ? 2 : 0);
    case FileUse::Read:
      return result * 100 + (result > 0 ? rest[0] * 10 : 0) + (result > 1 ? rest[1] : 0);
    case FileUse::Status:
    case FileUse::Size: {
      struct stat status {};
      std::memcpy(&status, rest.data(), sizeof status);
      return status.st_size;
    }
    default:
      return 0;
  }
}

}  // namespace mpisim::model
