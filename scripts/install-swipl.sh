#!/bin/sh
# Install SWI-Prolog with the machine's package manager, unless it is there already.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

has swipl && exit 0
echo "SWI-Prolog (swipl) is missing: installing it with this machine's package manager." >&2

if has apt-get; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends swi-prolog-nox
elif has brew; then
    brew install swi-prolog
elif has dnf; then
    as_root dnf install -y /usr/bin/swipl
elif has pacman; then
    as_root pacman -S --noconfirm swi-prolog
elif has conda; then
    conda install -y -c conda-forge swi-prolog
else
    echo "No package manager found. Get SWI-Prolog 9 or later from https://www.swi-prolog.org/download/stable" >&2
    exit 1
fi
