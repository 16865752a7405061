#include "simcore/relay/relayed_engine.hpp"

#include "simcore/base/hook_area.hpp"
#include "simcore/link/questions.hpp"
#include "simcore/ranks/rank_threads.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim::relay {
namespace {

Finding withNamedSites(Finding finding) {
  for (Place& place : finding.places) {
    for (Address& address : place.stack) address = this_rank::siteFor(address);
  }
  return finding;
}

this_rank::FillExperiment converted(this_rank::FillExperiment experiment, Address (*convert)(Address)) {
  for (std::set<Address>* sites : {&experiment.chosenSites, &experiment.seenSites, &experiment.stackSites}) {
    for (const Address site : std::exchange(*sites, {})) sites->insert(convert(site));
  }
  experiment.frameSite = convert(experiment.frameSite);
  return experiment;
}

}  // namespace

RelayedEngine::RelayedEngine(RankSeat& rankSeat, Channel& channel)
    : Engine(rankSeat, channel.setup.ranks, channel.setup.exploring),
      link(channel),
      sendsAheadBelow_(channel.setup.sendsAheadBelow) {
  link.batch.nameSite = this_rank::siteFor;
  command_link::deputy = this;
}

RankId RelayedEngine::awaitTurn() {
  link.deliverAndWait(*this, *next_);
  KeptReply& kept = replies_[mpisim_current_rank];
  reply = next_->reader().get<Reply>();
  if (keepsReply_) {
    reply.completions = kept.reply.completions;
    reply.data = kept.reply.data;
  } else {
    std::swap(kept.inbox, next_);
    kept.reply = reply;
  }
  return mpisim_current_rank;
}

void RelayedEngine::resume(const Resumption& how) {
  mpisim_current_rank = how.rank;
  keepsReply_ = how.keepsReply;
  this_rank::scrubbing = how.scrubbing;
  this_rank::sealed = how.sealed;
  link.endWait();
}

void RelayedEngine::noteEnd(const Ending& ending) {
  post<&HostCalls::end>(Ending{ending.stop, ending.status, withNamedSites(ending.crash), ending.stack});
}

void RelayedEngine::fetchFills() {
  const EngineScope scope;
  const Fills fills = ask<&HostCalls::fills>();
  this_rank::unsetFill = fills.plain;
  hookArea.setFill(fills.plain);
  this_rank::fillExperiment = fills.experiment ? &experiment_ : nullptr;
  if (fills.experiment) experiment_ = converted(*fills.experiment, this_rank::addressOfSite);
  experimentTold_ = 0;
  if (exploring) hookArea.watching = fills.experiment ? HookArea::AccessesAndFills : HookArea::Accesses;
}

void RelayedEngine::fetchCore() {
  if (exploring) return;
  const EngineScope scope;
  const Core core = ask<&HostCalls::core>();
  if (cores_.empty() || cores_.back() != core) cores_.push_back(core);
  seat.setCore(mpisim_current_rank, cores_.back());
}

// What an engine in the rank's own process would simply see.
void RelayedEngine::noteSurroundings() {
  if (const Work work = seat.takeWork(); work.ticks != 0)
    Calls::write<&HostCalls::executed>(link.batch, work);
  if (const std::uint64_t uses = std::exchange(this_rank::realFileUses, 0))
    Calls::write<&HostCalls::usedRealFiles>(link.batch, uses, this_rank::mapsRealFile);
  if (this_rank::fillExperiment == nullptr) return;
  const std::size_t seen = experiment_.seenSites.size() + experiment_.variables.size();
  if (std::exchange(experimentTold_, seen) != seen)
    Calls::write<&HostCalls::experimented>(link.batch, converted(experiment_, this_rank::siteFor));
}

void RelayedEngine::send(const Send& operation, Bytes data, bool lend) {
  post<&Engine::send>(operation, data, lend);
}
void RelayedEngine::receive(const Receive& operation) {
  hasServiceHandler_ = hasServiceHandler_ || operation.role == ReceiveRole::Service;
  post<&Engine::receive>(operation);
}
void RelayedEngine::completed(RequestId request, const Origin& origin) {
  post<&Engine::completed>(request, origin);
}
void RelayedEngine::release(RequestId request) { post<&Engine::release>(request); }
void RelayedEngine::compute(double instructions, Seconds duration) {
  post<&Engine::compute>(instructions, duration);
}
void RelayedEngine::access(std::span<const ResourceAccess> accesses) { post<&Engine::access>(accesses); }
void RelayedEngine::order(const Ordering& ordering) { post<&Engine::order>(ordering); }
void RelayedEngine::recall(Address site) { post<&Engine::recall>(site); }

