# shellcheck shell=bash
# Sourced by the scripts that test on a fresh install of Debian. It takes their first arguments,
# [--mirror URL] [--root FOLDER] RELEASE, and installs that release in $root.

refuse() {
  echo "$(basename "$0"): $1" >&2
  exit 2
}

mirror='' root=''
while [[ ${1:-} == -* ]]; do
  case "$1 $#" in
    *" 1") refuse "$1 needs a value" ;;
    "--mirror "*) mirror=$2 ;;
    "--root "*) root=$(realpath -m "$2") ;;
    *) refuse "unknown option $1" ;;
  esac
  shift 2
done
(($# > 0)) || refuse "name a release, such as bookworm or trixie"
((EUID == 0)) || refuse "only root can install a system"
release=$1
shift
cd "$(dirname "$0")/.."

if [[ -z $root ]]; then
  root=$(mktemp -d)
  trap 'rm -rf --one-file-system "$root"' EXIT
fi

# Only a folder that this script has made is ever written to again.
stamp=$root/test-release.$release
if [[ ! -f $stamp ]]; then
  [[ ! -e $root || -z $(ls -A "$root") ]] || refuse "$root is neither empty nor an earlier root for $release"
  # shellcheck disable=SC2016 # apt fills in the field
  [[ -n $mirror ]] || mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [[ -n $mirror ]] || refuse "apt knows no Debian mirror; run apt-get update, or give --mirror"
  mkdir -p "$root"
  chmod 755 "$root"
  echo "Installing $release in $root"
  debootstrap --variant=minbase "$release" "$root" "$mirror" | sed '/^I: /d'
  touch "$stamp"
fi

# Runs a command in the root. The mounts end with their namespace. In a plain chroot, the sandboxes under test
# could not make theirs.
in_root() {
  # shellcheck disable=SC2016 # the inner shell expands these
  unshare --mount --pid --fork --kill-child bash -euc '
    mount --bind "$0" "$0"
    cd "$0"
    mount -t proc proc proc
    mount --rbind /dev dev
    mount --rbind /sys sys
    pivot_root . mnt
    umount --lazy /mnt
    exec env -i HOME=/root PATH=/usr/sbin:/usr/bin ${http_proxy:+"http_proxy=$http_proxy"} "$@"' "$root" "$@"
}
