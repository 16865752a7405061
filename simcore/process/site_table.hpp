// Turns the addresses of this process into sites, and back.
#pragma once

#include "simcore/ranks/address_space.hpp"
#include "simcore/relay/engine_link.hpp"

namespace mpisim::own_process {

class SiteTable {
 public:
  explicit SiteTable(relay::EngineLink& link) : link_(link) {}

  // An address outside all files gives 0.
  Address siteFor(Address address);
  Address addressOf(Address site);

 private:
  struct File {
    Range memory;
    Address bias = 0;
    Address sharedBias = 0;
  };

  const File* fileAt(Address address) const;
  void update();

  relay::EngineLink& link_;
  std::vector<File> files_;  // by address
  unsigned long long loadsSeen_ = 0;
};

}  // namespace mpisim::own_process