Machine RelayedEngine::machineFor(Variation variation) {
  if (exploring) return ask<&Engine::machineFor>(variation);
  if (variation != Variation::SkewedClocks) return {};
  if (!clocksOfRun_) clocksOfRun_ = ask<&Engine::machineFor>(variation);
  return *clocksOfRun_;
}
bool RelayedEngine::mayForget(Address site) { return exploring && ask<&Engine::mayForget>(site); }
Seconds RelayedEngine::now() { return ask<&Engine::now>(); }
double RelayedEngine::coresOfRank() {
  return exploring ? Engine::coresOfRank() : ask<&Engine::coresOfRank>();
}
Lap RelayedEngine::lap(const LapReport& report) { return ask<&Engine::lap>(report); }
int RelayedEngine::nodeOf(RankId rank) { return ask<&Engine::nodeOf>(rank); }
int RelayedEngine::nodeUnasked(RankId rank) { return ask<&Engine::nodeUnasked>(rank); }
std::string_view RelayedEngine::nodeName(int node) {
  const EngineScope scope;
  return nodeName_ = ask<&Engine::nodeName>(node);
}

void RelayedEngine::defineGroup(std::uint64_t id, std::span<const RankId> members) {
  post<&Engine::defineGroup>(id, members);
  groups_.define(id, members);
}

GroupList RelayedEngine::groupList(std::uint64_t id) {
  const EngineScope scope;
  if (groups_.listOf(id).members.empty()) groups_.define(id, link.lookUp<&LookupService::membersOf>(id));
  return groups_.listOf(id);
}

Replied RelayedEngine::wait(const Await& awaited) { return post<&Engine::wait>(awaited); }
Replied RelayedEngine::waitAtMost(const Await& awaited, const TimeLimit& limit) {
  return post<&Engine::waitAtMost>(awaited, limit);
}

// While it scrubs, the engine compares the ranks' states, which must then not be ahead of it.
Replied RelayedEngine::sendAndWait(const Send& operation, Bytes data, bool lend) {
  constexpr std::size_t kLongestBatch = 32 << 10;
  const bool needsAnswer = operation.mode != SendMode::Standard || hasServiceHandler_ ||
                           this_rank::scrubbing || data.size() + operation.extraBytes >= sendsAheadBelow_ ||
                           link.batch.bytes.size() > kLongestBatch;
  if (needsAnswer) return post<&Engine::sendAndWait>(operation, data, lend);
  post<&HostCalls::sendAhead>(operation, data);
  return Replied::Now;
}

Replied RelayedEngine::receiveAndWait(const Receive& operation) {
  return post<&Engine::receiveAndWait>(operation);
}
Replied RelayedEngine::probe(const Probe& probe) { return post<&Engine::probe>(probe); }
Replied RelayedEngine::chooseThread(std::span<const ThreadOption> options) {
  return post<&Engine::chooseThread>(options);
}
void RelayedEngine::reachThreadBound() { post<&Engine::reachThreadBound>(); }
Replied RelayedEngine::cancel(RequestId request) { return post<&Engine::cancel>(request); }
Replied RelayedEngine::pauseInWork() { return post<&Engine::pauseInWork>(); }
Replied RelayedEngine::keepWaiting() { return post<&Engine::keepWaiting>(); }

// It stops a rank only for good.
Replied RelayedEngine::collective(const Collective& operation, Bytes head, Bytes body,
                                  const CollectiveLists& lists) {
  post<&Engine::collective>(operation, head, body, lists);
  return Replied{!link.channel().setup.underDebugger};
}

Replied RelayedEngine::accessFiles(Bytes request) {
  noteWhereabouts();
  return post<&Engine::accessFiles>(request);
}

Replied RelayedEngine::sleep(Seconds duration) {
  // The thread that sleeps for all of them cannot take the interpreter's lock.
  if (this_rank::threads.sharing == nullptr) noteWhereabouts();
  return post<&Engine::sleep>(duration);
}

Replied RelayedEngine::write(Stream stream, std::string_view text) {
  noteWhereabouts();
  return post<&Engine::write>(stream, text);
}

Replied RelayedEngine::report(const Finding& finding) {
  const EngineScope scope;
  return post<&Engine::report>(withNamedSites(finding));
}

Replied RelayedEngine::fail(const Finding& finding, int status) {
  const EngineScope scope;
  return post<&Engine::fail>(withNamedSites(finding), status);
}

Replied RelayedEngine::refuse(std::string_view message, const Origin& origin) {
  return post<&Engine::refuse>(message, origin);
}

std::string RelayedEngine::describeCall(RankId rank, std::optional<RequestId> request) {
  return seat.describeCall(rank, request);
}

std::string RelayedEngine::askCommand(std::string_view question) {
  Question named = wire::decode<Question>(question);
  named.address = this_rank::siteFor(named.address);
  return link.lookUp<&LookupService::askCommand>(wire::encode(named));
}

std::size_t RelayedEngine::readInput(std::uint64_t offset, std::span<std::byte> into) {
  const std::string input = link.lookUp<&LookupService::readInput>(offset, into.size());
  return input.copy(reinterpret_cast<char*>(into.data()), into.size());
}

}  // namespace mpisim::relay
