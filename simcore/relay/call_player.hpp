// Makes the calls of a rank in another process on the engine, and writes down the answer.
#pragma once

#include "simcore/job/job.hpp"
#include "simcore/relay/vetting.hpp"

namespace mpisim::relay {

// How far a batch has been played.
struct Cursor {
  std::size_t position = 0;
  bool keepsReply = true;  // of the call that the rank is suspended in
  bool awaitsFiles = false;
  bool awaitsThread = false;
  bool askedForMachine = false;
};

class CallPlayer final : public HostCalls {
 public:
  enum class Played : std::uint8_t { Answered, Suspended, Ended };

  explicit CallPlayer(int ranks) : vetting_(ranks), cores_(ranks) {}

  // Goes on with a batch, or resumes the rank that is suspended at its end. With Answered, the order for the
  // rank has been added to `orders`.
  Played play(RankId rank, std::string_view calls, Cursor& cursor, Writer& orders);

  const Ending& ending() const { return ending_; }
  Work takeWork() { return std::exchange(work_, {}); }
  void setCore(RankId rank, const Core& core) { cores_.at(rank) = &core; }
  // True once a rank has done anything with another, or has ended MPI.
  bool sawMpi() const { return sawMpi_; }

  Fills fills() override;
  void experimented(const this_rank::FillExperiment& seen) override;
  PlaceOnNode placeOnNode() override;
  Core core() override;
  void executed(const Work& work) override;
  void usedRealFiles(std::uint64_t uses, bool mapsOne) override;
  Replied sendAhead(const Send& operation, Bytes data) override {
    return Engine::active->sendAndWait(operation, data, false);
  }
  bool handOver() override { return true; }
  bool end(const Ending& ending) override;

 private:
  template <class Called>
  void playCall(const typename Called::Arguments& arguments, bool isLast, Cursor& cursor, Writer& orders);
  void writeResumption(const Cursor& cursor, Writer& orders);

  Vetting vetting_;
  std::vector<const Core*> cores_;
  RankId rank_ = 0;
  std::optional<Played> played_;
  Ending ending_;
  Work work_;
  bool sawMpi_ = false;
  std::vector<Completion> completions_;
};

}  // namespace mpisim::relay
