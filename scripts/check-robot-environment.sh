#!/usr/bin/env bash
# Runs the nodes as apt's Jazzy would: on NumPy 1.26 and an old OpenCV and SciPy, and with no torch.
set -euo pipefail
cd "$(dirname "$0")/.."
older=$PWD/.venv/older
if [ ! -e "$older/complete" ]; then
  .venv/bin/pip install --quiet --upgrade --target "$older" --only-binary :all: --no-deps --no-compile \
    numpy==1.26.4 scipy==1.11.4 opencv-python-headless==4.6.0.66
  echo 'raise ModuleNotFoundError("torch is absent here", name="torch")' >"$older/torch.py"
  touch "$older/complete"
fi
MPT_TEST_PATH=$older .venv/bin/python -m pytest test/test_nodes.py -k 'live_poses and true or pictures_and_markers'
