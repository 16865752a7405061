# shellcheck shell=bash
# Fresh installs of Debian in a folder, for this processor or for AArch64. The folder is $root.
source scripts/lib/debian.sh

root='' shared='' processor=$(uname -m)
# It has pages of 4, 16 and 64 KiB, but neither pointer authentication nor SVE, which are slow to emulate.
emulated_cpu=neoverse-n1

# Prints a path from the command line as an absolute one, now that the script has left the user's folder.
absolute() { (cd "$OLDPWD" && realpath -m "$1"); }

# Installs what "[--mirror URL] [--root FOLDER] [--processor NAME] RELEASE" asks for, and leaves the rest in $arguments.
install_requested_root() {
  while [[ ${1:-} == -* ]]; do
    case "$1 $#" in
      *" 1") refuse "$1 needs a value" ;;
      "--mirror "*) DEBIAN_MIRROR=$2 ;;
      "--root "*) root=$(absolute "$2") ;;
      "--processor "*) processor=$2 ;;
      *) refuse "unknown option $1" ;;
    esac
    shift 2
  done
  (($# > 0)) || refuse "name a release, such as bookworm or trixie"
  # shellcheck disable=SC2034 # the scripts use it
  release=$1 arguments=("${@:2}")
  install_root "$release" "$processor"
}

# Lets this machine start AArch64 programs. Installing qemu-user-static does the same, but only under systemd.
register_emulator() {
  local formats=/proc/sys/fs/binfmt_misc
  [[ -e $formats/register ]] || mount -t binfmt_misc binfmt_misc $formats
  [[ -e $formats/qemu-aarch64 ]] || cat /usr/lib/binfmt.d/qemu-aarch64.conf >$formats/register
}

# install_root RELEASE PROCESSOR fills $root, or a temporary folder if that is empty.
install_root() {
  local release=$1 processor=$2 options=(--variant=minbase) mirror
  ((EUID == 0)) || refuse "only root can install a system"
  install_missing debootstrap
  if [[ $processor != "$(uname -m)" ]]; then
    [[ $processor == aarch64 ]] || refuse "the processor can be $(uname -m) or aarch64, not $processor"
    install_listed emulation
    register_emulator
    options+=(--arch=arm64)
  fi
  if [[ -z $root ]]; then
    root=$(mktemp -d)
    trap 'rm -rf --one-file-system "$root"' EXIT
  fi
  # Only a folder that this function has made is ever written to again.
  local stamp=$root/mpisim-root.$release.$processor
  [[ ! -f $stamp ]] || return 0
  [[ ! -e $root || -z $(ls -A "$root") ]] || refuse "$root is neither empty nor an earlier root of $release for $processor"
  mirror=$(debian_mirror)
  mkdir -p "$root"
  chmod 755 "$root"
  echo "Installing $release for $processor in $root"
  QEMU_CPU=$emulated_cpu debootstrap "${options[@]}" "$release" "$root" "$mirror" | sed '/^I: /d'
  touch "$stamp"
}

# Runs a command in the root. If $shared names a folder of this machine, it starts there. The mounts end with their
# namespace. In a plain chroot, the sandboxes under test could not make theirs.
in_root() {
  # shellcheck disable=SC2016 # the inner shell expands these
  shared=$shared unshare --mount --pid --fork --kill-child bash -euc '
    mount --bind "$0" "$0"
    cd "$0"
    mount -t proc proc proc
    mount --rbind /dev dev
    mount --rbind /sys sys
    [[ -z $shared ]] || mount --bind --mkdir "$shared" ".$shared"
    pivot_root . mnt
    umount --lazy /mnt
    cd "${shared:-/}"
    exec env -i HOME=/root PATH=/usr/sbin:/usr/bin ${http_proxy:+"http_proxy=$http_proxy"} "$@"' \
    "$root" "QEMU_CPU=$emulated_cpu" "$@"
}

# Installs packages in the root, unless it has them.
add_to_root() {
  local present
  present=$(dpkg-query --admindir "$root/var/lib/dpkg" -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
  printf '%s\n' "$@" | grep -qvxF "$present" || return 0
  echo "Installing in $root: $*"
  in_root apt-get update -qq
  in_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o Dpkg::Options::=--force-unsafe-io "$@" >/dev/null
  in_root apt-get clean
}

# Sets $root to a kept AArch64 install of this machine's release, with the named lists of packages.
use_aarch64_root() {
  local packages
  root=${root:-$cache/root-$host_release-aarch64}
  install_root "$host_release" aarch64
  mapfile -t packages < <(listed "$@")
  add_to_root "${packages[@]}"
}
