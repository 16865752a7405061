// Marks each line of output with the rank that wrote it, as `mpiexec -l` does.
#pragma once

#include <array>

#include "mpi_shim/worker/output_buffer.hpp"
#include "simcore/job/job.hpp"
#include "simcore/timing/hardware.hpp"

namespace mpisim {

class LinePrefixes {
 public:
  LinePrefixes(const OutputOptions& options, OutputBuffer& output) : options_(options), output_(output) {}

  // Without hardware, all ranks are on one node.
  void placeOn(Hardware& hardware) { hardware_ = &hardware; }
  void print(RankId rank, int stream, std::string_view text);

 private:
  static constexpr RankId kNobody = -1;

  std::string expanded(std::string_view pattern, RankId rank) const;

  const OutputOptions& options_;
  OutputBuffer& output_;
  Hardware* hardware_ = nullptr;
  std::array<RankId, 3> midLine_{kNobody, kNobody, kNobody};  // by stream: whose line is unfinished
};

}  // namespace mpisim
