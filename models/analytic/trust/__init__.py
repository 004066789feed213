"""How far to trust a prediction: its 90% range, and where it goes beyond the measurements."""

from dataclasses import dataclass
from math import log

from models.analytic.load import Serving, misfit
from models.analytic.trust.evidence import evidence
from models.analytic.trust.extrapolations import Extrapolation, of_server, of_traffic
from models.base.units import percent
from models.base.words import _
from models.fitted.profile import Profile, grade
from models.fitted.ranges import FIRST_RELEASE, Band, Bands, band_of, widened
from models.fitted.setups import Setup
from models.setup.server import Server
from models.setup.traffic import Traffic

_LATENCIES = ("ttft", "tpot")
_NEARLY_FULL = 0.8  # of the way from a load to capacity: the furthest that a range follows it


@dataclass(frozen=True)
class Trust:
    """The bands are factors, so they also go around a timeline's or a simulation's latency."""

    grade: str
    ttft: Band
    tpot: Band
    extrapolations: tuple[Extrapolation, ...]
    nearest: tuple[Setup, ...]  # a few fitted set-ups, the most alike first

    @property
    def warnings(self) -> list[str]:
        """The extrapolations, in the site's language."""
        return [each.text for each in self.extrapolations]

    def ranges_ms(self, ttft_ms: float | None, tpot_ms: float | None) -> dict[str, float | None]:
        """`ttft_low_ms` and the other three. A latency with no value has no range."""
        return {
            f"{name}_{end}_ms": ms and ms * getattr(band, end)
            for name, band, ms in (("ttft", self.ttft, ttft_ms), ("tpot", self.tpot, tpot_ms))
            for end in ("low", "high")
        }


def trust(server: Server, traffic: Traffic | None, profile: Profile) -> Trust:
    """With no `traffic`, it judges the server alone. A fixed batch is a closed loop of so many."""
    known = profile.recall(evidence, server)
    found, serving = list(profile.recall(of_server, server)), None
    if traffic and not misfit(server, traffic, profile.kv_tokens(server)):
        serving = Serving(server, traffic, profile)
        found += of_traffic(known, traffic, serving.at(traffic.load).batch)
    bands = {name: _band(profile, server, name, found) for name in _LATENCIES}
    if "setup" not in profile.ranges:
        text = _("the profile has no ranges of its own, so these are the first release's")
        found.append(Extrapolation("profile", text))
    if traffic and serving and serving.at(traffic.load).latency and traffic.arrival != "closed":
        speeds = bands["tpot"]
        bands = _with_queueing(bands, serving, traffic.load)
        if (share := traffic.load / serving.capacity.requests_per_s) * speeds.high >= 1:
            text = _("at {} of capacity it may be overloaded, and would then pass any range")
            found.append(Extrapolation("overload", text.format(percent(share))))
    return Trust(grade(profile, server), bands["ttft"], bands["tpot"], tuple(found), known.nearest)


def _band(profile: Profile, server: Server, latency: str, found: list[Extrapolation]) -> Band:
    usual: Bands = profile.ranges.get("setup", FIRST_RELEASE)
    band: Band = getattr(usual, latency)
    if own := profile.device_ranges.get(server.gpu.id):  # its own runs can only widen it
        band = band_of(map(max, band.widths, getattr(own, latency).widths))
    folds = (profile.ranges.get(fold, usual) for fold in {e.fold: 0 for e in found if e.fold})
    return widened(band, [getattr(f, latency) for f in folds], sum(e.doubt for e in found))


def _with_queueing(bands: dict[str, Band], serving: Serving, load: float) -> dict[str, Band]:
    """Arrivals do not wait for a slow engine: being 20% slower is also having 20% more load."""
    furthest = load + _NEARLY_FULL * (serving.capacity.requests_per_s - load)
    speeds = bands["tpot"]
    others = (min(furthest, load * f) for f in (speeds.low, speeds.high, 1 + speeds.typical))
    latencies = [serving.at(each).latency for each in (load, *others)]

    def wider(name: str) -> Band:
        here, *there = (getattr(each, f"{name}_s") or 1 for each in latencies)
        pairs = zip(bands[name].widths, there, strict=True)
        return band_of(width + abs(log(seconds / here)) for width, seconds in pairs)

    return {name: wider(name) for name in bands}
