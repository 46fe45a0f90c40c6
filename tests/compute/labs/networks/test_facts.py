from compute.labs.networks.results import TRAIN_LOSS
from compute.labs.networks.scene import TERRAIN, NetworksScene
from compute.labs.registry import LABS


def places(**changes):
    table = {"data": {"source": "digits"}, "hidden": [16], "epochs": 8, "seeds": 1} | changes
    race = LABS["networks"].readout(NetworksScene.parse(table))
    return [race.place_of(racer, race[TERRAIN], TRAIN_LOSS) for racer in range(len(race.runs))]


def test_two_ends_lie_on_the_plane_and_a_third_does_not():
    assert places() == ["on", "on", "off"]


def test_a_dip_that_the_grid_misses_is_admitted():
    assert places(landscape={"size": 3, "domain": [[-20, 31], [-20, 31]]})[:2] == ["unseen", "unseen"]
