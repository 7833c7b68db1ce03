from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import add_settings, be_talkative, bounded, keep_apart, settings_of
from mpt_ros.errors import InputError
from mpt_ros.files import staged
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.training import sources
from mpt_ros.training.labels import LABELS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bags", type=Path, nargs="*", metavar="BAG", help="recordings with audio, images and TF")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the loss is plotted in FILE.loss.png")
    parser.add_argument("--simulate", type=bounded(0, 1000), default=0, metavar="N", help="add N simulated scenes")
    parser.add_argument("--fresh", action="store_true", help="start from random weights, not attention.weights")
    parser.add_argument("--labels", choices=LABELS, default="hindsight")
    parser.add_argument("--backbone", choices=("small", "large"), default="small")
    parser.add_argument("--epochs", type=bounded(1, 1000), default=20)
    parser.add_argument("--batch", type=bounded(2, 4096), default=64)
    parser.add_argument("--rate", type=bounded(1e-6, 1.0), default=0.003, help="the highest learning rate")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    import torch  # before the examples are gathered, in case the extra is missing

    from mpt_ros.training.fit import Recipe, fit, plot

    settings = settings_of(arguments)
    chart = arguments.out.with_name(f"{arguments.out.name}.loss.png")
    if not arguments.bags and not arguments.simulate:
        raise InputError("There is nothing to train on. Name a bag, or give --simulate N.")
    keep_apart([arguments.out], [*arguments.bags, *arguments.config])
    ensure(catalogue.TRACKING)
    with staged(arguments.out) as weights, staged(chart) as picture:
        examples = sources.from_bags(arguments.bags, settings, arguments.labels)
        if arguments.simulate:
            examples += sources.from_simulation(arguments.simulate, settings, arguments.labels)

        be_talkative()
        torch.set_num_threads(min(len(os.sched_getaffinity(0)), 2))  # more would only wait for each other
        recipe = Recipe(
            arguments.backbone, arguments.labels, arguments.epochs, arguments.batch, arguments.rate, arguments.fresh
        )
        network, losses = fit(examples, settings, recipe)
        network.save(weights, settings, arguments.labels)
        plot(losses, picture)
    print(f"Validation loss {losses.validation[0]:.4f} before and {min(losses.validation):.4f} after; see {chart}.")
    print(f"To use the weights, set attention.weights to {arguments.out.resolve()}")
