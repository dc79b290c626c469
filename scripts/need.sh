#!/bin/sh
# Usage: need.sh PROGRAM...
# Installs each program that is not on PATH, or says how to and fails. micromamba comes first,
# because it changes nothing outside .tools/.
set -u
tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
PATH=$PATH:$tools/bin:/usr/sbin

has() {
    for name; do command -v "$name" >/dev/null && return; done
    return 1
}

# The names that would do, and the package in conda-forge, Homebrew and Debian.
describe() {
    names=$1 conda=$1 brew=$1 apt=$1
    case $1 in
        redis-server) names="$1 valkey-server" brew=redis ;;
        redis-cli) conda=redis-server brew=redis apt=redis-tools ;;
        valkey-server) brew=valkey ;;
        chromium) names="$1 chromium-browser google-chrome" conda= ;;
        firefox) names="$1 firefox-esr" conda= apt=firefox-esr ;;
        haproxy) conda= ;;
        grpcurl) apt= ;;
        kubectl) conda=kubernetes-client brew=kubernetes-cli apt=kubernetes-client ;;
        npm) conda=nodejs=26 brew=node ;;
        cc) conda= brew=gcc apt=build-essential ;;
        python3.*) conda=python=${1#python} brew=python@${1#python} apt=$1-venv ;;
    esac
}

# A prefix each, since Redis's and Valkey's packages have files of the same name.
by_micromamba() {
    [ -n "$conda" ] && has micromamba &&
        micromamba create --quiet --yes --prefix "$tools/$1" --override-channels \
            --channel conda-forge "$conda" >/dev/null &&
        mkdir -p "$tools/bin" && ln -sf "../$1/bin/$1" "$tools/bin/$1" &&
        if [ "$1" = npm ]; then ln -sf ../npm/bin/node "$tools/bin/node"; fi
}

by_homebrew() {
    has brew && brew install --quiet "$brew"
}

by_apt() {
    [ -n "$apt" ] && has apt-get && [ "$(id -u)" = 0 ] || return
    apt-get update -qq # One broken source need not stop the install.
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$apt" >/dev/null
}

for program; do
    describe "$program"
    has $names && continue
    echo "Looking for a way to install $program"
    { by_micromamba "$program" || by_homebrew || by_apt; } </dev/null
    has $names && continue
    echo "$program is missing. Install it: ${apt:+sudo apt install $apt, or }brew install $brew" >&2
    exit 1
done
