// The stream of events that the worker writes and the command reads back.
//
// After kTraceMagic come records. Each begins with one byte, and its numbers are LEB128:
//   kDefineOrigin  site, length of the call's name, the name; origins count from 0 in this order
//   a TraceKind    [rank] [time, as 8 raw bytes] origin, operation, request, peer, tag, bytes, link,
//                  and if it carries text, the length of the text and the text
//   kEnd           nothing was lost
// Rank and time are left out where a flag says that they are those of the event before.
#pragma once

#include "simcore/trace/trace_event.hpp"

namespace mpisim::trace_format {

constexpr std::string_view kTraceMagic = "mpisim events 1\n";

constexpr std::uint8_t kKindMask = 0x1f;
constexpr std::uint8_t kSameRank = 0x20;
constexpr std::uint8_t kSameTime = 0x40;
constexpr std::uint8_t kDefineOrigin = 0x80;
constexpr std::uint8_t kEnd = 0x81;

// Added to peers and tags, so that wildcards take one byte.
constexpr std::uint32_t kWildcardBias = 4;

constexpr bool carriesText(TraceKind kind) { return kind == TraceKind::Output || kind == TraceKind::Finding; }

}  // namespace mpisim::trace_format
