#include "simcore/explore/merging/behaviour.hpp"

#include <bit>

#include "simcore/diagnosis/finding_log.hpp"

namespace mpisim {
namespace {

class BehaviourWriter {
 public:
  BehaviourWriter(Observed observed, const Renaming& renaming) : observed_(observed), renaming_(renaming) {}

  std::optional<Fingerprint> of(const Step& step) {
    for (const Action& action : step.actions) {
      const std::size_t kind = action.index();
      std::visit(
          [&](const auto& each) {
            if (counts(each)) {
              words().add(kind);
              add(each);
            }
          },
          action);
    }
    add(*step.block);
    words()
        .add(step.misses)
        .add(step.communicates | step.outOfPatience << 1U | step.allPollsRecur << 2U | step.readsClock << 3U |
                 step.reachedThreadBound << 4U,
             static_cast<int>(step.variationsUsed));
    const Fingerprint print = words().take();
    return renameable_ ? std::optional(print) : std::nullopt;
  }

  Fingerprint of(const Block& block) {
    add(block);
    return words().take();
  }

 private:
  // Never destroyed: a static destructor would be registered with whichever rank came first.
  static FingerprintBuilder& words() {
    static auto* const builder = new FingerprintBuilder;
    return *builder;
  }

  bool renames() const { return renaming_.kind != Renaming::Kind::None; }
  void require(bool condition) { renameable_ = renameable_ && condition; }
  RankId nameOf(RankId rank) {
    const RankId name = renaming_.back(rank);
    require(name != Renaming::kUnnameable);
    return name;
  }
  // A rank's own number in a communicator, which a peer can change only where it is its number in the world.
  int ownNumber(int number) {
    if (renaming_.kind != Renaming::Kind::StandIn) return number;
    require(number == renaming_.to);
    return renaming_.from;
  }

  bool counts(const action::Writes& /*writing*/) const { return observed_.output; }
  bool counts(const action::Lingers& /*lingering*/) const { return observed_.time; }
  bool counts(const auto& /*other*/) const { return true; }

  void add(const Origin& origin) { words().add(origin.word); }
  void add(const Ref<Blob>& data) { words().add(data ? data->fingerprint() : Fingerprint{}); }
  template <class T>
  void addPlain(std::span<const T> values) {
    words().add(Fingerprint::of(std::as_bytes(values)));
  }

  void add(const action::Sends& sending) {
    const Send& send = sending.operation;
    words().add(static_cast<int>(send.request), nameOf(send.destination)).add(send.context);
    words()
        .add(send.tag, ownNumber(send.rankInCommunicator))
        .add(static_cast<int>(send.mode), send.ordersRanks);
    words().add(send.signature.hash).add(send.signature.basicType).add(fingerprintOf(sending.data));
    add(send.origin);
  }
  void add(const Receive& receive) {
    require(!renames() || receive.source != kAnySource ||
            receive.senders.size() == renaming_.peers->worldSize());
    words()
        .add(static_cast<int>(receive.request), nameOf(receive.source))
        .add(receive.context)
        .add(receive.tag, static_cast<int>(receive.role));
    if (receive.source == kAnySource) words().add(receive.senders.hash());
    add(receive.origin);
  }
  void add(const action::Enters& entering) {
    const Collective& call = entering.operation;
    require(!renames() || isBlindToPeers(call, *renaming_.peers));
    words()
        .add(static_cast<int>(call.request), ownNumber(call.member))
        .add(call.context)
        .add(call.sequence)
        .add(call.members.hash());
    words()
        .add(static_cast<int>(call.shape), static_cast<int>(call.needs))
        .add(call.combiner)
        .add(call.combinerArgument);
    words()
        .add(call.agreement.call)
        .add(call.agreement.root)
        .add(call.agreement.operation)
        .add(call.agreement.inPlace);
    add(call.origin);
    add(entering.data);
    addPlain<int>(entering.needed);
  }
  void add(const action::Completes& completing) {
    words().add(completing.request);
    add(completing.origin);
  }
  void add(const action::Releases& releasing) { words().add(releasing.request); }
  void add(const action::Writes& writing) {
    // Each rank's output is its own.
    require(renaming_.kind != Renaming::Kind::StandIn);
    words().add(writing.stream);
    addPlain<char>(writing.text);
  }
  void add(const action::Lingers& lingering) {
    words().add(std::bit_cast<std::uint64_t>(lingering.duration));
  }
  void add(const action::Accesses& accessing) {
    require(!renames());
    addPlain<ResourceAccess>(accessing.accesses);
  }
  void add(const Ordering& ordering) {
    require(!renames());
    addPlain<Ordering>({&ordering, 1});
  }
  void add(const action::Recalls& recalling) { words().add(recalling.site); }
  void add(const Ref<SharedFinding>& shared) { words().add(causeOf(shared->finding)); }

  void add(const Block& block) {
    require(!renames() || block.kind != Block::Kind::Files);
    words().add(static_cast<int>(block.kind) | static_cast<int>(block.mode) << 8U | block.poll << 16U |
                    block.take << 17U | block.isWait << 18U,
                block.status);
    add(block.origin);
    for (const RequestId id : block.requests) words().add(id);
    if (block.kind == Block::Kind::Probe) add(block.pattern);
    for (const ThreadOption& option : block.threads) {
      words().add(static_cast<int>(option.thread), static_cast<int>(option.when));
      add(option.origin);
      addPlain<char>(option.call);
    }
    if (block.data) add(block.data);
  }

  Observed observed_;
  const Renaming& renaming_;
  bool renameable_ = true;
};

}  // namespace

std::optional<Fingerprint> behaviourOf(const Step& step, Observed observed, const Renaming& renaming) {
  return BehaviourWriter(observed, renaming).of(step);
}

const Fingerprint& fingerprintOf(const Block& block) {
  if (block.print == Fingerprint{}) block.print = BehaviourWriter({}, {}).of(block);
  return block.print;
}

bool isBlindToPeers(const Collective& operation, const Peers& peers) {
  return operation.members == Group::range(0, peers.worldSize()) && operation.needs != Needs::Earlier &&
         operation.needs != Needs::Listed && !peers.has(static_cast<RankId>(operation.agreement.root));
}

}  // namespace mpisim
