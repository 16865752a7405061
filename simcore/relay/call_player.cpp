#include "simcore/relay/call_player.hpp"

#include "simcore/ranks/this_rank.hpp"

namespace mpisim::relay {
namespace {

// The engine leaves in a Completion whatever does not apply to it.
Completion withoutLeftovers(const Completion& whole, std::pmr::memory_resource& storage) {
  using enum Completion::Holds;
  Completion part =
      whole.holds == Message ? whole : Completion{whole.request, whole.position, whole.cancelled};
  part.contributions = whole.holds == Contributions ? whole.contributions : std::span<const Contribution>();
  part.holds = whole.holds;
  if (whole.holds != Nothing) part.data = whole.data;
  if (whole.holds == OriginsOnly) {
    auto* kept =
        std::pmr::polymorphic_allocator(&storage).allocate_object<Contribution>(whole.contributions.size());
    part.contributions = {kept, whole.contributions.size()};
    for (const Contribution& each : whole.contributions)
      new (kept++) Contribution{{}, each.origin, each.present};
  }
  return part;
}

}  // namespace

void CallPlayer::writeResumption(const Cursor& cursor, Writer& orders) {
  Reply& reply = Engine::active->reply;
  std::pmr::monotonic_buffer_resource storage;
  completions_.clear();
  Reply told{.interruption = std::exchange(reply.interruption, Reply::Interruption::None)};
  // A last look answers nothing, and what the engine last answered is gone.
  if (!cursor.keepsReply && told.interruption != Reply::Interruption::LastLook) {
    for (const Completion& completion : reply.completions)
      completions_.push_back(withoutLeftovers(completion, storage));
    told.completions = completions_;
    if (cursor.awaitsFiles || cursor.awaitsThread) told.data = reply.data;
  }
  Orders::write<&OrderTaker::resume>(
      orders, Resumption{rank_, cursor.keepsReply, this_rank::scrubbing, this_rank::sealed});
  orders.put(told);
}

template <class Called>
void CallPlayer::playCall(const typename Called::Arguments& arguments, bool isLast, Cursor& cursor,
                          Writer& orders) {
  using Result = typename Called::Result;
  vetting_.vet<Called>(rank_, arguments);
  sawMpi_ = sawMpi_ || kIsOneOf<Called, &Engine::collective>;
  auto& target = *std::get<typename Called::Class*>(std::tuple<Engine*, HostCalls*>(Engine::active, this));
  if constexpr (std::is_void_v<Result>) {
    Called::call(target, arguments);
  } else if constexpr (std::is_same_v<Result, Replied>) {
    cursor.keepsReply = kKeepsReply<Called>;
    cursor.awaitsFiles = kIsOneOf<Called, &Engine::accessFiles>;
    cursor.awaitsThread = kIsOneOf<Called, &Engine::chooseThread>;
    if (!isLast && !cursor.keepsReply) rejectMessage();
    if (Called::call(target, arguments) == Replied::OnceResumed) played_ = Played::Suspended;
  } else {
    if (!isLast) rejectMessage();
    played_ = Played::Answered;
    Result result = Called::call(target, arguments);
    if constexpr (kIsOneOf<Called, &Engine::machineFor>) {
      cursor.askedForMachine = true;
      // The rank can then go its known way on a machine that differs in something else.
      const Variation asked = std::get<0>(arguments);
      if (Engine::active->exploring && asked != Variation::None && asked != result.variation) result = {};
    }
    if (played_ == Played::Ended) return;
    Orders::write<&OrderTaker::answer>(orders);
    orders.put(result);
  }
}

CallPlayer::Played CallPlayer::play(RankId rank, std::string_view calls, Cursor& cursor, Writer& orders) {
  rank_ = rank;
  std::pmr::monotonic_buffer_resource storage;
  Reader reader(calls, storage, cursor.position);
  for (played_.reset(); !played_ && !reader.atEnd(); cursor.position = reader.position()) {
    Calls::read(reader, [&]<class Called>(Called, const typename Called::Arguments& arguments) {
      playCall<Called>(arguments, reader.atEnd(), cursor, orders);
    });
  }
  if (!played_) writeResumption(cursor, orders);
  return played_.value_or(Played::Answered);
}

Fills CallPlayer::fills() {
  const this_rank::FillExperiment* experiment = this_rank::fillExperiment;
  if (experiment == nullptr) return {this_rank::unsetFill};
  return {this_rank::unsetFill, this_rank::FillExperiment{.fill = experiment->fill,
                                                          .chosenSites = experiment->chosenSites,
                                                          .frameSite = experiment->frameSite,
                                                          .chosenVariables = experiment->chosenVariables}};
}

void CallPlayer::experimented(const this_rank::FillExperiment& seen) {
  this_rank::FillExperiment* experiment = this_rank::fillExperiment;
  if (experiment == nullptr) return;
  experiment->seenSites.insert(seen.seenSites.begin(), seen.seenSites.end());
  experiment->stackSites.insert(seen.stackSites.begin(), seen.stackSites.end());
  if (!seen.variables.empty()) experiment->variables = seen.variables;
}

PlaceOnNode CallPlayer::placeOnNode() {
  Engine& engine = *Engine::active;
  const int node = engine.nodeUnasked(rank_);
  PlaceOnNode place{0, 0};
  for (RankId other = 0; other < engine.worldSize; ++other) {
    if (engine.nodeUnasked(other) != node) continue;
    ++place.ranks;
    place.rank += other < rank_ ? 1 : 0;
  }
  return place;
}

Core CallPlayer::core() {
  if (cores_[rank_] == nullptr) rejectMessage();
  return *cores_[rank_];
}

void CallPlayer::executed(const Work& work) {
  if (work.stalled < 0 || work.ticks < work.stalled ||
      work.ticks > std::numeric_limits<Ticks>::max() - work_.ticks)
    rejectMessage();
  work_ += work;
}

void CallPlayer::usedRealFiles(std::uint64_t uses, bool mapsOne) {
  this_rank::realFileUses += uses;
  this_rank::mapsRealFile = this_rank::mapsRealFile || mapsOne;
}

bool CallPlayer::end(const Ending& ending) {
  ending_ = ending;
  played_ = Played::Ended;
  return true;
}

}  // namespace mpisim::relay
