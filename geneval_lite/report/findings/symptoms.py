"""One fault, one name: what a gross fault brings with it is mentioned, and not named again."""

from collections.abc import Iterable
from dataclasses import replace

from ..results import Finding
from .appearance import Appearance

MOST = 0.5  # of the samples. If more are unlike real data, their proportions mean nothing
NEARLY_ALL = 0.8  # and if so many are, nobody can say of what kind each one is
CLUMPS = 1 / 3  # of the samples. So few distinct images lack some kinds, and look odd, by luck
ALIKE = 0.2  # of the samples may pass for near twins because damage has wiped out their detail


def causes(findings: Iterable[Finding], look: Appearance, distinct: float) -> tuple[Finding, ...]:
    """The findings that no other explains. ``distinct`` is the share left, one to a clump."""
    found = {finding.kind: finding for finding in findings}
    share = {kind: finding.share for kind, finding in found.items()}

    def explain(cause: str, words: str, *symptoms: str) -> None:
        if [found.pop(kind) for kind in symptoms if kind in found]:
            message = f"{found[cause].message} {words}, which that alone can cause."
            found[cause] = replace(found[cause], message=message)

    if look.damage:
        twins = ["collapse"] * (share.get("collapse", 0) < ALIKE)
        words = "The embedder also finds them less varied"
        explain("appearance", words, "low_diversity", "imbalance", *twins)
    if share.get("low_fidelity", 0) > NEARLY_ALL:
        explain("low_fidelity", "Some kinds seem to be missing too", "missing_modes")
    if share.get("low_fidelity", 0) > MOST:
        found.pop("imbalance", None)
    if "collapse" in found and distinct < CLUMPS:
        explain("collapse", "Some kinds are scarce or missing too", "missing_modes", "imbalance")
        if not look.gross:
            explain("collapse", "They look a little unlike the whole real set", "appearance")
    return tuple(found.values())
