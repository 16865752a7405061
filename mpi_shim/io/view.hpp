// Which bytes of a file a rank sees: copies of the filetype, laid end to end from the displacement on.
#pragma once

#include <functional>

#include "mpi_shim/datatypes/buffer.hpp"

namespace mpisim::shim {

class View {
 public:
  // The whole file, as bytes.
  View();
  // Rejects types and representations that MPI does not allow.
  View(MPI_Offset start, const Datatype& elementType, const Datatype& layout, std::string_view representation,
       bool writable);

  // The size and extent that a type has in the file.
  MPI_Count sizeOf(const Datatype& type) const { return external ? externalSize(type) : type.size; }
  MPI_Aint extentOf(const Datatype& type) const { return scaled(type.extent, type); }

  // Visits, in order, the stretches of the file that hold `bytes` bytes from element `offset` on, until
  // `visit` returns false.
  void forEachStretch(MPI_Offset offset, MPI_Count bytes,
                      const std::function<bool(MPI_Offset at, MPI_Count length)>& visit) const;
  MPI_Offset byteOffsetOf(MPI_Offset offset) const;
  // The first element that begins at or after the end of a file of that size.
  MPI_Offset endOffset(MPI_Offset fileSize) const;
  bool isEmpty() const { return tileSize_ == 0; }

  MPI_Offset displacement = 0;
  Ref<const Datatype> etype;
  Ref<const Datatype> filetype;
  const char* datarep = "native";
  bool external = false;
  MPI_Count elementSize = 1;

 private:
  MPI_Aint scaled(MPI_Aint bytes, const Datatype& type) const;

  std::vector<Run> runs_;
  std::vector<MPI_Count> bytesBefore_;  // each run
  MPI_Count tileSize_ = 1;
  MPI_Aint tileExtent_ = 1;
};

}  // namespace mpisim::shim
