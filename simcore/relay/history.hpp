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
  // The rank's process could stand here in place of all that came before.
  bool canBeRevived() const { return copy.process != 0; }

  Ref<Moment> before;  // null at the start
  std::string answer;
  Fingerprint name;            // of the rank and all its answers
  std::string calls;           // with what has reached the real output in front
  Fingerprint conduct;         // of the calls, but for printed text
  bool isLandmark = false;     // the search may well come back
  double secondsFromCopy = 0;  // that it has taken to get here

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
  // Only so many copies stay: those that were used last.
  void addCopy(const Ref<Moment>& moment, const Copy& copy);
  void noteUseOfCopy(const Ref<Moment>& moment);
  void forgetCopy(Moment& moment);

 private:
  std::unordered_map<Fingerprint, Ref<Moment>, Fingerprint::Hash> moments_;
  std::size_t bytesAtLastClearing_ = 0;
  std::list<Ref<Moment>> copies_;
  std::uint64_t bytesInCopies_ = 0;
  std::uint64_t mostBytesInCopies_;
};

}  // namespace mpisim::relay
