# shellcheck shell=bash
# What the scripts need from Debian's packages. They source this in the root of the checkout.

# For what takes long to fetch, and serves every checkout.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/mpisim
# shellcheck disable=SC2034 # the scripts use it
host_release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)

refuse() {
  echo "$(basename "$0"): $1" >&2
  exit 2
}

# Prints the packages in the named lists of scripts/packages. A name may be a pattern.
listed() {
  local name
  for name; do
    find scripts/packages -name "$name.txt" -exec grep -hv -e '^#' -e '^$' {} +
  done | sort -u
}

install_missing() {
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_listed() {
  local packages
  mapfile -t packages < <(listed "$@")
  install_missing "${packages[@]}"
}

# Where this machine's apt gets Debian, unless DEBIAN_MIRROR says otherwise.
debian_mirror() {
  # shellcheck disable=SC2016 # apt fills in the field
  local mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  [[ -n $mirror ]] || refuse "apt knows no Debian mirror; run apt-get update, or set DEBIAN_MIRROR"
  echo "$mirror"
}

# unpack_arm64 RELEASE NAME PACKAGE... unpacks arm64 packages, with all that they depend on, and prints their folder.
# It has an apt of its own and installs nothing, so it needs no root and cannot disturb this machine's packages.
unpack_arm64() (
  set -e
  release=$1 folder=$cache/$2-$1-arm64
  shift 2
  mkdir -p "$cache"
  exec 9>"$folder.lock"
  flock 9
  if [[ $(cat "$folder/unpacked" 2>/dev/null) != "$*" ]]; then
    echo "Unpacking arm64 packages of $release in $folder" >&2
    mirror=$(debian_mirror)
    rm -rf "$folder"
    apt=$folder/apt
    mkdir -p "$apt"/{lists,archives}/partial
    touch "$apt/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" >"$apt/sources.list"
    apt_get=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)"
      -o "Dir::State=$apt" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt"
      -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=- -o Debug::NoLocking=true)
    "${apt_get[@]}" update --error-on=any >&2
    "${apt_get[@]}" install --yes --download-only --no-install-recommends "$@" >&2
    mkdir -p "$folder"/usr/{bin,lib,sbin}
    ln -s usr/{bin,lib,sbin} "$folder"
    for package in "$apt"/archives/*.deb; do
      dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --directory "$folder"
    done
    rm -rf "$apt"
    # An absolute link would lead to this machine's own file.
    find "$folder" -lname '/*' -printf '%l\0%p\0' | while read -rd '' target && read -rd '' link; do
      ln -sfn "$folder$target" "$link"
    done
    echo "$*" >"$folder/unpacked"
  fi
  echo "$folder"
)
