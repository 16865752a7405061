#include "mpi_shim/rma/batch.hpp"

#include <algorithm>
#include <cstring>

#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/reductions/kernels.hpp"

namespace mpisim::shim {
namespace {

std::size_t carriedBytes(const AccessHeader& header) {
  constexpr std::size_t kAlignment = alignof(Run);
  return header.source != 0 ? 0 : (header.sentBytes + kAlignment - 1) / kAlignment * kAlignment;
}

std::byte* grow(Message& message, std::size_t bytes) {
  message.resize(message.size() + bytes);
  return message.data() + message.size() - bytes;
}

std::byte* contiguousTarget(const WindowAccess& access) {
  const bool contiguous = access.runs.size() == 1 && access.runs[0].repeat == 1;
  return contiguous ? access.at + access.runs[0].offset : nullptr;
}

void fetch(const WindowAccess& access, Reply& reply) {
  if (access.result != 0) reply.extraBytes += access.targetBytes;
  std::byte* to = access.result != 0 ? reinterpret_cast<std::byte*>(access.result)
                                     : grow(reply.fetched, access.targetBytes);
  if (access.valid) packRuns(access.runs, access.at, to);
}

void accumulate(const WindowAccess& access) {
  const Kernel kernel = kernelFor(access.op(), handleFrom<MPI_Datatype>(access.element));
  if (std::byte* target = contiguousTarget(access)) return kernel(access.data, target, access.sentBytes);
  Message values(access.targetBytes);
  packRuns(access.runs, access.at, values.data());
  kernel(access.data, values.data(), access.sentBytes);
  unpackRuns(values, access.runs, access.at);
}

void compareAndSwap(const WindowAccess& access) {
  std::byte* target = contiguousTarget(access);
  const std::size_t size = access.targetBytes;
  if (std::memcmp(target, access.data + size, size) == 0) std::memcpy(target, access.data, size);
}

}  // namespace

ByteRange WindowAccess::reach() const {
  ByteRange range{runs[0].offset, runs[0].offset};
  for (const Run& run : runs) {
    const MPI_Aint last = run.offset + (run.repeat - 1) * run.stride;
    range.begin = std::min({range.begin, run.offset, last});
    range.end = std::max<MPI_Aint>(range.end, std::max(run.offset, last) + run.bytes);
  }
  return range;
}

void appendAccess(Message& batch, AccessHeader header, const Buffer& target, std::span<const Buffer> data) {
  const Run whole{target.type->trueLowerBound, target.bytes()};
  std::vector<Run> scattered;
  if (!target.isContiguous()) scattered = runsOf(*target.type, target.count);
  const std::span<const Run> runs = scattered.empty() ? std::span(&whole, 1) : scattered;
  header.runCount = runs.size();

  const std::size_t headerAt = std::max(batch.size(), sizeof(BatchHeader));
  batch.resize(headerAt + sizeof header + runs.size_bytes() + carriedBytes(header));
  std::byte* to = batch.data() + headerAt;
  std::memcpy(to, &header, sizeof header);
  std::memcpy(to + sizeof header, runs.data(), runs.size_bytes());
  if (header.source != 0) return;
  to += sizeof header + runs.size_bytes();
  for (const Buffer& part : data) {
    pack(part, to);
    to += part.bytes();
  }
}

void readAccesses(Bytes batch, int from, std::vector<WindowAccess>& accesses) {
  for (std::size_t at = sizeof(BatchHeader); at < batch.size();) {
    WindowAccess access{readAs<AccessHeader>(batch.subspan(at))};
    at += sizeof(AccessHeader);
    access.runs = {reinterpret_cast<const Run*>(batch.data() + at), access.runCount};
    at += access.runs.size_bytes();
    access.data = access.source != 0 ? reinterpret_cast<const std::byte*>(access.source) : batch.data() + at;
    at += carriedBytes(access);
    access.from = from;
    accesses.push_back(access);
  }
}

void carryOut(const WindowAccess& access, Reply& reply) {
  if (access.fetches) fetch(access, reply);
  if (!access.valid || !access.writes()) return;
  if (access.kind == AccessKind::Put) {
    unpackRuns({access.data, static_cast<std::size_t>(access.sentBytes)}, access.runs, access.at);
  } else if (access.kind == AccessKind::Accumulate) {
    accumulate(access);
  } else {
    compareAndSwap(access);
  }
}

}  // namespace mpisim::shim
