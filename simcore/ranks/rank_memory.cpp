#include "simcore/ranks/rank_memory.hpp"

#include "simcore/ranks/thread_stacks.hpp"

namespace mpisim {
namespace {

std::unique_ptr<RankHeap> makeHeap(HeapUser user, const FiberHostOptions& host) {
  const HeapOptions options{.user = user, .ranks = host.ranks, .useFaults = !host.underDebugger};
  if (host.exploring) return makeCanonicalHeap(options);
  if (user == HeapUser::Shim && !fitsPrivateHeaps(host.ranks)) return std::make_unique<SwappedHeap>(options);
  const bool apart = user == HeapUser::Program && fitsPrivateHeaps(host.ranks);
  return apart ? makePrivateHeap(options) : makeSharedHeap(options);
}

}  // namespace

RankMemory::RankMemory(const ProgramLayout& layout, const FiberHostOptions& options)
    : layout_(layout),
      stacks_(options.ranks, options.exploring && !options.underDebugger),
      programHeap_(makeHeap(HeapUser::Program, options)),
      shimHeap_(makeHeap(HeapUser::Shim, options)),
      swappedHeap_(dynamic_cast<SwappedHeap*>(shimHeap_.get())),
      data_(layout, {options.ranks, options.exploring, !options.underDebugger, options.bootMemory}) {}

void RankMemory::clear(RankId rank) {
  stacks_.discard(rank);
  data_.discard(rank);
  programHeap_->restore(rank, {});
  shimHeap_->restore(rank, {});
}

std::size_t RankMemory::bytesToSave(RankId rank) const {
  return stacks_.live(rank).size() + data_.bytesToSave(rank) + programHeap_->bytesToSave(rank) +
         shimHeap_->bytesToSave(rank);
}

std::size_t RankMemory::bytesInUse(RankId rank, Address stackPointer) const {
  std::size_t bytes = programHeap_->bytesToSave(rank) + layout_.bytesOfVariables();
  if (stacks_.whole(rank).contains(stackPointer))
    bytes += roundDown(stacks_.top(rank) - stackPointer, 16 * kKiB);
  return bytes;
}

void RankMemory::save(RankId rank, Address stackPointer, const MemoryImage* previous, MemoryImage& image,
                      Fingerprint& fingerprint) {
  if (this_rank::anyRankHadThreads) {
    bringIn(rank);
    saveThreadStacks(stackPointer, previous ? &previous->threadStacks : nullptr, image.threadStacks,
                     fingerprint);
  }
  const Range stack{stackPointer, stacks_.top(rank)};
  image.stack = Image::capture(stack.bytes(), previous ? previous->stack.get() : nullptr, Image::Anchor::End);
  fingerprint.add(image.stack->fingerprint());
  data_.save(rank, previous ? &previous->data : nullptr, image.data, fingerprint);
  programHeap_->save(rank, previous ? &previous->programHeap : nullptr, image.programHeap, fingerprint);
  shimHeap_->save(rank, previous ? &previous->shimHeap : nullptr, image.shimHeap, fingerprint);
}

void RankMemory::restore(RankId rank, const MemoryImage& image) {
  stacks_.renew(rank, stacks_.top(rank) - image.stack->size());
  image.stack->restore(stacks_.live(rank).data());
  restoreThreadStacks(image.threadStacks);
  data_.restore(rank, image.data);
  programHeap_->restore(rank, image.programHeap);
  shimHeap_->restore(rank, image.shimHeap);
}

bool RankMemory::repair(Address address) {
  return isInHeap(address) ? heapAround(address).repair(address)
                           : stacks_.repair(address) || data_.repair(address);
}

bool RankMemory::staysInPlace(Address address) const {
  if (swappedHeap_ != nullptr && swappedHeap_->isSwapped(address)) return false;
  if (isInHeap(address) || addressMap().threadStacks.contains(address) ||
      addressMap().folded.contains(address))
    return true;
  if (addressMap().stacks.contains(address)) return !stacks_.shared();
  return layout_.segmentAround(address).storage == this_rank::Storage::ReadOnly;
}

}  // namespace mpisim
