// The blocks that a rank freed last, for explaining a use after free. Snapshots keep them, but fingerprints
// leave them out, so they decide nothing but words.
#pragma once

#include <algorithm>

#include "simcore/base/blob.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim {

class FreedBlocks {
 public:
  [[gnu::noinline]] void add(const this_rank::Region& block, Address freedAt) {
    const Entry entry{block.begin, block.end, block.allocatedAt, freedAt};
    if (list_ && entries().front() == entry) return;
    if (!list_ || isSaved_) {
      const EngineScope scope;
      static constexpr Entries kEmpty{};
      list_ = Blob::copyOf(list_ ? list_->bytes() : std::as_bytes(std::span(kEmpty)));
      isSaved_ = false;
    }
    Entries& all = entries();
    // A loop that frees the same blocks each time round must not push out the others.
    const auto replaced = std::find(all.begin(), all.end() - 1, entry);
    std::move_backward(all.begin(), replaced, replaced + 1);
    all.front() = entry;
  }

  std::optional<this_rank::Region> around(Address address) const {
    if (!list_) return std::nullopt;
    for (const Entry& entry : entries()) {
      if (address == entry.begin || (address > entry.begin && address < entry.end)) {
        return {{this_rank::Storage::FreedHeap, entry.begin, entry.end, entry.allocatedAt, entry.freedAt}};
      }
    }
    return std::nullopt;
  }

  const Ref<Blob>& save() {
    isSaved_ = true;
    return list_;
  }
  void restore(const Ref<Blob>& saved) {
    isSaved_ = true;
    list_ = saved;
  }

 private:
  struct Entry {
    Address begin;
    Address end;
    Address allocatedAt;
    Address freedAt;

    bool operator==(const Entry&) const = default;
  };
  using Entries = std::array<Entry, 32>;  // the latest first

  Entries& entries() const { return *reinterpret_cast<Entries*>(list_->storage()); }

  Ref<Blob> list_;
  bool isSaved_ = false;
};

}  // namespace mpisim
