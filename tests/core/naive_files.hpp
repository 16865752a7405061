#pragma once

#include "tests/core/program.hpp"

namespace mpisim::model::naive {

// The folder of FileUse. Files are numbered from 1, and 0 stands for none.
struct Files {
  struct File {
    std::array<std::uint8_t, kLongestFile> bytes;
    std::uint8_t size;

    void resize(int to);
  };

  std::uint32_t use(int rank, const Instruction& instruction);
  std::uint32_t openFile(int rank, const Instruction& instruction);
  std::uint32_t useContents(int rank, const Instruction& instruction);

  std::array<File, kMostFiles> files;
  std::array<std::uint8_t, kMostRanks> opened;
  std::array<std::uint8_t, 2> named;
  std::uint16_t made;
  std::uint16_t hasFolder;
};

}  // namespace mpisim::model::naive
