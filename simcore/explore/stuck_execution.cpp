#include "simcore/explore/stuck_execution.hpp"

#include "simcore/diagnosis/deadlock.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kMostEffortOfASequel = 3'000'000;

// Moves a stuck execution on by its natural choices, and in the end puts it back.
class RewoundSequel final : public Sequel {
 public:
  RewoundSequel(Execution& execution, SearchContext& context) : execution_(execution), context_(context) {}
  ~RewoundSequel();
  RewoundSequel(const RewoundSequel&) = delete;
  RewoundSequel& operator=(const RewoundSequel&) = delete;

  bool goOn(std::span<const RequestRef> sends, const std::function<bool()>& enough) override;

 private:
  struct Before {
    ExecutionSettings settings;
    std::function<bool()> shouldStop;
    std::uint64_t effort = 0;
    Execution::Mark mark;
  };

  void begin();

  Execution& execution_;
  SearchContext& context_;
  std::optional<Before> before_;
};

RewoundSequel::~RewoundSequel() {
  if (!before_) return;
  execution_.rewind(before_->mark);
  context_.settings = std::move(before_->settings);
  context_.shouldStop = std::move(before_->shouldStop);
  context_.refusal = nullptr;
  execution_.traceInto(context_.settings.trace);
}

void RewoundSequel::begin() {
  execution_.fingerprint();
  const ExecutionSettings& usual = context_.settings;
  before_ = {usual, context_.shouldStop, context_.runner.effort()};
  execution_.mark(before_->mark);
  context_.settings = {.script = usual.script, .pollBound = usual.pollBound};
  execution_.traceInto(nullptr);
}

bool RewoundSequel::goOn(std::span<const RequestRef> sends, const std::function<bool()>& enough) {
  // It would stop at the user's breakpoints.
  if (context_.job.underDebugger) return false;
  if (!before_) begin();
  context_.shouldStop = [this, enough] {
    return enough() || context_.runner.effort() - before_->effort > kMostEffortOfASequel;
  };
  for (const RequestRef& send : sends) execution_.buffer(send);
  Execution::Halt halt = execution_.proceed();
  for (std::vector<Option> options; halt == Execution::Halt::Choice; halt = execution_.proceed()) {
    options.clear();
    execution_.addReadyOptions(execution_.choice(), options);
    if (options.empty() || context_.shouldStop()) return false;
    context_.runner.charge(1);
    execution_.take(options.front());
  }
  const ExecutionState& now = execution_.now;
  return (halt == Execution::Halt::Stuck || halt == Execution::Halt::Finished) && !now.anyDead && !now.halted;
}

}  // namespace

Finding explainStuck(Execution& execution, SearchContext& context, const Knot& knot) {
  RewoundSequel sequel(execution, context);
  return explainDeadlock(execution.scene(), knot, sequel);
}

}  // namespace mpisim
