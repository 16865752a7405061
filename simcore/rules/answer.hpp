#pragma once

#include <vector>

#include "simcore/rules/records.hpp"

namespace mpisim {

// Completions for one rank, and what keeps their data alive. Moving it leaves that data where it is.
class Answer {
 public:
  std::span<const Completion> completions() const { return {completions_.data(), size_}; }
  bool empty() const { return size_ == 0; }

  // Empties it, and makes room for `most` completions.
  void begin(std::size_t most) {
    if (holdsReferences_ || most > room_) renew(most);
    size_ = 0;
  }

  void add(RequestId id, std::uint32_t position, const RequestRecord& request, const Message* received) {
    Completion& completion = completions_[size_];
    completion.request = id;
    completion.position = position;
    completion.cancelled = request.is.cancelled;
    completion.data = {};
    completion.holds = received != nullptr ? Completion::Holds::Message : Completion::Holds::Nothing;
    if (received != nullptr) {
      addMessage(completion, *received);
    } else if (request.kind == RequestKind::Collective) {
      completion.contributions = request.gathering->contributions;
      if (request.needs == Needs::Everyone) completion.data = bytesOf(request.gathering->result);
      const bool isFolded =
          completion.data.size() > kWorthLeavingOut && reduces(request.gathering->opener.shape);
      completion.holds = isFolded || request.needs == Needs::Nobody ? Completion::Holds::OriginsOnly
                                                                    : Completion::Holds::Contributions;
      keep(gatherings_, request.gathering);
    }
    ++size_;
  }

 private:
  static constexpr std::size_t kWorthLeavingOut = 256;

  static bool reduces(CollectiveShape shape) {
    using enum CollectiveShape;
    return shape == Reduce || shape == Allreduce || shape == ReduceScatter || shape == Scan;
  }

  void addMessage(Completion& completion, const Message& message) {
    completion.rankInCommunicator = message.head.rankInCommunicator;
    completion.source = message.source;
    completion.tag = message.head.tag;
    completion.signature = message.head.signature;
    completion.sender = message.head.origin;
    const Payload& payload = message.payload;
    if (payload.isInPlace()) {
      shortData_[size_] = payload.inPlace();
      completion.data = {shortData_[size_].data(), payload.size()};
    } else {
      completion.data = payload.bytes();
      keep(blobs_, payload.blob());
    }
  }

  template <class T>
  [[gnu::noinline]] void keep(std::vector<Ref<T>>& list, const Ref<T>& value) {
    list.push_back(value);
    holdsReferences_ = true;
  }

  [[gnu::noinline]] void renew(std::size_t most) {
    blobs_.clear();
    gatherings_.clear();
    holdsReferences_ = false;
    room_ = std::max(room_, most);
    completions_.resize(room_);
    shortData_.resize(room_);
  }

  std::size_t size_ = 0;
  std::size_t room_ = 0;
  bool holdsReferences_ = false;
  std::vector<Completion> completions_;
  std::vector<Payload::InPlace> shortData_;
  std::vector<Ref<Blob>> blobs_;
  std::vector<Ref<Gathering>> gatherings_;
};

}  // namespace mpisim
