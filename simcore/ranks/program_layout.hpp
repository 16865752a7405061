// The files that were loaded with the program, and where their parts are.
#pragma once

#include <string>
#include <vector>

#include "simcore/ranks/address_space.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim {

// These two allocate nothing, and work before any constructor has run.
Range mpisimCode();
Range loaderCode();
Range mpisimVariables();
unsigned long long filesLoadedSoFar();
// Of the file that has this address in its code.
Range codeAround(Address address);

struct DataSegment : Range {
  Address zerosBegin = 0;  // the rest is not in the file
};

struct LoadedFile {
  using Constructor = void (*)(int count, char** arguments, char** environment);
  using Destructor = void (*)();

  std::string path;  // empty for the executable
  bool system = false;
  Range code;
  std::vector<Range> constants;
  std::vector<DataSegment> variables;
  Range threadLocals;
  std::string_view dynamicNames;          // of the symbols that it gives and takes, each ended by a zero
  std::vector<Constructor> constructors;  // both in the order of calling
  std::vector<Destructor> destructors;
};

// The executable comes first. The loader and mpisim's own library are left out.
class ProgramLayout {
 public:
  ProgramLayout();

  const std::vector<LoadedFile>& files() const { return files_; }
  // Of the files that are not the system's.
  std::size_t bytesOfVariables() const;
  bool isUserCode(Address address) const;
  // 0 if there is none.
  Address firstInUserCode(std::span<const Address> stack) const;
  this_rank::Region segmentAround(Address address) const;

 private:
  std::vector<LoadedFile> files_;
};

}  // namespace mpisim
