# shellcheck shell=bash
# An emulated AArch64 machine, with a real kernel, whose files are those of $root and of the folder $shared, if any.
source scripts/lib/roots.sh

kernel=$host_release/linux-image-arm64 cores=1 clock=instructions out=''

# Fills the folder $1 with what the machine boots from. The rest is the command that it will run.
make_boot_files() {
  local boot=$1 files=$1/files image=$kernel unpacked module count=10
  shift
  mkdir -p "$files"/{bin,modules}
  if [[ ! -f $kernel ]]; then
    [[ $kernel == */linux-image-* ]] || refuse "the kernel $kernel is neither a file nor RELEASE/PACKAGE"
    unpacked=$(unpack_arm64 "${kernel%/*}" "${kernel#*/}" "${kernel#*/}")
    image=$(echo "$unpacked"/boot/vmlinuz-*)
    local modules=(--dirname "$unpacked" --set-version "${image##*/vmlinuz-}")
    [[ -f $unpacked/lib/modules/${modules[3]}/modules.dep ]] || /sbin/depmod --basedir "$unpacked" "${modules[3]}"
    while read -r module; do
      xz --decompress --force --stdout "$module" >"$files/modules/$count.ko"
      count=$((count + 1))
    done < <(/sbin/modprobe "${modules[@]}" --show-depends --all virtio_pci 9pnet_virtio 9p overlay |
      awk '$1 == "insmod" && !seen[$2]++ { print $2 }')
  fi
  cp "$image" "$boot/kernel"
  unpacked=$(unpack_arm64 "$host_release" busybox busybox-static)
  cp "$unpacked/bin/busybox" "$files/bin"
  ln -s busybox "$files/bin/sh"
  cp scripts/lib/guest-init "$files/init"
  [[ -z $shared ]] || echo "$shared" >"$files/shared.path"
  echo "cd /${shared@Q} && exec env -i HOME=/root PATH=/usr/sbin:/usr/bin ${*@Q}" >"$files/job"
  (cd "$files" && find . | cpio --create --format=newc --quiet) >"$boot/initrd"
}

# Boots the machine, runs a command as in_root would, and returns its status. The machine has no network.
in_guest() (
  boot=$(mktemp -d)
  trap 'rm -rf "$boot"' EXIT
  make_boot_files "$boot" "$@"
  out=${out:-$boot/out}
  mkdir -p "$out"
  rm -f "$out/.status"
  # With a nanosecond for each instruction, no time limit depends on how slow or busy the host is.
  [[ $clock == real ]] && timing=() || timing=(-icount shift=0)
  shares=()
  share() { shares+=(-virtfs "local,security_model=none,multidevs=remap,mount_tag=$1,path=${2//,/,,},readonly=$3"); }
  share root "$root" on
  share out "$out" off
  [[ -z $shared ]] || share shared "$shared" on
  qemu-system-aarch64 -machine virt,gic-version=3 -cpu "$emulated_cpu" -smp "$cores" -m 8G \
    -accel tcg,tb-size=1024 "${timing[@]}" -nodefaults -display none -serial stdio -no-reboot \
    -kernel "$boot/kernel" -initrd "$boot/initrd" \
    -append 'console=ttyAMA0 loglevel=1 panic=-1 mitigations=off init_on_alloc=0 audit=0 cryptomgr.notests' \
    "${shares[@]}" </dev/null
  [[ -s $out/.status ]] || refuse "the emulated machine stopped before its command ended"
  status=$(<"$out/.status")
  rm "$out/.status"
  exit "$status"
)
