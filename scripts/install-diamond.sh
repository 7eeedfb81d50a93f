#!/bin/sh
# Install DIAMOND where the package manager has it. It is optional, so this asks for no password,
# never fails, and tries only once for each checkout.
set -u

tried=.venv/tried-diamond
command -v diamond >/dev/null 2>&1 || [ -e "$tried" ] && exit 0
touch "$tried"
echo "DIAMOND is missing: trying this machine's package manager." >&2

[ "$(id -u)" = 0 ] && root=env || root="sudo -n"
if command -v apt-get; then
    $root apt-get update -qq
    $root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y diamond-aligner
elif command -v brew; then
    brew install diamond
elif command -v dnf; then
    $root dnf install -y diamond
fi >/dev/null 2>&1

command -v diamond >/dev/null 2>&1 || echo "DIAMOND was not installed: the embedded search will serve." >&2
