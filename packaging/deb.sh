#!/usr/bin/env bash
# Usage: deb.sh BUILD-FOLDER OUTPUT-FOLDER
# Packs a finished build as a .deb, and prints the package's path.
set -euo pipefail
shopt -s inherit_errexit nullglob
umask 022

build=$(realpath "$1")
output=$(realpath "$2")
source=$(dirname "$(realpath "$0")")/..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# An installed tree can be moved, so whatever the build's prefix is, it becomes /usr.
meson install -C "$build" --no-rebuild --strip --quiet --destdir "$scratch/staged" >&2
tree=debian/libaccel
mkdir -p $tree/DEBIAN
header=$(find staged -path '*/include/accel.h')
mv "${header%/include/accel.h}" $tree/usr
install -D -m 644 "$source/LICENSE" $tree/usr/share/doc/libaccel/copyright
cp -r "$source"/{README.md,CHANGELOG.md,docs} $tree/usr/share/doc/libaccel
gzip -9n $tree/usr/share/man/man1/*

# What only the MPI back end links is suggested: the other devices work without it.
mapfile -t needed < <(find $tree/usr/{bin,lib*} -type f -executable ! -name '*_mpi*')
mapfile -t optional < <(find $tree/usr/{bin,lib*} -type f -executable -name '*_mpi*')
touch debian/control
dependencies=$(dpkg-shlibdeps -O --warnings=0 -xlibaccel -l"$(dirname "$(find $tree -name libaccel.so)")" \
    --ignore-missing-info -dDepends "${needed[@]}" -dSuggests "${optional[@]}")
field() {
    sed -n "s/^shlibs:$1=//p" <<<"$dependencies"
}
# The compiler runs these programs, and the code that it makes loads SLEEF.
tools=
if [[ $(find $tree -name accel-compiler) ]]; then tools=', clang-19, binutils, libsleef3'; fi

version=$($tree/usr/bin/accel --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
echo 'activate-noawait ldconfig' >$tree/DEBIAN/triggers
grep -v ': $' >$tree/DEBIAN/control <<END
Package: libaccel
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-libaccel}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk $tree/usr | cut -f1)
Depends: $(field Depends)$tools
Suggests: $(field Suggests)
Section: devel
Priority: optional
Description: run OpenCL C and CUDA C++ kernels on a GPU or the CPU
 The library with its headers, back ends and kernel compiler, and the accel
 command, which runs, profiles, tunes and ships kernels.
END
package=$output/libaccel_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zzstd --build $tree "$package" >&2
echo "$package"
