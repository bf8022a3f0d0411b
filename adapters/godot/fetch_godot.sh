#!/usr/bin/env bash
# Unpacks Debian testing's Godot 4 into DIR without touching the system, and writes DIR/godot.
# usage: fetch_godot.sh DIR      then: DIR/godot --headless --no-header --path PROJECT -s SCRIPT.gd
set -euo pipefail
mkdir -p "${1:?usage: fetch_godot.sh DIR}"
dir=$(realpath "$1")
mkdir -p "$dir"/apt/{lists/partial,cache/archives/partial,none} "$dir/root"
: >"$dir/apt/status"
apt-get -qq update
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | sed -n 1p)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >"$dir/apt/sources.list"
apt=(apt-get -qq -o Dir::Etc::sourcelist="$dir/apt/sources.list" -o Dir::Etc::sourceparts="$dir/apt/none"
  -o Dir::State::lists="$dir/apt/lists" -o Dir::State::status="$dir/apt/status" -o Dir::Cache="$dir/apt/cache")
"${apt[@]}" update
"${apt[@]}" install -y --download-only --no-install-recommends godot
for deb in "$dir"/apt/cache/archives/*.deb; do dpkg-deb -x "$deb" "$dir/root"; done
rm -rf "$dir/apt"
lib=$dir/root/usr/lib/$(uname -m)-linux-gnu
cat >"$dir/godot" <<LAUNCHER
#!/bin/sh
exec $(echo "$lib"/ld-linux-*.so.*) --library-path $lib:$lib/pulseaudio $dir/root/usr/bin/godot "\$@"
LAUNCHER
chmod +x "$dir/godot"
"$dir/godot" --headless --version
