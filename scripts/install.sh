#!/usr/bin/env bash
# Makes .venv with the `mpt` command. It does nothing when nothing that it depends on has changed.
set -euo pipefail
cd "$(dirname "$0")/.."
unset _ROS_WHEELS_BOOTSTRAP_COMPLETE  # another environment's guard would hide this one's libraries
python=${PYTHON:-python3}

if [ -z "${ROS_DISTRO:-}" ] && [ "$(uname -m)" != x86_64 ]; then
  echo "PyPI has ROS only for x86-64: install ros-jazzy-ros-base and ros-dev-tools, source /opt/ros/jazzy/setup.bash, and run make again." >&2
  exit 1
fi

# With ROS sourced the sources are copied, and otherwise they are linked.
inputs=(msg srv cmake compat CMakeLists.txt package.xml setup.py pyproject.toml requirements*.txt scripts/install.sh)
[ -z "${ROS_DISTRO:-}" ] || inputs+=(mpt_ros config examples launch rviz systemd urdf)
route=${ROS_DISTRO:-wheels}
state=$(find "${inputs[@]}" -type f -not -name '*.pyc' -print0 | sort -z | xargs -0 sha256sum | sha256sum)
[ "$(cat .venv/state 2>/dev/null)" != "$state" ] || [ "$(cat .venv/route)" != "$route $PWD" ] || exit 0

if ! command -v g++ >/dev/null || ! command -v git >/dev/null || ! "$python" -c '
import ctypes.util, ensurepip, os, sysconfig
assert ctypes.util.find_library("portaudio")
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null; then
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  $sudo apt-get update
  $sudo apt-get install -y g++ git libportaudio2 python3-dev python3-venv
fi

# The two routes never share an environment.
if [ "$(cat .venv/route 2>/dev/null)" != "$route $PWD" ]; then
  "$python" -m venv --clear ${ROS_DISTRO:+--system-site-packages} .venv
  touch .venv/COLCON_IGNORE
  echo "$route $PWD" >.venv/route
fi

if [ -z "${ROS_DISTRO:-}" ]; then
  .venv/bin/pip install --no-compile --editable '.[sim,transcribe,dev]'
else
  # ROS's extensions are built against the system's NumPy, so pip must keep that one.
  "$python" -c 'import numpy; print(f"numpy=={numpy.__version__}")' >.venv/constraints.txt
  .venv/bin/pip install -c .venv/constraints.txt -r requirements.txt -r requirements-sim.txt \
    -r requirements-transcribe.txt -r requirements-dev.txt
  colcon --log-base .venv/colcon/log build --paths . --build-base .venv/colcon/build --install-base install \
    --cmake-args -DPython3_EXECUTABLE="$PWD/.venv/bin/python" -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
  printf '#!/usr/bin/env bash\nsource %q\nexec %q "$@"\n' \
    "$PWD/install/setup.bash" "$PWD/install/mpt_ros/lib/mpt_ros/mpt" >.venv/bin/mpt
  chmod +x .venv/bin/mpt
fi
echo "$state" >.venv/state
