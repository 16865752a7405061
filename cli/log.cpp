#include "cli/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdlib>

namespace mpisim {

void logStep(const std::string& text) {
  if (std::getenv("MPISIM_LOG") == nullptr) return;
  static spdlog::logger logger("mpisim", std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger.log(spdlog::level::info, spdlog::string_view_t(text));
}

}  // namespace mpisim
