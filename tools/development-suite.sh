#!/usr/bin/env bash
# For scripts that take packages from Debian's or Ubuntu's development suite, since the stable
# releases have none that are recent enough. 'unpack PACKAGE...' adds packages to $scratch/tree,
# which the script moves to $prefix once it is whole. Nothing is installed outside it.
: "${prefix:?}"

# shellcheck source=/dev/null
case $(. /etc/os-release && echo "$ID ${ID_LIKE-}") in
  *ubuntu*) label=Ubuntu suite=devel components='main universe' keyring=ubuntu-archive-keyring ;;
  *) label=Debian suite=sid components=main keyring=debian-archive-keyring ;;
esac
# shellcheck disable=SC2016
find_mirror() { apt-get indextargets --format '$(REPO_URI)' "Label: $label" | sed -n 1p; }
[[ -n $(find_mirror) ]] || "$(dirname "${BASH_SOURCE[0]}")/install-packages"
mirror=$(find_mirror)
if [[ -z $mirror ]]; then
  echo "apt knows no $label mirror; set Kokkos_ROOT to your own Kokkos" >&2
  exit 1
fi

mkdir -p "$(dirname "$prefix")"
scratch=$(mktemp -d "$prefix.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"/{state/partial,debs,tree}
echo "deb [signed-by=/usr/share/keyrings/$keyring.gpg] $mirror $suite $components" >"$scratch/list"
cat >"$scratch/apt.conf" <<END
Dir::Etc::SourceList "$scratch/list";
Dir::Etc::SourceParts "-";
Dir::State::Lists "$scratch/state";
Dir::State::status "/dev/null";
Dir::Cache "$scratch";
APT::Architecture "${ARCHITECTURE:-$(dpkg --print-architecture)}";
APT::Architectures "${ARCHITECTURE:-$(dpkg --print-architecture)}";
APT::Sandbox::User "$(id -un)";
END
unpack() {
  (cd "$scratch/debs" && apt-get -qq -c "$scratch/apt.conf" download "$@")
  for package in "$@"; do dpkg-deb --extract "$scratch/debs/${package}"_*.deb "$scratch/tree"; done
}
# Usage: unpack_runtime NAME
# Adds the shared library that the package NAME-dev needs, whose name has a version.
unpack_runtime() {
  unpack "$(dpkg-deb --field "$scratch/debs/$1"-dev_*.deb Depends | grep -oE "$1[0-9][^ ,]*")"
}

apt-get -qq -c "$scratch/apt.conf" update
