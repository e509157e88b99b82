# Sourced by the bash scripts in bin/. Sets $checkout to the top of the checkout.

checkout=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)

# build_if_needed MODULE
# Packages the module and those it needs, unless no source has changed since the last time.
# Maven is quiet, writes only to standard error, and leaves standard input to the caller.
build_if_needed() {
  local module=$1 target=$checkout/$1/target
  is_built "$module" && return
  if ! command -v mvn >/dev/null; then
    echo "Building Backspool needs Maven, and there is no mvn on the PATH." >&2
    return 1
  fi
  mkdir -p "$target" "$checkout/target" || return
  (
    # Both ends of a pipeline may get here at once.
    if command -v flock >/dev/null; then
      flock 9
      is_built "$module" && exit
    fi
    echo "Building $module..."
    # The stamp is older than the build, so an edit made meanwhile is not missed.
    touch "$target/.building"
    # Some builds of Maven print colour resets even in batch mode.
    set -o pipefail
    cd "$checkout" &&
      mvn -q -B -Dquick -DskipTests -pl "$module" -am package 9>&- 2>&1 | sed $'s/\033\\[[0-9;]*m//g' &&
      mv "$target/.building" "$target/.built"
  ) </dev/null >&2 9>"$checkout/target/.build-lock"
}

is_built() {
  local stamp=$checkout/$1/target/.built
  [ -f "$stamp" ] &&
    [ -z "$(find "$checkout"/pom.xml "$checkout"/*/pom.xml "$checkout"/*/src/main -newer "$stamp" -print -quit)" ]
}
