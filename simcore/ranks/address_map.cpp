#include "simcore/ranks/address_map.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

namespace mpisim {
namespace {

bool hasAddressesOf(unsigned bits) {
  const Address wanted = Address{1} << (bits - 1);
  const long got = machine::systemCall(SYS_mmap, wanted, machine::pageSize(), PROT_NONE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (!machine::failed(got)) machine::systemCall(SYS_munmap, got, machine::pageSize());
  return got == -EEXIST || static_cast<Address>(got) == wanted;
}

}  // namespace

AddressMap widestMapThatFits() {
  if (hasAddressesOf(kWideMap.bits)) return kWideMap;
  for (unsigned bits = kWideMap.bits - 1; bits >= kFewestAddressBits; --bits) {
    if (hasAddressesOf(bits)) return narrowMap(bits);
  }
  // Without a heap, nothing else of mpisim can say so.
  constexpr std::string_view kMessage =
      "mpisim: error: this system gives a process less than the 512 GiB of addresses (39 bits) that mpisim "
      "needs\n";
  machine::systemCall(SYS_write, STDERR_FILENO, kMessage.data(), kMessage.size());
  machine::systemCall(SYS_exit_group, 2);
  __builtin_trap();
}

}  // namespace mpisim
