// Posted receives, or unreceived messages, of one rank, in the order that MPI matches them.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "simcore/base/fingerprint.hpp"
#include "simcore/base/prefetch.hpp"

namespace mpisim {

struct Envelope {
  ContextId context = 0;
  RankId source = 0;
  int tag = 0;

  // Either side may have wildcards.
  bool matches(const Envelope& other) const {
    return context == other.context &&
           (source == other.source || source == kAnySource || other.source == kAnySource) &&
           (tag == other.tag || tag == kAnyTag || other.tag == kAnyTag);
  }
  Envelope from(RankId rank) const { return {context, rank, tag}; }
  bool operator==(const Envelope&) const = default;

  struct Hash {
    std::size_t operator()(const Envelope& envelope) const noexcept {
      return Fingerprint{envelope.context, 0}
          .add(std::bit_cast<std::uint64_t>(std::array{envelope.source, envelope.tag}))
          .low;
    }
  };
};

// Short queues are scanned. One whose scans grow long gets an index, which copies leave behind.
// Wildcards stand either in the entries or in the queries of a queue, never in both.
class MatchQueue {
 public:
  struct Entry {
    Envelope envelope;
    std::uint32_t item = kNone;  // kNone once removed
  };

  MatchQueue();
  MatchQueue(const MatchQueue& other);
  MatchQueue& operator=(const MatchQueue& other);
  ~MatchQueue();

  bool empty() const { return live_ == 0; }
  std::uint32_t size() const { return live_; }

  void prefetch() const { prefetchLines<2>(reinterpret_cast<Address>(entries_.data() + head_)); }

  void push(Envelope envelope, std::uint32_t item) {
    if (entries_.size() == entries_.capacity()) [[unlikely]]
      grow();
    Entry& entry = entries_.emplace_back();
    entry.envelope = envelope;
    entry.item = item;
    ++live_;
  }

  // The position of the oldest match, or kNone. Positions last until the next removal.
  std::uint32_t find(const Envelope& query) const {
    std::uint32_t position = head_;
    for (std::uint32_t unseen = live_; unseen > 0; ++position) {
      if (position - head_ == kLongestScan) [[unlikely]]
        return lookUp(query);
      const Entry& entry = entries_[position];
      if (entry.item == kNone) continue;
      if (entry.envelope.matches(query)) return position;
      --unseen;
    }
    return kNone;
  }
  std::uint32_t at(std::uint32_t position) const { return entries_[position].item; }
  std::uint32_t first(const Envelope& query) const {
    const std::uint32_t position = find(query);
    return position == kNone ? kNone : at(position);
  }

  void removeAt(std::uint32_t position) {
    entries_[position].item = kNone;
    if (--live_ == 0 && !index_) {
      entries_.clear();
      head_ = 0;
    } else {
      tidy();
    }
  }
  void remove(std::uint32_t item);

  template <class Visit>
  void forEach(Visit visit) const {
    for (std::uint32_t position = head_; position < entries_.size(); ++position) {
      if (entries_[position].item != kNone) visit(entries_[position]);
    }
  }

 private:
  static constexpr std::uint32_t kLongestScan = 24;
  struct Index;

  std::uint32_t lookUp(Envelope query) const;
  void grow();
  void tidy();

  std::vector<Entry> entries_;
  std::uint32_t head_ = 0;
  std::uint32_t live_ = 0;
  mutable std::unique_ptr<Index> index_;
};

}  // namespace mpisim
