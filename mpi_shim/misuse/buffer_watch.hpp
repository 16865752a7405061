// Finds buffers that are written, freed, left or used twice while a request owns them.
#pragma once

#include "mpi_shim/datatypes/buffer.hpp"

namespace mpisim::shim {

class Request;

enum class Access : std::uint8_t { Reads, Writes };

struct BufferWatch {
  Buffer buffer;
  Ref<const Datatype> type;
  const Request* owner = nullptr;
  std::unique_ptr<BufferWatch> next;  // of the same request
  Access access = Access::Reads;
  bool active = false;
};

class BufferWatches {
 public:
  void add(const Request& owner, const Buffer& buffer, Access access);
  // The first that was added.
  const Buffer& buffer() const { return first_.buffer; }

  // When the request starts, and just before it completes.
  void begin();
  void end();
  // Stops watching, without a check.
  void drop();

 private:
  BufferWatch first_;
};

}  // namespace mpisim::shim
