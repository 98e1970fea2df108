"""From what `--explain` names to its working, whatever the verdict."""

from p2p_dubito.audit.compare import Comparison
from p2p_dubito.audit.explain.cheat import explain_cheat
from p2p_dubito.audit.explain.commitments import explain_deal, explain_doubt
from p2p_dubito.audit.explain.proofs import explain_shuffle
from p2p_dubito.audit.explain.working import NotInTranscript, Working
from p2p_dubito.audit.reading import Cheat
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.i18n import Phrase


def explain(comparison: Comparison, report: AuditReport, subject: str, number: int = 1) -> Working:
    """Raises NotInTranscript only for a valid game: any other verdict matters more than a wrong call."""
    chain, finding = comparison.reading
    if chain is None or report.verdict == "damaged":
        return []
    if subject == "cheat":
        return _cheat(comparison) or [Phrase("explain.no-cheat")]
    try:
        if subject == "deal":
            return explain_deal(chain, report)
        return (explain_doubt if subject == "doubt" else explain_shuffle)(chain, number)
    except NotInTranscript as missing:
        if report.verdict == "valid":
            raise
        if isinstance(finding, Cheat):
            return [Phrase("explain.cheat.instead"), *_cheat(comparison)]
        return [Phrase("text", text=missing)]


def _cheat(comparison: Comparison) -> Working:
    chain, finding = comparison.reading
    if chain is None or not isinstance(finding, Cheat):
        return []
    if comparison.rival is None:
        return explain_cheat(chain, finding)
    here = next(line.message.id for line in chain.authentic[::-1] if line.number == finding.line)
    places = (
        (comparison.file, finding.line) if message.id == here else comparison.rival
        for message in finding.evidence.messages
    )
    return explain_cheat(chain, finding, [Phrase("audit.line.of", file=file, line=at) for file, at in places])
