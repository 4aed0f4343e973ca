# shellcheck shell=bash
# Installs what the README's two commands lack. Sourced from the top of the repository.
# It asks for root only if a Debian package is missing, and stops where apt would remove another.

need_packages() {
	local package missing=() as_root=()
	for package; do
		# shellcheck disable=SC2016 # dpkg-query expands this itself
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
			missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	if [ "$(id -u)" != 0 ]; then
		if ! command -v sudo >/dev/null; then
			echo "error: there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
			return 2
		fi
		as_root=(sudo)
	fi
	# Two scripts may run at once, and apt does not wait for its own lock.
	flock scripts/install.sh "${as_root[@]}" apt-get update -qq
	flock scripts/install.sh "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --yes --no-remove --no-install-recommends "${missing[@]}"
}

rust_version_of() {
	sed -n 's/^rust-version = "\(.*\)"$/\1/p' "$1"
}

# is_at_least OLDEST TEXT: the text starts with a version, and may go on after it.
is_at_least() {
	printf '%s\n' "$1" "${2%%[[:space:]]*}" | sort --version-sort --check=quiet
}

has_recent_cargo() {
	local version
	version=$(cargo --version 2>/dev/null) && is_at_least "$(rust_version_of Cargo.toml)" "${version#cargo }"
}

# Debian 12 and 13 keep a recent Rust for their browsers, under other names. Elsewhere it takes rustup.
need_rust() {
	need_packages ca-certificates gcc libc6-dev
	PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
	has_recent_cargo && return
	if ! command -v rustup >/dev/null && grep -Eqx 'VERSION_CODENAME=(bookworm|trixie)' /etc/os-release; then
		need_packages cargo-web
	else
		command -v rustup >/dev/null || need_packages rustup
		rustup toolchain install --no-self-update stable
		export RUSTUP_TOOLCHAIN=stable
	fi
}

# For the example that uses bindgen.
need_libclang() {
	need_packages libclang1-19 libclang-common-19-dev
}

need_rust_linters() {
	if cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1; then
		return
	elif command -v rustup >/dev/null; then
		rustup component add rustfmt clippy
	else
		need_packages rustfmt-web rust-web-clippy
	fi
}

# What Debian does not package is installed here, where it needs no root.
unpackaged=${XDG_CACHE_HOME:-$HOME/.cache}/usdt-kit-scripts

# Installs packages from PyPI, for `$python` to use.
need_python_packages() {
	python=$unpackaged/python/bin/python
	need_packages ca-certificates python3-venv
	"$python" -m pip --version >/dev/null 2>&1 || /usr/bin/python3 -m venv --clear "$unpackaged/python"
	"$python" -m pip install --quiet --only-binary :all: "$@"
}

# This is the conda project's own library. Its interface still changes between versions.
need_rattler() {
	need_python_packages py-rattler==0.30.0
}

need_micromamba() {
	PATH=$PATH:$unpackaged/micromamba/bin
	command -v micromamba >/dev/null && return
	need_rattler
	RATTLER_CACHE_DIR=$unpackaged/downloads "$python" scripts/get_micromamba.py "$unpackaged/micromamba"
}

has_rust_targets() {
	local target
	for target; do
		compgen -G "$(rustc --print target-libdir --target "$target")/libstd-*.rlib" >/dev/null || return
	done
}

is_rustups() {
	[ "$(rustup which rustc 2>/dev/null)" = "$(rustc --print sysroot)/bin/rustc" ]
}

# The targets of the profile `world` that `quick` lacks.
later_rust_targets=({riscv64gc,s390x,powerpc64le,i686}-unknown-linux-gnu armv7-unknown-linux-gnueabihf)

# Without rustup, `usdt setup` fetches Debian's rustc for each.
prefer_own_rust_targets() {
	has_rust_targets "${later_rust_targets[@]}" || ! is_rustups || rustup target add "${later_rust_targets[@]}"
}

# Only rustup can add targets to the Rust in use. Without it, conda-forge's Rust and clippy come first in PATH.
need_rust_targets() {
	local version=1.93.1 target packages=()
	has_rust_targets "$@" && return
	if is_rustups; then
		rustup target add "$@"
		return
	fi
	PATH=$unpackaged/rust-$version/bin:$PATH
	has_rust_targets "$@" && return
	need_micromamba
	for target; do
		packages+=("rust-std-$target=$version")
	done
	micromamba create --yes --quiet --override-channels --channel conda-forge \
		--root-prefix "$unpackaged/downloads" --prefix "$unpackaged/rust-$version" "rust=$version" "${packages[@]}"
	hash -r
}

# Older versions do not know the runners that the workflow names.
need_actionlint() {
	local oldest=1.7.7 version
	PATH=$unpackaged/actionlint/bin:$PATH
	version=$(actionlint --version 2>/dev/null) && is_at_least "$oldest" "${version#v}" && return
	need_micromamba
	micromamba create --yes --quiet --override-channels --channel conda-forge \
		--root-prefix "$unpackaged/downloads" --prefix "$unpackaged/actionlint" "actionlint>=$oldest"
	hash -r
}

build_usdt() {
	[ -n "${USDT_IS_BUILT:-}" ] || cargo build --locked --bin usdt "$@"
}

usdt() {
	build_usdt --quiet
	"${CARGO_TARGET_DIR:-target}/debug/usdt" "$@"
}

# Takes the arguments of `usdt test`.
need_packages_for() {
	local packages
	build_usdt
	# What some packages lack shows only once they are installed.
	for _ in first second; do
		packages=$(usdt doctor "$@" --packages)
		# shellcheck disable=SC2086 # one package a line
		need_packages $packages
	done
}

need_tools() {
	need_packages_for "$@"
	usdt setup "$@"
}
