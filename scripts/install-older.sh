#!/usr/bin/env bash
# Makes .venv/older, which is like a robot with apt's Jazzy: Python 3.12, an old NumPy, SciPy and OpenCV, and no torch.
set -euo pipefail
cd "$(dirname "$0")/.."
older=.venv/older
export PYENV_VERSION=3.12  # pyenv would hide every version but the project's
if cmp --silent .venv/state "$older/state"; then
  exit 0
fi
if ! python3.12 -m venv --clear "$older"; then
  echo "The tests need Python 3.12 with its venv module too, as Jazzy runs on that. Install it, and run make again." >&2
  exit 1
fi
"$older/bin/pip" install --quiet --no-compile --editable . numpy==1.26.4 scipy==1.11.4 opencv-python-headless==4.6.0.66
cp .venv/state "$older/state"
