#!/usr/bin/env bash
# Checks the built Lake project in this folder, and leaves comment.md and site/ in the folder $1.
# BASE, if set, is the git revision to compare with. SITE, if set, asks for the site.
set -euo pipefail
out=$1
mkdir -p "$out"
output() { echo "$1" >>"${GITHUB_OUTPUT:-/dev/null}"; }
# The store is cached as files, so nothing may hold it open.
trap 'mcl daemon stop >/dev/null 2>&1 || true' EXIT

build() {
	if grep -q '"name": *"mathlib"' lake-manifest.json; then lake exe cache get; fi
	lake build
}

flags=()
if [ -n "${BASE:-}" ]; then
	base=$(git rev-parse --verify "$BASE^{commit}")
	flags=(--base "$base")
	if ! mcl checkout "$base" --dry-run >/dev/null 2>&1; then
		echo "The base has not been checked in this store, so it is built and checked first."
		change=$(git symbolic-ref -q --short HEAD || git rev-parse HEAD)
		git checkout -q --detach "$base"
		build
		# The base's own findings are not this change's.
		mcl ci >"$out/base.txt" || [ $? = 1 ]
		git checkout -q "$change"
		build
	fi
fi

status=0
mcl ci "${flags[@]}" --markdown "$out/comment.md" || status=$?
[ ! -s "$out/comment.md" ] || output report=true

if [ "$status" = 0 ] && [ -n "${SITE:-}" ]; then
	if [[ $(mcl list --json) == *'"name"'* ]]; then
		# The release is made in a copy, so that the cached store does not gather one for each commit.
		mcl backup "$out/store"
		mcl -C "$out/store" release build "$(git rev-parse --short=12 HEAD)" -o "$out/release.mclpack"
		mcl export site "$out/release.mclpack" -o "$out/site"
		output site=true
	else
		echo "The project has no claims, so there is no site."
	fi
fi
exit "$status"
