"""Inputs for the reader's own config.json, which the page carries between lessons."""

from collections.abc import Set
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from lessons.kit.fields import menu, text
from lessons.kit.host import site_models, site_profile
from lessons.kit.inputs import Inputs
from lessons.kit.presets import MODEL_MENU_WITH_PASTED, PASTED, ServerInputs
from models.base.errors import InputError
from models.base.units import count
from models.base.words import _
from models.setup.catalogue import identify
from models.setup.serve_command import Checkpoint, read_config
from models.setup.server import published_weights
from models.setup.shape import Shape

MAX_CONFIG_CHARACTERS = 100_000


class ConfigInputs(Inputs):
    """A model from the menu, or the one that a pasted config describes."""

    model = menu("llama-3.1-8b", MODEL_MENU_WITH_PASTED, _("Model"))
    config = text(
        "",
        MAX_CONFIG_CHARACTERS,
        _("Your config.json"),
        _("Up to {} characters. A short one joins the link.").format(count(MAX_CONFIG_CHARACTERS)),
    )

    def settle(self, changed: Set[str]) -> None:
        super().settle(changed)
        if "config" in changed and "model" not in changed:
            if self.config.strip():
                self.model = PASTED
            elif self.model == PASTED:
                self.model = self.fields()["model"].default

    def check(self) -> None:
        if self.config.strip():
            self.own_model()
        elif self.model == PASTED:
            raise InputError(_("First paste or upload a config.json, under “Your own model”."))
        super().check()

    def own_model(self) -> Shape:
        """The model that the reader's config describes, under its own name if we know it."""
        return identify(config_in(self.config)[0], site_profile().models)

    def shape(self) -> Shape:
        """The chosen model."""
        return self.own_model() if self.model == PASTED else site_models()[self.model]


class OwnServerInputs(ConfigInputs, ServerInputs):
    """One replica of such a model. A new config brings its own precision."""

    def settle(self, changed: Set[str]) -> None:
        super().settle(changed)
        if "config" in changed and "weights" not in changed and self.model == PASTED:
            with suppress(InputError):  # `check` names the fault
                self.weights = published_weights(self.own_model())


@lru_cache(maxsize=2)
def config_in(config: str) -> tuple[Shape, Checkpoint]:
    """Read a config once, however often the other inputs move."""
    try:
        shape, checkpoint = read_config(config)
    except InputError as error:
        raise InputError(_("This config cannot be used: {}.").format(error)) from None
    return replace(shape, label=_("your model")), checkpoint
