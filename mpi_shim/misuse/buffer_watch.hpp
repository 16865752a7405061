// Finds buffers that are written, freed, left or used twice while a request owns them.
#pragma once

#include "mpi_shim/datatypes/buffer.hpp"
#include "mpi_shim/misuse/buffer_guard.hpp"

namespace mpisim::shim {

class Request;

struct BufferWatch : IntervalLinks<BufferWatch> {
  BufferWatch() = default;
  BufferWatch(const BufferWatch&) = delete;
  BufferWatch& operator=(const BufferWatch&) = delete;
  ~BufferWatch() {
    if (buffer.type != nullptr) intrusive_ptr_release(buffer.type);
  }

  Address begin() const { return buffer.begin(); }
  Address end() const { return buffer.end(); }

  Buffer buffer;  // holds a reference to its type
  const Request* owner = nullptr;
  std::unique_ptr<BufferWatch> next;  // of the same request
  Access access = Access::Reads;

  // The rest is zero unless it is active.
  bool active = false;
  bool indexed = false;                // in the rank's tree of pending buffers
  std::uint32_t variable = 0;          // from localVariableAt
  std::uint64_t checksum = 0;          // for the stores that no guard sees
  std::unique_ptr<BufferGuard> guard;  // only if costly checks are on
  std::unique_ptr<Place> freeing;      // once the program has freed it
};

enum class Fate : std::uint8_t { Alive, Freed, OutOfScope };
// Stands for the heap block at the address, or, if costly checks are on, the local variable. Else 0.
std::uint32_t localVariableAt(const void* address);
// What has become of memory since localVariableAt gave `variable` for it.
Fate fateOf(const void* address, std::uint32_t variable = 0);

// Marks the pending buffers that lie in a block which is being freed.
void notePendingBuffersFreed(const void* block);

// Reports a pending request whose use of the memory conflicts with the current call's.
void checkNotInUse(const Buffer& buffer, Access access, const char* name);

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
