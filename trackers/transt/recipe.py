"""TransT for the training loop."""

from ..siamese.network import SiameseNetwork
from ..siamese.recipe import SiameseRecipe


class TranstRecipe(SiameseRecipe):
    def network(self) -> SiameseNetwork:
        return SiameseNetwork(self.size)
