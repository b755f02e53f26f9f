"""Sentences about a teacher's work, for the terminal and for a dataset card."""

from collections.abc import Mapping, Sequence

from curation.teachers.results import Agreement, Credit, Rewritten, Usage


def usage_sentence(usage: Usage) -> str:
    tokens = f"{usage.input_tokens:,} input and {usage.output_tokens:,} output tokens"
    cached = f" The cache {'holds' if usage.estimated else 'gave'} {usage.cached:,} answers." if usage.cached else ""
    if usage.estimated:
        return f"A real run would send about {usage.requests:,} requests, with about {tokens}.{cached}"
    sent = f"Sent {usage.requests:,} requests, with {tokens}." if usage.requests else "Sent no requests."
    failed = f" {usage.failed.total():,} brought no answer: {by_reason(usage.failed)}." if usage.failed else ""
    return sent + failed + cached


def agreement_sentence(agreement: Agreement) -> str:
    if agreement.share is None or agreement.interval is None:
        return f"{agreement.teacher} answered none of {agreement.questions:,} labelled questions."
    low, high = agreement.interval
    rest = agreement.questions - agreement.answered
    unanswered = f" Another {rest:,} got no answer." if rest else ""
    doubt = " These rows do not show that the teacher knows the task." if low <= (agreement.majority or 0) else ""
    return (
        f"{agreement.teacher} gave your label for {agreement.agreed:,} of {agreement.answered:,} questions: "
        f"{agreement.share:.0%} (95% interval {low:.0%} to {high:.0%}). "
        f"Always giving the commonest label would reach {agreement.majority:.0%}."
        f"{unanswered}{doubt}"
    )


def rewritten_sentence(family: str, result: Rewritten) -> str:
    rejected = sum(result.rejected.values())
    why = f", and those rows stay as they were: {by_reason(result.rejected)}" if rejected else ""
    return (
        f"In {family}, {result.kept:,} rewrites passed their checks, and {rejected:,} "
        f"({rejected / max(rejected + result.kept, 1):.0%}) were rejected{why}."
    )


def credit_sentences(family: str, credits: Sequence[Credit]) -> list[str]:
    """What a card says of the rows of one family that a model had a hand in."""
    sentences = []
    for credit in credits:
        mark = credit.mark
        by = f"{' and '.join(mark.models)} (prompt {mark.prompt})"
        what = {
            "labelled": f"model-labelled, by {by}",
            "written": f"model-written and model-labelled, by {by}",
            "rewritten": f"model-written: {by} restated them, and they keep their labels",
        }[mark.work]
        checked = f" {mark.reader} gave the same labels in a blind second reading." if mark.reader else ""
        rejected = "" if mark.rejected is None else f" That run's checks rejected {mark.rejected:.0%} of its rows."
        sentences.append(f"In {family}, {credit.records:,} records are {what}.{checked}{rejected}")
    return sentences


def by_reason(counts: Mapping[str, int]) -> str:
    commonest_first = sorted(counts, key=lambda reason: (-counts[reason], reason))
    return "; ".join(f"{reason} ({counts[reason]:,})" for reason in commonest_first)
