#include "toolchain/rewriting/block_codes.hpp"

#include <bit>

namespace mpisim::rewriting {
namespace {

class BlockWriter {
 public:
  BlockWriter(const Listing& listing, Edits& edits) : listing_(listing), edits_(edits) {}

  std::string run() {
    for (std::size_t i = 0; i < listing_.statements.size(); ++i) {
      const Statement& statement = listing_.statements[i];
      if (statement.kind == Statement::Kind::Instruction) {
        add(i);
      } else if (statement.kind != Statement::Kind::Label || listing_.isReached(statement.text)) {
        endBlock();
      }
    }
    endBlock();
    return "\t.section .rodata\n\t.p2align 3\n" + codes_;
  }

 private:
  std::string label() const { return ".Lmpisim_block" + std::to_string(blocks_); }

  void add(std::size_t index) {
    const Statement& statement = listing_.statements[index];
    const processor::Surroundings& around = listing_.surroundingsOf(index);
    if (operations_.empty())
      edits_.insertBefore(statement, processor::traceBlock(label(), listing_.flagsInUse(index), around));
    for (const MicroOperation& operation : processor::microOperations(listing_, index))
      operations_.push_back(operation);
    const processor::Flow flow = statement.instruction.flow;
    if (const LibraryCost* cost = flow == processor::Flow::Call ? listing_.libraryCostOf(statement) : nullptr)
      operations_.push_back(
          processor::libraryOperation(cost->instructions, isMathFunction(statement.instruction.target)));
    if (!processor::goesStraightOn(flow)) endBlock();
  }

  void endBlock() {
    if (operations_.empty()) return;
    // Other files start elsewhere, so that few of their blocks have the numbers of this one's.
    const BlockCode block{static_cast<std::uint32_t>(operations_.size()),
                          static_cast<std::uint32_t>(listing_.statements.size() * 1021 + blocks_)};
    codes_ += label() + ":\n\t.quad " + std::to_string(std::bit_cast<std::uint64_t>(block));
    for (const MicroOperation& operation : operations_)
      codes_ += ',' + std::to_string(std::bit_cast<std::uint64_t>(operation));
    codes_ += '\n';
    operations_.clear();
    ++blocks_;
  }

  const Listing& listing_;
  Edits& edits_;
  std::size_t blocks_ = 0;
  std::vector<MicroOperation> operations_;
  std::string codes_;
};

}  // namespace

MicroOperation::Holder slotOfFrame(std::int64_t offset, std::size_t function) {
  constexpr std::size_t kSlots = 256 - MicroOperation::kFirstSlot;
  const auto word = static_cast<std::size_t>(offset / 4 + (1 << 30));
  return MicroOperation::kFirstSlot + (word + function * 71) % kSlots;
}

std::string traceBlocks(const Listing& listing, Edits& edits) { return BlockWriter(listing, edits).run(); }

}  // namespace mpisim::rewriting
