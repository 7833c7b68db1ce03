#!/usr/bin/env bash
# Makes .venv with the `mpt` command, and adds the extras that are named: sim, train, transcribe or dev.
# It does nothing when nothing that it depends on has changed.
set -euo pipefail
cd "$(dirname "$0")/.."
unset _ROS_WHEELS_BOOTSTRAP_COMPLETE  # another environment's guard would hide this one's libraries
export PIP_COMPILE=0  # Python compiles what it uses, which is a small part of what is installed
route=${ROS_DISTRO:-wheels}
sudo=$([ "$(id -u)" = 0 ] || echo sudo)

# apt's ROS is built for the system's Python. The wheels take the project's, where this machine has it.
if [ "$route" = wheels ]; then
  python=${PYTHON:-$(command -v "python$(cat .python-version)" || echo python3)}
else
  python=${PYTHON:-/usr/bin/python3}
fi

digest() {
  find "$@" -type f -not -name '*.pyc' -print0 | sort -z | xargs -0 sha256sum | sha256sum
}

is_current() {
  [ "$(cat ".venv/$1" 2>/dev/null)" = "$2" ]
}

install_system_packages() {
  if ! command -v g++ >/dev/null || ! command -v git >/dev/null || ! "$python" -c '
import ctypes.util, ensurepip, os, sysconfig
assert ctypes.util.find_library("portaudio")
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null; then
    $sudo apt-get update
    $sudo apt-get install -y g++ git libportaudio2 python3-dev python3-venv
  fi
}

install_ros_packages() {
  if ! command -v rosdep >/dev/null || ! command -v colcon >/dev/null; then
    $sudo apt-get update
    $sudo apt-get install -y ros-dev-tools
  fi
  if ! rosdep check --from-paths . --ignore-src >/dev/null 2>&1; then
    [ -e /etc/ros/rosdep/sources.list.d/20-default.list ] || $sudo rosdep init
    rosdep update --rosdistro "$ROS_DISTRO"
    $sudo apt-get update
    rosdep install --from-paths . --ignore-src -y
  fi
}

make_environment() {
  if ! is_current route "$environment"; then
    "$python" -m venv --clear ${ROS_DISTRO:+--system-site-packages} .venv
    touch .venv/COLCON_IGNORE
    echo "$environment" >.venv/route
  fi
}

build_with_colcon() {
  # ROS's extensions are built against the system's NumPy, so pip must keep that one.
  "$python" -c 'import numpy; print(f"numpy=={numpy.__version__}")' >.venv/constraints.txt
  .venv/bin/pip install -c .venv/constraints.txt -r requirements.txt
  colcon --log-base .venv/colcon/log build --paths . --build-base .venv/colcon/build --install-base install \
    --cmake-args -DPython3_EXECUTABLE="$PWD/.venv/bin/python" -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
  printf '#!/usr/bin/env bash\nsource %q\nexec %q "$@"\n' \
    "$PWD/install/setup.bash" "$PWD/install/mpt_ros/lib/mpt_ros/mpt" >.venv/bin/mpt
  chmod +x .venv/bin/mpt
}

# Only PyTorch's own index has the CPU build.
install_torch() {
  .venv/bin/pip install --retries 1 --index-url https://download.pytorch.org/whl/cpu torch ||
    echo "PyTorch's index is out of reach, so torch comes from PyPI, with 3 GB of CUDA." >&2
}

for extra in "$@"; do
  if [ ! -e "requirements-$extra.txt" ]; then
    echo "There is no extra $extra. Choose from sim, train, transcribe and dev, separated by spaces." >&2
    exit 1
  fi
done
if [ "$route" = wheels ] && [ "$(uname -m)" != x86_64 ]; then
  echo "PyPI has ROS only for x86-64: install ros-jazzy-ros-base, source /opt/ros/jazzy/setup.bash, and run make again." >&2
  exit 1
fi
version=$("$python" -c 'import sys; print(*sys.version_info[:2], sep=".")') || version="not to be found"
if [[ $version != 3.1[234] ]]; then
  echo "This needs Python 3.12 to 3.14, and $python is $version. Install one, and run make install PYTHON=/path/to/it." >&2
  exit 1
fi

# No two routes or versions of Python share an environment.
environment="$route $PWD $version"

# With ROS sourced the sources are copied, and otherwise they are linked.
inputs=(msg srv cmake compat CMakeLists.txt package.xml setup.py pyproject.toml requirements*.txt scripts/install.sh)
[ "$route" = wheels ] || inputs+=(mpt_ros config examples launch rviz systemd urdf)
state=$(digest "${inputs[@]}")
if ! is_current state "$state" || ! is_current route "$environment"; then
  install_system_packages
  [ "$route" = wheels ] || install_ros_packages
  make_environment
  if [ "$route" = wheels ]; then
    .venv/bin/pip install --editable .
  else
    build_with_colcon
  fi
  echo "$state" >.venv/state
fi

missing=()
for extra in "$@"; do
  is_current "extra-$extra" "$(digest "requirements-$extra.txt" pyproject.toml)" || missing+=("$extra")
done
[ ${#missing[@]} != 0 ] || exit 0
files=("${missing[@]/#/requirements-}")
files=("${files[@]/%/.txt}")
if grep -q '^torch' "${files[@]}"; then
  install_torch
fi
if [ "$route" = wheels ]; then
  # The package is installed by now, so pip takes only what its extras add.
  .venv/bin/pip install "mpt_ros[$(IFS=,; echo "${missing[*]}")]"
else
  .venv/bin/pip install -c .venv/constraints.txt "${files[@]/#/--requirement=}"
fi
for extra in "${missing[@]}"; do
  digest "requirements-$extra.txt" pyproject.toml >".venv/extra-$extra"
done
