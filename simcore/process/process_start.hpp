#pragma once

#include "simcore/ranks/program_layout.hpp"
#include "simcore/relay/channel.hpp"
#include "simcore/relay/engine_link.hpp"
#include "simcore/relay/protocol.hpp"

namespace mpisim::own_process {

// Makes this process a part of the channel's rank. From here on the program may run as that rank.
void start(relay::Channel& channel, const ProgramLayout& layout);
relay::EngineLink& linkToEngine();
// The rank's first words, once libc has been adapted.
relay::PlaceOnNode introduce();

}  // namespace mpisim::own_process
