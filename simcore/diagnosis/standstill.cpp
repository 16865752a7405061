#include "simcore/diagnosis/standstill.hpp"

#include <map>

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/thread_places.hpp"

namespace mpisim {
namespace {

constexpr RankId kMostRanksQuoted = 1024;
constexpr std::size_t kLongestQuote = 200;
constexpr int kMostPlacesOfACall = 4;

}  // namespace

void LastLines::note(RankId rank, std::string_view text) {
  if (rank >= kMostRanksQuoted || text.empty()) return;
  if (rank >= std::ssize(byRank_)) byRank_.resize(rank + 1);
  Line& line = byRank_[rank];
  const std::string_view body = text.substr(0, text.find_last_not_of("\r\n") + 1);
  if (!body.empty()) {
    const std::size_t start = body.rfind('\n') + 1;
    if (line.ended || start > 0) line.text.clear();
    line.text += body.substr(start, kLongestQuote - line.text.size());
  }
  line.ended = body.size() < text.size();
}

std::vector<Standstill::LastLine> LastLines::all() const {
  std::vector<Standstill::LastLine> lines;
  for (RankId rank = 0; rank < std::ssize(byRank_); ++rank) {
    if (!byRank_[rank].text.empty()) lines.push_back({rank, byRank_[rank].text});
  }
  return lines;
}

Place placeOfRank(const Scene& scene, RankId rank, const RankStatus& status) {
  if (status.origin.site != 0)
    return scene.placeOf(rank, status.origin, describeStatus(scene.world, rank, status));
  scene.load(rank);
  return {{rank}, scene.host.backtrace(rank), "", "can go on"};
}

void addPlacesOfRank(const Scene& scene, RankId rank, const RankStatus& status, std::vector<Place>& places) {
  const std::vector<ThreadStatus> threads = threadsOf(scene, rank);
  if (threads.empty()) places.push_back(placeOfRank(scene, rank, status));
  for (const ThreadStatus& thread : threads) places.push_back(placeOfThread(scene, rank, thread));
}

std::vector<Place> placesOfRanks(const Scene& scene, const std::function<bool(RankId)>& wanted) {
  struct Call {
    int ranks = 0;
    std::size_t lastPlace = 0;
  };
  std::map<Address, Call> calls;
  std::vector<Place> places;
  Place ended{.label = "has ended"};
  for (RankId rank = 0; rank < scene.world.size(); ++rank) {
    if (wanted && !wanted(rank)) continue;
    const RankStatus status = scene.statusOf(rank);
    if (status.ended) {
      ended.ranks.push_back(rank);
      continue;
    }
    Call& call = calls[status.origin.site];
    if (++call.ranks <= kMostPlacesOfACall) {
      addPlacesOfRank(scene, rank, status, places);
    } else if (call.ranks == kMostPlacesOfACall + 1) {
      call.lastPlace = places.size();
      places.push_back(status.origin.site != 0 ? placeAt(rank, status.origin, "")
                                               : Place{{rank}, {}, "", "can go on"});
    } else {
      places[call.lastPlace].ranks.push_back(rank);
    }
  }
  if (!ended.ranks.empty()) places.push_back(std::move(ended));
  return places;
}

}  // namespace mpisim
