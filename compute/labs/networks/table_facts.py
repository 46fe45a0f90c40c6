"""What the Table view of the Networks lab says."""

from compute.data.examples import Coding
from compute.data.tables.preview import TableReadout
from compute.labs.networks.limits import check_limits
from compute.labs.networks.scene import NetworksScene


class NetworksTableReadout(TableReadout[NetworksScene]):
    def check(self, coding: Coding) -> None:
        data, recipes = self.scene.data, self.scene.recipes
        if data.file:  # The sample brings settings of its own.
            apart = (data.test_examples or 1) if data.test_table else None
            counts = (recipe.own_data.counts(coding.examples, apart)[0] for recipe in recipes)
            check_limits(recipes, [coding.shape._replace(examples=count) for count in counts])
