// The states of a rank in a process of its own, named by the answers that have led to them.
#pragma once

#include <list>
#include <map>
#include <unordered_map>

#include "simcore/base/shared.hpp"
#include "simcore/relay/rank_link.hpp"

namespace mpisim::relay {

// The rank has been given `answer`, and has then made `calls`.
struct Moment : Shared<Moment> {
  Moment(Ref<Moment> earlier, std::string given, const Fingerprint& path);
  ~Moment();
  Moment(const Moment&) = delete;
  Moment& operator=(const Moment&) = delete;

  void keep(std::string made);

  Ref<Moment> before;  // null at the start
  std::string answer;
  Fingerprint name;         // of the rank and all its answers
  std::string calls;        // with what has reached the real output in front
  Fingerprint conduct;      // of the calls, but for printed text
  bool isLandmark = false;  // the search may well come back

  Copy copy;
  bool memoryIsState = true;                   // until the process says otherwise
  std::map<std::string, std::string> results;  // of Orders that only look

  static inline std::size_t bytesKept = 0;
};

// Remembers what ranks have done, so that going the same way again needs no process.
class History {
 public:
  explicit History(std::uint64_t mostBytesInCopies) : mostBytesInCopies_(mostBytesInCopies) {}

  Ref<Moment> find(const Fingerprint& name) const;
  void add(const Ref<Moment>& moment);
  // The first moment with this fingerprint of memory, which may be the given one.
  Ref<Moment> firstAlike(const Fingerprint& print, const Ref<Moment>& moment);

  // Only so many sleeping processes stay: those that were used last.
  void addSleeper(const Copy& copy);
  // False if it is gone.
  bool useSleeper(int process);
  void dropSleeper(int process);

 private:
  std::unordered_map<Fingerprint, Ref<Moment>, Fingerprint::Hash> moments_;  // by name, and by memory
  std::size_t bytesAtLastClearing_ = 0;
  std::list<Copy> sleepers_;
  std::uint64_t bytesInCopies_ = 0;
  std::uint64_t mostBytesInCopies_;
};

}  // namespace mpisim::relay
