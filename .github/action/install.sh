#!/usr/bin/env bash
# Puts the runner on the job's PATH. A version tag gets that release's archive. Any other
# reference, or a system that has no archive, gets a build of the action's own source.
set -euo pipefail

home=$RUNNER_TEMP/runner-install
if command -v cygpath >/dev/null; then home=$(cygpath "$home"); fi

archive_name() {
    case $RUNNER_OS-$RUNNER_ARCH in
        Linux-X64) echo runner-x86_64-linux.tar.gz ;;
        Linux-ARM64) echo runner-aarch64-linux.tar.gz ;;
        macOS-ARM64) echo runner-aarch64-macos.tar.gz ;;
        Windows-X64) echo runner-x86_64-windows.zip ;;
    esac
}

download() {
    local archive=$1
    cd "$home"
    curl --fail --silent --show-error --location --retry 3 \
        --remote-name "$RELEASES/$VERSION/$archive" --remote-name "$RELEASES/$VERSION/$archive.sha256"
    if command -v sha256sum >/dev/null; then
        sha256sum --check "$archive.sha256"
    else
        shasum --algorithm 256 --check "$archive.sha256"
    fi
    case $archive in
        *.zip) unzip -q "$archive" ;;
        *) tar -xzf "$archive" ;;
    esac
    mv runner bin
}

# A job may use the action more than once.
if [[ ! -d $home/bin ]]; then
    mkdir -p "$home"
    archive=$(archive_name)
    if [[ -n $archive && $VERSION =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
        download "$archive"
    else
        # The job's own choice of Rust, as in a `rust-toolchain` file, may be too old for the runner.
        RUSTUP_TOOLCHAIN=stable cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$home"
    fi
fi
echo "$RUNNER_TEMP/runner-install/bin" >>"$GITHUB_PATH"
