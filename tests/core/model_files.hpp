// A model program's uses of files as the engine takes them.
#pragma once

#include "simcore/base/ids.hpp"
#include "tests/core/program.hpp"

namespace mpisim::model {

std::string requestFor(RankId rank, const Instruction& instruction, std::int64_t file);
std::uint32_t resultOf(const Instruction& instruction, Bytes reply);

}  // namespace mpisim::model
