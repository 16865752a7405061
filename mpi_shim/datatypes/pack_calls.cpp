// MPI_Pack and its relatives.
#include <fmt/core.h>

#include "mpi_shim/api/datatypes.hpp"
#include "mpi_shim/datatypes/builder.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"

namespace mpisim::shim {
namespace {

// Checks the next `bytes` bytes of a packed buffer, moves `position` past them and returns where they are.
std::byte* claim(const void* packed, MPI_Count size, MPI_Count& position, MPI_Count bytes, Access access) {
  const bool packing = access == Access::Writes;
  check::notNegative(position, "position");
  if (bytes > 0 && bytes > size - position) {
    reject(MPI_ERR_TRUNCATE,
           {.code = "buffer-too-small",
            .message = fmt::format("{} bytes are {} at position {} of a packed buffer of {} bytes", bytes,
                                   packing ? "written" : "read", position, size),
            .fix = packing ? "Add up MPI_Pack_size for all the parts, and start with position = 0."
                           : "Unpack the counts and types that were packed, and start with position = 0."});
  }
  if (bytes > 0) check::notNull(packed, packing ? "outbuf" : "inbuf");
  const Buffer part = Buffer{packed, size, &predefinedType(MPI_PACKED)}.slice(position, bytes);
  check::buffer(part, access, packing ? "outbuf" : "inbuf");
  position += bytes;
  return part.data();
}

MPI_Count externalBytes(const char* representation, MPI_Count count, const Datatype& type) {
  if (std::string_view(representation) != "external32") {
    rejectArgument(MPI_ERR_UNSUPPORTED_DATAREP,
                   fmt::format("the data representation is \"{}\"", representation), "Pass \"external32\".");
  }
  return scaled(count, externalSize(type));
}

}  // namespace

namespace api {

void Pack(const void* inbuf, MPI_Count incount, const Datatype& datatype, void* outbuf, MPI_Count outsize,
          MPI_Count& position, Communicator& /*comm*/) {
  const Buffer from{inbuf, incount, &datatype};
  check::buffer(from, Access::Reads, "inbuf");
  const bool continues = position > 0;
  std::byte* packed = claim(outbuf, outsize, position, from.bytes(), Access::Writes);
  if (check::overlap(from, {packed, from.bytes(), &predefinedType(MPI_PACKED)})) {
    stopWithError(
        {"aliased-buffers", "MPI_Pack writes over the data that it packs", "Pack into separate memory."});
  }
  pack(from, packed);
  check::notePacked(from, Bytes(packed, from.bytes()), continues);
}

void Unpack(const void* inbuf, MPI_Count insize, MPI_Count& position, void* outbuf, MPI_Count outcount,
            const Datatype& datatype, Communicator& /*comm*/) {
  const Buffer to{outbuf, outcount, &datatype};
  check::buffer(to, Access::Writes, "outbuf");
  const Bytes packed(claim(inbuf, insize, position, to.bytes(), Access::Reads), to.bytes());
  check::unpacking(inbuf, packed, to);
  unpack(packed, to);
}

void Pack_size(MPI_Count incount, const Datatype& datatype, Communicator& /*comm*/, MPI_Count& size) {
  size = scaled(incount, datatype.size);
}

void Pack_external(const char* datarep, const void* inbuf, MPI_Count incount, const Datatype& datatype,
                   void* outbuf, MPI_Count outsize, MPI_Count& position) {
  const Buffer from{inbuf, incount, &datatype};
  check::buffer(from, Access::Reads, "inbuf");
  packExternal(from,
               claim(outbuf, outsize, position, externalBytes(datarep, incount, datatype), Access::Writes));
}

void Unpack_external(const char* datarep, const void* inbuf, MPI_Count insize, MPI_Count& position,
                     void* outbuf, MPI_Count outcount, const Datatype& datatype) {
  const Buffer to{outbuf, outcount, &datatype};
  check::buffer(to, Access::Writes, "outbuf");
  unpackExternal(claim(inbuf, insize, position, externalBytes(datarep, outcount, datatype), Access::Reads),
                 to);
}

void Pack_external_size(const char* datarep, MPI_Count incount, const Datatype& datatype, MPI_Count& size) {
  size = externalBytes(datarep, incount, datatype);
}

}  // namespace api
}  // namespace mpisim::shim
