#!/bin/sh
# Install the browser and the GFF3 validator that the tests use. Without them, those tests skip.
set -eu

missing=
command -v chromium >/dev/null 2>&1 || missing="chromium fonts-liberation"
command -v gt >/dev/null 2>&1 || missing="$missing genometools"
[ -z "$missing" ] && exit 0

[ "$(id -u)" = 0 ] && root=env || root=sudo
$root apt-get update -qq
# shellcheck disable=SC2086
$root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends $missing >/dev/null
