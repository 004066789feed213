"""The inputs that fix a curve: everything but the load."""

from collections.abc import Mapping
from typing import Self

from lessons.kit.fields import Value, choice, even_stops, integer, log_stops, number
from lessons.kit.own_config import OwnServerInputs
from lessons.kit.presets import PASTED, WorkloadInputs
from models.base.errors import InputError
from models.base.words import _
from models.readers.case import CASE_COLUMNS
from models.setup.traffic import Traffic

CONDITIONS = tuple(name for name in CASE_COLUMNS if name != "load")


class Conditions(WorkloadInputs, OwnServerInputs):
    """A server, the size of its requests and the way that they arrive."""

    arrival = choice(
        "poisson",
        {"poisson": _("Random"), "even": _("Even"), "closed": _("Closed loop")},
        _("Arrivals"),
    )
    max_batch = integer(
        256,
        [*log_stops(1, 2048), *(2**n for n in range(11))],
        _("Batch cap"),
        hint=_("The number of seats. vLLM calls it max_num_seqs."),
    )
    memory_fraction = number(0.9, even_stops(0.1, 1, 0.01), _("Share of GPU memory"))

    def traffic(self, load: float) -> Traffic:
        """These requests at some load."""
        return Traffic(self.input_tokens, self.output_tokens, self.arrival, load)

    def conditions(self) -> dict[str, Value]:
        """The values that a measured run or a pin must match."""
        return {name: getattr(self, name) for name in CONDITIONS}

    def as_pin(self) -> str:
        """The conditions as one URL parameter: `model:llama-3.1-8b,gpu:h100,...`."""
        return ",".join(f"{name}:{value}" for name, value in self.conditions().items())

    @classmethod
    def given(cls, values: Mapping[str, object]) -> Self:
        """The defaults with these values, checked."""
        return cls().changed(values)

    @classmethod
    def from_pin(cls, pin: str, config: str = "") -> Self:
        """Read what `as_pin` wrote. A name that is left out keeps its default."""
        given = {name: value for name, __, value in (p.partition(":") for p in pin.split(","))}
        if not given.keys() <= {"workload", *CONDITIONS}:
            message = _("The pinned curve (pin) must read like “gpu:h200,tp:2”, not “{:.40}”.")
            raise InputError(message.format(pin))
        try:
            return cls.given(given | {"config": config} if given.get("model") == PASTED else given)
        except InputError as error:
            raise InputError(_("In the pinned curve (pin): {}").format(error)) from None
