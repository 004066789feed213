"""A file to look at, and a server to load the weights into."""

from lessons.files.folder import FOLDER
from lessons.kit.fields import choice, even_stops, integer, log_stops, menu, number
from lessons.kit.own_config import OwnServerInputs
from lessons.kit.presets import MODEL_MENU_WITH_PASTED
from models.base.words import _


class FilesInputs(OwnServerInputs):
    """The folder is always Llama 3.1 8B's. Any model can fill the memory."""

    model = menu(FOLDER.model.id, MODEL_MENU_WITH_PASTED, _("Model"))
    file = choice("config.json", {path: path for path in FOLDER.files}, _("File"))
    context_tokens = integer(8_000, log_stops(100, 128_000), _("Each conversation"), _("tokens"))
    memory_fraction = number(
        0.9,
        even_stops(0.5, 1, 0.01),
        _("Share of memory to use"),
        hint=_("The engine leaves the rest alone, as a margin."),
    )
