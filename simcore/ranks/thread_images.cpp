#include "simcore/ranks/thread_images.hpp"

#include <utility>

#include "simcore/ranks/thread_stacks.hpp"

namespace mpisim {

void saveThreadStacks(Address& stackPointer, const std::vector<ThreadStackImage>* previous,
                      std::vector<ThreadStackImage>& images, Fingerprint& fingerprint) {
  if (this_rank::threads.stacks == nullptr) return;
  const std::span<const this_rank::ThreadStack> stacks = this_rank::threads.stacks->byThread;
  for (const this_rank::ThreadStack& stack : stacks.subspan(1)) {
    const Address pointer = stack.whole.contains(stackPointer)
                                ? std::exchange(stackPointer, stacks.front().pointer)
                                : stack.pointer;
    const Range live{pointer != 0 ? pointer : stack.whole.end, stack.whole.end};
    const bool hasEarlier = previous != nullptr && images.size() < previous->size();
    Image* earlier = hasEarlier ? (*previous)[images.size()].live.get() : nullptr;
    images.push_back({live.end, Image::capture(live.bytes(), earlier, Image::Anchor::End)});
    fingerprint.add(images.back().live->fingerprint());
  }
}

void restoreThreadStacks(const std::vector<ThreadStackImage>& images) {
  for (const auto& [top, live] : images) live->restore(reinterpret_cast<std::byte*>(top - live->size()));
}

}  // namespace mpisim
