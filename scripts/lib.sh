# Set-up shared by the scripts, which set $root to the checkout before they read this.

die() {
	echo "Error: $*" >&2
	exit 1
}

has() {
	PATH="$PATH:/usr/sbin" command -v "$1" >/dev/null 2>&1
}

# The only thing that runs under sudo.
apt_install() {
	has apt-get ||
		die "This system has no apt. Install its equivalent of: $*. Or use Docker Compose (docs/setup.md)."
	sudo=
	if [ "$(id -u)" != 0 ]; then
		has sudo || die "Ask an administrator to run: apt-get install $*"
		sudo=sudo
	fi
	echo "Installing with apt: $*" >&2
	apt="$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3"
	# One broken third-party source must not stop us; the install fails if it matters.
	$apt update >&2 || true
	$apt install -y --no-install-recommends "$@" >/dev/null || die "apt could not install: $*"
}

missing_php_packages() {
	modules=$(php -m 2>/dev/null) || printf ' php-cli'
	for need in intl:php-intl mbstring:php-mbstring xmlreader:php-xml pdo_sqlite:php-sqlite3 "$@"; do
		printf '%s\n' "$modules" | grep -qx "${need%:*}" || printf ' %s' "${need#*:}"
	done
}

# Sets $python to one that can run the locked packages, or stops.
choose_python() {
	if has sw_vers && [ "$(sw_vers -productVersion | cut -d . -f 1)" -lt 15 ]; then
		die "macOS 15 or later is needed: faiss-cpu has no build for this one. Or use Docker Compose (docs/setup.md)."
	fi
	has python3 || apt_install python3 python3-venv
	for python in python3 python3.13 python3.12 python3.11; do
		if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
			return
		fi
	done
	die "Python 3.11 or later is needed, and python3 is $(python3 -V)." \
		"Install python3.11, 3.12 or 3.13 beside it, or use Docker Compose (docs/setup.md)."
}

ensure_php() {
	[ -z "$(missing_php_packages)" ] || install_php
	# The wiki runs without the Markdown library too.
	if has apt-get && [ ! -e /usr/share/php/League/CommonMark ]; then
		(apt_install php-league-commonmark) || echo "Until then, imported notes show as typed." >&2
	fi
}

install_php() {
	# PHP is of no use on a system that cannot run the rest.
	[ -x "$root/.venv/bin/python" ] || choose_python
	# The wiki runs without these extras, so they never cause an installation themselves:
	# APCu and cURL make it faster, and Composer fetches Page Forms.
	apt_install $(missing_php_packages apcu:php-apcu curl:php-curl) $(has composer || echo composer unzip)
}

make_venv() {
	choose_python
	"$python" -c 'import ensurepip' 2>/dev/null || apt_install "$python-venv"
	"$python" -m venv --clear "$root/.venv"
}

lock_stamp() {
	echo "$root $(cat "$root/requirements/$1.txt" "$root/pyproject.toml" | cksum)"
}

# Installs requirements/$1.txt and this checkout into .venv, unless they are there already.
ensure_python() (
	venv=$root/.venv
	if has flock; then
		exec 9<"$root/pyproject.toml"
		flock 9
	fi
	if [ -x "$venv/bin/python" ] && [ "$(cat "$venv/installed-$1" 2>/dev/null)" = "$(lock_stamp "$1")" ]; then
		return
	fi
	# A copied or moved checkout brings a .venv that still points at the old one.
	{ [ -x "$venv/bin/python" ] && grep -qsF "$venv/bin/python" "$venv/bin/pip"; } || make_venv
	echo "Installing the Python packages of requirements/$1.txt into .venv" >&2
	pip() { "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps "$@" >&2; }
	pip --require-hashes -r "$root/requirements/$1.txt"
	pip --no-build-isolation --editable "$root"
	"$venv/bin/python" -m compileall -q "$root/adapter"
	# Each lock holds the ones before it.
	for lock in base semantic dev; do
		lock_stamp "$lock" >"$venv/installed-$lock"
		[ "$lock" != "$1" ] || break
	done
)

docker_is_rootless() {
	docker info --format '{{.SecurityOptions}}' 2>/dev/null | grep -q name=rootless
}

# Whom a container must run as to own what the caller owns.
caller_in_containers() {
	if docker_is_rootless; then echo 0:0; else echo "$(id -u):$(id -g)"; fi
}

refuse_snap_docker() {
	case $(docker info --format '{{.DockerRootDir}}') in /var/snap/*)
		die "Docker from snap cannot start containers that have no-new-privileges, as these do." \
			"Install Docker Engine with apt instead."
		;;
	esac
}

# Runs an s3rm command on the checkout's .env, with Docker when there is no Python set-up here.
s3rm_on_checkout() (
	! docker_is_rootless || export S3RM_CONTAINER_USER="${S3RM_CONTAINER_USER:-0:0}"
	if [ ! -x "$root/.venv/bin/s3rm" ] && docker info >/dev/null 2>&1; then
		refuse_snap_docker
		echo "Building the adapter's image" >&2
		image=$(docker build --quiet --target adapter --file "$root/deploy/Dockerfile" "$root")
		docker run --rm --user "$(caller_in_containers)" --env S3RM_CONTAINER_USER \
			--volume "$root:/lab" "$image" s3rm "$@" --data /lab
	else
		ensure_python base
		"$root/.venv/bin/s3rm" "$@" --data "$root"
	fi
)
