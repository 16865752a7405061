#include "simcore/explore/file_order.hpp"

#include <algorithm>

#include "simcore/choice/script.hpp"

namespace mpisim {
namespace {

constexpr std::uint32_t kLongestStreak = 1024;
constexpr std::uint64_t kLapsBeforePatience = 2;

// An access is logged with the identity of its request for a site.
Origin markOf(const FileFootprint& footprint) { return {footprint.identity.low >> 16U, 0}; }
// Races are kept on the record of sends, as if the rival had sent to the request that it came after.
Envelope raceOf(const Origin& mark, RankId rival) { return {~ContextId{mark.site}, rival, 0}; }

}  // namespace

FileRequest FileOrder::requestOf(RankId rank) const {
  std::size_t replySize = 0;
  return decodeFileRequest(now_.ranks[rank].block().data->bytes(), replySize);
}

FileFootprint FileOrder::footprintOf(RankId rank) const {
  std::size_t replySize = 0;
  const FileRequest request = decodeFileRequest(now_.ranks[rank].block().data->bytes(), replySize);
  return {now_.files, request, replySize};
}

FileUser& FileOrder::edit(RankId rank) {
  Ref<FileUser>& user = now_.ranks.edit(rank).fileUser;
  if (!user || user->use_count() > 1) user = user ? new FileUser(*user) : new FileUser;
  return *user;
}

void FileOrder::arrive(RankId rank) {
  FileUser& user = edit(rank);
  if (std::exchange(user.operations, now_.world.operations(rank)) != now_.world.operations(rank)) {
    user.streak = 0;
    user.loop = {};
  }
  user.streak = std::min(user.streak + 1, kLongestStreak);
  user.loop.stepped(context_.runner, rank, *now_.ranks[rank].at);
  ++user.choices;
  queue(rank);
}

void FileOrder::queue(RankId rank) {
  FileUser& user = edit(rank);
  FileQueue& queue = now_.fileQueue;
  queue.turns.erase(user.turn);
  user.turn = {user.streak == kLongestStreak || user.loop.laps() >= kLapsBeforePatience, ++queue.arrivals,
               rank};
  if (!user.loop.isEndless()) queue.turns.insert(user.turn);
}

std::optional<RankId> FileOrder::nextTurn(bool afterChoices) const {
  const FileQueue& queue = now_.fileQueue;
  if (queue.turns.empty()) return std::nullopt;
  const FileTurn& first = *queue.turns.begin();
  // What a loop waits for may have died.
  const bool due = !first.patient || ((afterChoices || queue.patienceIsDue) && !now_.anyDead);
  return due ? std::optional(first.rank) : std::nullopt;
}

const Decision* FileOrder::scriptedFor(RankId rank) const {
  const Script* script = context_.settings.script;
  return script == nullptr ? nullptr
                           : script->find(rank, now_.ranks[rank].fileUser->choices, ChoiceKind::File);
}

bool FileOrder::isContested(RankId rank) const {
  const FileTraits& traits = context_.traits.files;
  return traits.contested() > 0 &&
         std::ranges::any_of(footprintOf(rank).accesses,
                             [&](const ResourceAccess& each) { return traits.isContested(each.resource); });
}

// A loop that counts its laps would make the search endless.
bool FileOrder::hasLookedEnough(RankId rank) const {
  const bool enough =
      context_.settings.script == nullptr &&
      now_.ranks[rank].fileUser->loop.laps() > kLapsBeforePatience + context_.settings.pollBound &&
      isContested(rank);
  context_.reachedPollBound = context_.reachedPollBound || enough;
  return enough;
}

bool FileOrder::isChoice(RankId rank) const {
  return scriptedFor(rank) != nullptr || (isContested(rank) && !hasLookedEnough(rank));
}

// An endless loop could have given way in an earlier lap, so nothing is lost by not waiting for it.
bool FileOrder::mayGo(RankId rank) const {
  if (now_.ranks[rank].fileUser->loop.isEndless() || hasLookedEnough(rank)) return false;
  return std::ranges::none_of(now_.promises, [&](const Promise& each) {
    return each.givesWay() && rivalOf(each.rank) != rank &&
           footprintOf(each.rank).conflictsWith(footprintOf(rank));
  });
}

Origin FileOrder::originOf(RankId rank) const {
  context_.runner.load(rank, now_.ranks[rank].at.get());
  return {host_.siteOf(rank), 0};
}

Option FileOrder::optionToGo(RankId rank) const {
  return {.point = {ChoicePoint::Kind::File, rank},
          .key = {rank, now_.ranks[rank].fileUser->choices, 0, ChoiceKind::File},
          .pick = kGoAhead,
          .origin = context_.settings.script != nullptr ? originOf(rank) : Origin(),
          .otherCall = nameOf(requestOf(rank).action)};
}

// A rival's request that could come first does not depend on this one, so it has raced with this one where
// that went ahead.
std::vector<RankId> FileOrder::possibleRivals(RankId rank) const {
  const ExecutionSettings& settings = context_.settings;
  const bool trusted =
      settings.script != nullptr || (settings.trustsSendRecord && context_.traits.cancelledSites.empty());
  const Decision* scripted = scriptedFor(rank);
  const Origin mark = markOf(footprintOf(rank));
  std::vector<RankId> rivals;
  for (RankId other = 0; other < now_.world.size(); ++other) {
    if (other != rank && (!trusted || context_.sends.mayHave(rank, raceOf(mark, other)) ||
                          (scripted != nullptr && scripted->pick == other)))
      rivals.push_back(other);
  }
  return rivals;
}

void FileOrder::decide(RankId rank, int pick) {
  FileUser& user = edit(rank);
  now_.fileQueue.turns.erase(user.turn);
  if (user.turn.patient) now_.fileQueue.patienceIsDue = false;
  user.goes = pick == kGoAhead;
  if (user.goes) return;
  user.rival = pick;
  now_.promises.push_back({rank, kNone});
}

Ref<Blob> FileOrder::serve(RankId rank) {
  if (!now_.ranks[rank].fileUser->goes) return nullptr;
  FileFootprint footprint = footprintOf(rank);
  endGivingWay(rank, footprint);
  log(rank, footprint);
  const Ref<Blob>& request = now_.ranks[rank].block().data;
  Ref<Blob> reply = now_.files.apply(request->bytes());
  FileUser& user = edit(rank);
  user.goes = false;
  if (footprint.changesFiles) {
    disturbLoops(footprint);
  } else {
    user.loop.looked(Fingerprint(request->fingerprint()).add(reply->fingerprint()), footprint);
    if (user.loop.laps() > 0) now_.fileQueue.looping.insert(rank);
  }
  return reply;
}

void FileOrder::endGivingWay(RankId rival, const FileFootprint& footprint) {
  std::erase_if(now_.promises, [&](const Promise& each) {
    if (!each.givesWay() || rivalOf(each.rank) != rival || !footprintOf(each.rank).conflictsWith(footprint))
      return false;
    FileUser& user = edit(each.rank);
    user.rival = -1;
    ++user.choices;
    queue(each.rank);
    return true;
  });
}

void FileOrder::log(RankId rank, FileFootprint& footprint) {
  FileTraits& traits = context_.traits.files;
  const bool logsAll = context_.settings.script != nullptr && now_.world.size() <= kMostRanksThatLogAllFiles;
  for (ResourceAccess& access : footprint.accesses) {
    const FileTraits::Use& use = traits.note(rank, access);
    if (!use.shared() && !logsAll) continue;
    const bool contested = use.contested();
    if (contested) access.origin = markOf(footprint);
    now_.fileAccesses.add(
        rank, {&access, 1},
        [&](const RankAccess& earlier, const RankAccess& /*later*/) {
          traits.noteRace(access.resource);
          context_.sends.add(earlier.rank, raceOf(earlier.access.origin, rank));
        },
        contested ? AccessLog::Rivals::All : AccessLog::Rivals::First);
  }
}

void FileOrder::disturbLoops(const FileFootprint& change) {
  std::erase_if(now_.fileQueue.looping, [&](RankId rank) {
    const FileUser& user = *now_.ranks[rank].fileUser;
    if (std::ranges::none_of(change.accesses, [&](const ResourceAccess& each) {
          return each.writes != 0 && user.loop.looksAt(each.resource);
        }))
      return user.loop.laps() == 0;
    const bool waits = user.loop.isEndless() || now_.fileQueue.turns.contains(user.turn);
    edit(rank).loop = {};
    if (waits) queue(rank);
    return true;
  });
}

RankStatus FileOrder::statusOf(RankId rank) const {
  const FileRequest request = requestOf(rank);
  const Ref<FileUser>& user = now_.ranks[rank].fileUser;
  return {
      .origin = originOf(rank), .polling = user && user->loop.isEndless(), .file = std::string(request.path)};
}

}  // namespace mpisim
