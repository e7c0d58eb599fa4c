"""Reword a lab's text: a step that is given orders nothing, and nothing speaks of what is gone."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial

from autograder.describing.words import code, joined

VERBS = """add answer assign build call check choose cluster compare compute convert count cut
    decide describe display divide do draw explain fill find fit give keep label leave look make
    measure move multiply name note pick plot predict put read repeat report return run say set show
    split standardise start store teach try turn type update use work write"""
BEFORE_AN_ORDER = r"^\W*|[,:;] (and |then |so now |so )?|^(then|now|first|next|so|also) "
AS_A_NOUN = r"\d+ (is|starts)|is |are |numbers? (is|are|mean)"  # as in "Cluster numbers mean"
ORDER = re.compile(rf"(?i)({BEFORE_AN_ORDER})({'|'.join(VERBS.split())})(:?$| (?!{AS_A_NOUN}))")
TO_THE_SOLVER = re.compile(
    r"(?i)\b(you|yours\w*|your own|my prediction|marks?|marked|hint|test|will (also )?do|by hand"
    r"|must)\b|\?\W*$|help\("
)
ELSEWHERE = re.compile(
    r"(?i:\b(later|at the end|this part has|in all that follows|questions? below"
    r"|(next|last|previous) (question|part)|you will (build|sum|then|also|first)|then you will)\b)"
    r"|\b(Part|Exercise) [A-Z\d]\b"
)
PREDICTION = re.compile(r"\W*(Predict first|My prediction)")
TERM = re.compile(r"(?:\b(?:[Aa]n?|[Tt]he|its|called) )\*\*([a-z][a-z -]{3,30})\*\*")
SENTENCE_END = re.compile(r"(?<=[.?!]) +(?=[A-Z`*$(])|(?<=[.?!]\*\*) +|(?<=\.\)) +")
GOES_WITH_THE_LAST = re.compile(r"\s*([-*] |\d+\. |\$\$|\||where |```|For example)")


def as_given(text: str, gone: Collection[str]) -> str:
    """Return what a question's text explains, without what it asks."""
    # What follows an order in its paragraph tells how to carry it out.
    text = _without(text, partial(_is_asking, gone), with_the_rest=True)
    text = re.sub(r"\bYour ", "The ", re.sub(r"\byour ", "the ", text))
    return re.sub(r"\n\n(Now|Next)[^.\n]{,25}\.(?=\n|\Z)", "", text)  # it only led up to the order


def without_what_is_gone(text: str, gone: Collection[str], *, is_question: bool) -> str:
    """Drop each sentence about a variable or a part that the lab lacks. Orders stay."""

    def is_dropped(sentence: str) -> bool:
        if is_question and (ORDER.search(sentence) or sentence.endswith("?")):
            return False
        if not is_question and PREDICTION.match(sentence):
            return True
        return not sentence.startswith("Any correct") and _is_about(sentence, gone)

    return _without(text, is_dropped, with_the_rest=not is_question)


def not_yours(text: str, given: Collection[str]) -> str:
    def reworded(found: re.Match[str]) -> str:
        return found[0] if found[2] not in given else "The " if found[1] == "Y" else "the "

    return re.sub(r"\b([Yy])our (?=`(\w+))", reworded, text)


def definitions(skipped: Sequence[str], lab: str, gone: Collection[str]) -> str:
    """Return the paragraphs of the skipped text that define, in bold, a term which the lab uses."""
    known, found = {term.casefold() for term in TERM.findall(lab)}, []
    for text in skipped:
        explained = _without(text, partial(_is_asking, gone), with_the_rest=False).strip()
        for passage in re.split(rf"\n\n(?!{GOES_WITH_THE_LAST.pattern})", explained)[::2]:
            terms = {term.casefold() for term in TERM.findall(passage.partition("\n\n")[0])} - known
            is_used = any(re.search(rf"(?i)\b{term}", lab) for term in terms)
            if is_used and not passage.startswith("#"):
                found.append(passage)
                known |= terms
    return "\n\n".join(found)


def what_it_makes(holds: Mapping[str, str]) -> str:
    """Return the sentence above a given cell. `holds` has each variable, with any description."""
    if not holds:
        return "The next cell is given. Run it, and look at what it shows."
    if not any(holds.values()):
        return f"The next cell is given, and makes {joined(map(code, holds))}."
    lines = [f"{code(name)}: {what}" for name, what in holds.items() if what]
    if len(lines) == 1:
        return f"The next cell is given. It makes {lines[0]}."
    return "The next cell is given. It makes:\n\n" + ";\n".join(f"- {line}" for line in lines) + "."


def _is_asking(gone: Collection[str], sentence: str) -> bool:
    return bool(
        ORDER.search(sentence) or TO_THE_SOLVER.search(sentence) or _is_about(sentence, gone)
    )


def _is_about(sentence: str, gone: Collection[str]) -> bool:
    named = re.findall(r"`(\w+)[`(\[.]", sentence)
    return bool(ELSEWHERE.search(sentence)) or any(name in gone for name in named)


def _without(text: str, is_dropped: Callable[[str], bool], *, with_the_rest: bool) -> str:
    kept, has_lost_its_end = [], False
    for paragraph in text.rstrip().split("\n\n"):
        if paragraph.startswith(("#", ">")):
            kept.append(paragraph)
        elif GOES_WITH_THE_LAST.match(paragraph):
            kept += [] if has_lost_its_end else [paragraph]
            continue
        else:
            sentences = SENTENCE_END.split(paragraph)
            own = list(_kept(sentences, is_dropped, with_the_rest))
            kept += [" ".join(own)] if own else []
            has_lost_its_end = own[-1:] != sentences[-1:]
    return "\n\n".join(kept) + text[len(text.rstrip()) :]


def _kept(
    sentences: list[str], is_dropped: Callable[[str], bool], with_the_rest: bool
) -> Iterator[str]:
    follows_a_gap = False
    for sentence in sentences:
        leans_on_it = with_the_rest or re.match(r"(It|They|Each|That|Then|Those|Both)\b", sentence)
        follows_a_gap = is_dropped(sentence) or bool(follows_a_gap and leans_on_it)
        if not follows_a_gap:
            yield sentence
