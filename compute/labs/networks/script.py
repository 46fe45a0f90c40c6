"""The racers as a PyTorch script."""

from collections.abc import Iterator

from compute.core.jobs import Update
from compute.labs.networks.names import names_of
from compute.labs.networks.runs import runs_of, start_of, training
from compute.labs.networks.scene import NetworksScene
from compute.pytorch.networks import NetworkRun, network_script, shuffles
from compute.pytorch.script import Script


def script(scene: NetworksScene) -> Iterator[Update[Script]]:
    runs, written = (yield from runs_of(scene.recipes)), []
    stopping = [run for run in runs if run.recipe.goal is not None or run.recipe.racer.early_stopping]
    for done in training(stopping):
        yield Update(progress=done)
    for name, run in zip(names_of([run.recipe.racer for run in runs]), runs, strict=True):
        recipe, racer, count = run.recipe, run.recipe.racer, len(run.sets.train.inputs)
        per_epoch = -(-count // (racer.batch_size or 1))
        epochs = run.last if run in stopping else recipe.epochs
        written.append(
            NetworkRun(
                name,
                run.network,
                start_of(recipe, run.network),
                (run.sets.train.inputs, run.sets.train.targets),
                racer,
                recipe.epochs * per_epoch,
                epochs * per_epoch,
                racer.batch_size,
                shuffles(recipe.seed, count, epochs) if recipe.shuffle and per_epoch > 1 else None,
                (run.sets.test.inputs, run.sets.test.targets),
                racer.dropout,
                racer.l2,
            )
        )
    about = "Networks are trained on the same examples, and from the same weights, as in Slopewise."
    about += " A run that stops early is given the epochs that it took there." * bool(stopping)
    yield Update(network_script(about, written))
