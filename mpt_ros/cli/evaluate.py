from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import add_settings, bounded, keep_apart, require_scenes, settings_of
from mpt_ros.errors import InputError
from mpt_ros.files import staged
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.models.runtime import cache_folder

PAPERS_NETWORK = "attention-of-the-mpt-paper.onnx"  # in the cache


def add_arguments(parser: ArgumentParser) -> None:
    experiments = parser.add_subparsers(required=True, metavar="EXPERIMENT")
    attention = experiments.add_parser("attention", help="learned weights against constant ones, in simulation")
    attention.add_argument("--seeds", type=bounded(1, 100), default=5)
    attention.add_argument("--scenes", type=bounded(1, 100), default=6, help="for each seed")
    attention.set_defaults(experiment=_attention)
    mpt = experiments.add_parser("mpt", help="the MPT paper's Tables 1 and 2")
    mpt.add_argument(
        "scenes",
        type=Path,
        nargs="*",
        metavar="SCENE",
        help="a folder with bag and truth.csv; with none, the paper's setting is simulated",
    )
    mpt.add_argument(
        "--weights", type=Path, metavar="FILE", help="the baseline's network; by default it is trained once, and cached"
    )
    mpt.add_argument("--plot", type=Path, default=Path("mpt-errors.png"), metavar="PNG", help="error against time")
    mpt.set_defaults(experiment=_mpt)
    darca = experiments.add_parser("darca", help="D'Arca et al.'s Tables 1 and 2, in simulation")
    darca.add_argument("--runs", type=bounded(1, 1000), default=10, metavar="N", help="of each scenario")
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
    from mpt_ros.evaluation.mpt import experiment

    require_scenes(arguments.scenes)
    if arguments.weights and not arguments.weights.is_file():
        raise InputError(f"There is no file {arguments.weights}. Leave --weights out, and the network is trained.")
    weights = arguments.weights or cache_folder() / PAPERS_NETWORK
    keep_apart([arguments.plot], [weights, *arguments.config, *(scene / "truth.csv" for scene in arguments.scenes)])
    names = [scene.resolve().name for scene in arguments.scenes]
    titles = names if len(set(names)) == len(names) else map(str, arguments.scenes)
    scenes = dict(zip(titles, arguments.scenes, strict=True)) or experiment.papers_scenes()
    with staged(arguments.plot) as picture:
        tables = experiment.run(scenes, settings_of(arguments), weights, picture)
    return f"{tables} The errors are plotted in {arguments.plot}."


def _darca(arguments: Namespace) -> str:
    from mpt_ros.evaluation.darca.experiment import compare
    from mpt_ros.evaluation.darca.scenarios import SCENARIOS

    if not (names := [name for name in SCENARIOS if name.lower().startswith(arguments.scenario.lower())]):
        raise InputError(f"No scenario starts with {arguments.scenario!r}. Choose from: {', '.join(SCENARIOS)}.")
    return compare(settings_of(arguments), arguments.runs, names)
