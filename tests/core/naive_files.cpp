#include "tests/core/naive_files.hpp"

#include <algorithm>
#include <utility>

namespace mpisim::model::naive {

void Files::File::resize(int to) {
  size = to;
  std::fill(bytes.begin() + to, bytes.end(), 0);
}

std::uint32_t Files::use(int rank, const Instruction& instruction) {
  if (instruction.opens()) return openFile(rank, instruction);
  if (instruction.fileUse >= FileUse::Read) return useContents(rank, instruction);
  if (instruction.fileUse == FileUse::MakeFolder) return std::exchange(hasFolder, 1) != 0 ? kFailed : 0;
  if (hasFolder == 0) return kFailed;
  const std::uint32_t names = (named[0] != 0 ? 1 : 0) + (named[1] != 0 ? 2 : 0);
  if (instruction.fileUse == FileUse::List) return names;
  if (instruction.fileUse == FileUse::RemoveFolder) return names != 0 ? kFailed : hasFolder = 0;
  std::uint8_t& name = named[instruction.peer];
  if (name == 0) return kFailed;
  if (instruction.fileUse == FileUse::Status) return files[name - 1].size;
  if (instruction.fileUse == FileUse::Rename) named[1 - instruction.peer] = name;
  return name = 0;
}

std::uint32_t Files::openFile(int rank, const Instruction& instruction) {
  std::uint8_t& name = named[instruction.peer];
  opened[rank] = 0;
  if (hasFolder == 0 || instruction.fileUse == (name == 0 ? FileUse::Open : FileUse::Create)) return kFailed;
  if (name == 0) name = ++made;
  if (instruction.fileUse == FileUse::Replace) files.at(name - 1).resize(0);
  opened[rank] = name;
  return 0;
}

std::uint32_t Files::useContents(int rank, const Instruction& instruction) {
  File& file = files.at(opened[rank] - 1);
  const int at = instruction.fileUse == FileUse::Append ? file.size : instruction.tag;
  if (instruction.fileUse == FileUse::Size) return file.size;
  if (instruction.fileUse == FileUse::Read)
    return std::clamp(file.size - at, 0, 2) * 100 + file.bytes[at] * 10 + file.bytes[at + 1];
  if (instruction.fileUse == FileUse::Truncate) {
    file.resize(at);
  } else {
    file.bytes.at(at) = byteWrittenBy(rank);
    file.size = std::max<int>(file.size, at + 1);
  }
  return 0;
}

}  // namespace mpisim::model::naive
