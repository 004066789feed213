"""Every word that a reader sees passes through here, so that a catalogue can replace it."""

import gettext

_catalogue = gettext.NullTranslations()


def _(message: str) -> str:
    """A message in the site's language."""
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, n: int) -> str:
    """The form of a message that goes with `n`."""
    return _catalogue.ngettext(singular, plural, n)
