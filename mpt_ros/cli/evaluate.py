from __future__ import annotations

import subprocess
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from mpt_ros.cli.options import add_settings, bounded, keep_apart, require_scenes, settings_of
from mpt_ros.errors import InputError
from mpt_ros.files import staged
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.models.runtime import cache_folder

# The paper's recipe, on about as many examples as it had.
PAPER_TRAINING = "--simulate 18 --fresh --backbone large --labels paper --epochs 20 --batch 16 --rate 0.01"


def add_arguments(parser: ArgumentParser) -> None:
    experiments = parser.add_subparsers(required=True, metavar="EXPERIMENT")
    attention = experiments.add_parser("attention", help="learned weights against constant ones, in simulation")
    attention.add_argument("--seeds", type=bounded(1, 100), default=5)
    attention.add_argument("--scenes", type=bounded(1, 100), default=6, help="for each seed")
    attention.set_defaults(experiment=_attention)
    mpt = experiments.add_parser("mpt", help="the MPT paper's Tables 1 and 2")
    mpt.add_argument("scenes", type=Path, nargs="+", metavar="SCENE", help="a folder with bag and truth.csv")
    mpt.add_argument("--weights", type=Path, metavar="FILE", help="the baseline's network; trained once if not given")
    mpt.add_argument("--plot", type=Path, default=Path("mpt-errors.png"), metavar="PNG", help="error against time")
    mpt.set_defaults(experiment=_mpt)
    darca = experiments.add_parser("darca", help="D'Arca et al.'s Tables 1 and 2, in simulation")
    darca.add_argument("--runs", type=bounded(1, 1000), default=1, metavar="N", help="of each scenario")
    darca.add_argument("--scenario", default="", help="only those whose name starts with this")
    darca.set_defaults(experiment=_darca)
    for experiment in experiments.choices.values():
        add_settings(experiment)


def run(arguments: Namespace) -> None:
    ensure(catalogue.TRACKING)
    print(arguments.experiment(arguments))


def _attention(arguments: Namespace) -> str:
    from mpt_ros.evaluation.attention import compare

    return compare(settings_of(arguments), arguments.seeds, arguments.scenes)


def _mpt(arguments: Namespace) -> str:
    from mpt_ros.attention.network import load_network
    from mpt_ros.evaluation.mpt import plot, report, run_scene

    settings, weights = settings_of(arguments), arguments.weights or cache_folder() / "attention-as-published.onnx"
    require_scenes(arguments.scenes)
    keep_apart([arguments.plot], [weights, *arguments.config, *(scene / "truth.csv" for scene in arguments.scenes)])
    with staged(arguments.plot) as picture:
        if not arguments.weights and not weights.exists():
            print(f"Training the paper's network, once: mpt train {PAPER_TRAINING}", file=sys.stderr)
            command = [sys.executable, "-m", "mpt_ros.cli", "train", *PAPER_TRAINING.split(), "--out", str(weights)]
            if subprocess.run(command, stdout=sys.stderr).returncode:
                raise InputError("The training failed. Mend what it says above, or give --weights.")
        network = load_network(replace(settings, attention=replace(settings.attention, weights=str(weights))))
        names = [scene.resolve().name for scene in arguments.scenes]
        results = {
            name if names.count(name) == 1 else str(scene): (
                run_scene(scene, settings, network, False),
                run_scene(scene, settings, network, True),
            )
            for name, scene in zip(names, arguments.scenes, strict=True)
        }
        plot(results, picture)
    return f"{report(results)} The errors are plotted in {arguments.plot}."


def _darca(arguments: Namespace) -> str:
    from mpt_ros.evaluation.darca import SCENARIOS, compare

    if not (names := [name for name in SCENARIOS if name.lower().startswith(arguments.scenario.lower())]):
        raise InputError(f"No scenario starts with {arguments.scenario!r}. Choose from: {', '.join(SCENARIOS)}.")
    return compare(settings_of(arguments), arguments.runs, names)
