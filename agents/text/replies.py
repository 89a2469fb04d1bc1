"""Which of the moves that a reply names is its answer. Where that is not clear, the reply is refused."""

import re
from collections.abc import Sequence
from itertools import pairwise

from zoogym.agents.text.mentions import Mention, MoveFinder, respelt, words_of
from zoogym.envs.core.spec import GameSpec

DENIALS_REACH = 3  # words
MOST_READ = 20_000  # letters, from the end
THOUGHTS = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL | re.IGNORECASE)
ANSWER_TAG = re.compile(r"<(?:answer|move|action)>|\\boxed(?=\{)", re.IGNORECASE)
OTHER_TAG = re.compile(r"</\w+>|<\|\w+\|>|```\w*(?=\n)")
SENTENCE_END = re.compile(r"(?<=\?)|[!\n]|\.(?!\d)")
BULLET = re.compile(r"^[ \t]*(?:[-*+\u2022]|\d+[.)])[ \t]+", re.MULTILINE)

# These are for text that is `respelt`.
_NOUN = r"(?:answer|move|action|choice|decision)"
_OPENER = r"(?:so|thus|therefore|my|the|our|your|final|best|correct|chosen|selected|recommended|next|legal|#+)"
LABEL = re.compile(
    rf"(?:^|(?<=[.!?,;(]))[ \t*>]*(?P<opener>(?:{_OPENER}[ *]+)*){_NOUN}[ *]*"
    r"(?:(?:is|would be|will be)\b[ *]*:?|[:=]|$)\s*",
    re.MULTILINE,
)
CORRECTION = re.compile(
    r"(?:^|(?<=[.!?]))[ \t*]*(?:but )?(?:wait|actually|correction|on second thought)\b", re.MULTILINE
)

# These are for what stands before or after a mention.
_TO_CHOOSE = r"choose|pick|select|play|decide|opt|go|take|make|use|hire|buy|rent|recommend|suggest|prefer"
_LINKS = r"will|shall|would|should|am|going|like|want|just|simply|now|to|with|for|by|the|a|move|[,:]"
DECLARING = re.compile(
    rf"(?:\b(?:i|ill|id|im|we|lets|so|therefore|thus|best|(?:best|better|right|my) (?:{_NOUN}|option|play) is)"
    rf"(?: (?:{_LINKS}|{_TO_CHOOSE}))*)$"
)
PRAISED = re.compile(r"(?:is|seems|looks) (?:clearly |the |my )*(?:best|better|right|choice)\b")
CLAUSE = re.compile(r".*(?:[,;:(\u2014]|\b(?:but|so|because|therefore|thus)\b)")
DENYING = re.compile(r"\b(?:not|no|never|cannot|nor|neither|avoid|without|than|instead of|against|decline|skip)\b")
DISMISSED = re.compile(
    r"(?:[-:\u2014] )?(?:(?:is|are|would be|seems|looks|costs) )?(?:an? )?"
    r"(?:not|no|bad|poor|worse|worst|wrong|too|illegal|unwise|mistake|waste)\b"
)
HEDGING = re.compile(r"\b(?:if|unless|whether|could|might|may|can|maybe|perhaps|either)\b")
EXPLAINED = re.compile(r"$|[-,;:(\u2014]|(?:because|since|as|to|for|and then|then)\b")
ALTERNATIVE = re.compile(r"(?:, )?(?:or|/)(?: |$)")


class UnclearReply(Exception):
    """Its message tells the reply's author what was wrong."""


def _is_alone(mention: Mention) -> bool:
    return not mention.before.strip("( ") and not mention.after.strip("(),; ")


def _is_rejected(mention: Mention) -> bool:
    nearest_words = CLAUSE.sub("", mention.before).split()[-DENIALS_REACH:]
    return bool(DENYING.search(" ".join(nearest_words)) or DISMISSED.match(mention.after))


def _is_firm(mention: Mention) -> bool:
    """As against a question, a possibility or one of two. A denial further off may or may not be about it."""
    clause = CLAUSE.sub("", mention.before)
    is_conditional = re.match(r"if\b", mention.before) or re.match(r"(?:, )?(?:only )?(?:if|unless)\b", mention.after)
    is_one_of_two = ALTERNATIVE.match(mention.after) or mention.before.endswith((" or", "/"))
    is_in_doubt = HEDGING.search(clause) or DENYING.search(clause) or mention.after.endswith("?")
    return not (is_conditional or is_one_of_two or is_in_doubt)


def _is_a_mere_word(mention: Mention) -> bool:
    """As "keep" is in "I keep my cash", where that move is not legal."""
    return not mention.is_legal and " " not in mention.move and not EXPLAINED.match(mention.after)


def _is_declared(mention: Mention) -> bool:
    is_followed_by_its_effect = re.match(r"(?:is|would|will|costs?|gives?|means)\b", mention.after)
    return bool(PRAISED.match(mention.after) or (DECLARING.search(mention.before) and not is_followed_by_its_effect))


def _moves(mentions: Sequence[Mention]) -> list[str]:
    return list(dict.fromkeys(mention.move for mention in mentions))


def _standing(sentence: list[Mention]) -> list[Mention]:
    """Without the moves that it rejects, or plans for later."""
    kept = [mention for mention in sentence if not _is_rejected(mention) and not _is_a_mere_word(mention)]
    return kept[:1] + [mention for mention in kept[1:] if "then" not in mention.before.split()]


def _firm(sentence: list[Mention]) -> list[Mention]:
    """Moves that stand in a list are not."""
    listed = set()
    for mention, following in pairwise(sentence):
        is_next = re.match(rf"(?:, )?(?:and )?{words_of(following.move)[0]}\b", mention.after)
        if is_next and mention.move != following.move:
            listed |= {mention, following}
    return [mention for mention in sentence if mention not in listed and _is_firm(mention)]


def _leads(mention: Mention) -> bool:
    """Whether it opens its sentence, and a reason or nothing follows."""
    return not mention.before and bool(EXPLAINED.match(mention.after))


def _likeliest(sentences: list[list[Mention]]) -> list[Mention]:
    """The mentions of the strongest kind that there is. They make an answer if they agree."""
    standing = list(map(_standing, sentences))
    firm = [mention for sentence in standing for mention in _firm(sentence)]
    alone = list(filter(_is_alone, firm))
    if len(_moves(alone)) > 1:  # a list of the choices
        alone = []
    if alone and sentences[-1] == alone[-1:]:
        return alone
    declared = [*alone, *filter(_is_declared, firm)]
    leading = list(filter(_leads, firm))
    emphasised = [mention for mention in firm if mention.is_emphasised]
    if strongest := declared or leading or emphasised:
        return strongest
    mentions = [mention for sentence in standing for mention in sentence]
    return mentions if firm or len(_moves(mentions)) > 1 else []


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(text) if re.search(r"\w", sentence)]


def _candidates(text: str, finder: MoveFinder) -> list[Mention]:
    sentences = _sentences(text)
    if len(sentences) == 1 and (move := finder.without_its_verb(sentences[0])):
        return [Mention(move, True, "", "", False)]
    return _likeliest([finder.mentions(sentence) for sentence in sentences]) if sentences else []


def _after_label(label: str, sentence: str, finder: MoveFinder) -> list[Mention]:
    """The label may be the move's own verb, as in "Move: a1 b2"."""
    opening = _firm(_standing(finder.mentions(sentence)))[:1]
    if opening and _leads(opening[0]):
        return opening
    return _candidates(sentence, finder) or _candidates(f"{label.strip()} {sentence}", finder)


def _labelled(text: str, finder: MoveFinder) -> list[Mention] | None:
    """What follows labels such as "Move:", if there are any. A final answer overrules the others."""
    labels = list(LABEL.finditer(text))
    finals = [label for label in labels if "final" in label["opener"]]
    answers = []
    for label in finals or labels:
        sentence = SENTENCE_END.split(text[label.end() :].lstrip("* \n"), maxsplit=1)[0].removeprefix("to ")
        named = _after_label(label[0], sentence, finder)
        if named or (":" in label[0] and _sentences(sentence)):
            answers.append(named)
    if not answers:
        return None
    # An earlier one that names several moves only states the question.
    *earlier, last = answers
    return [mention for named in earlier if len(_moves(named)) == 1 for mention in named] + last


def _answer_in(text: str, finder: MoveFinder) -> list[Mention]:
    labelled = _labelled(text, finder)
    return _candidates(text, finder) if labelled is None else labelled


def _after_second_thoughts(text: str, finder: MoveFinder) -> list[Mention]:
    """A correction counts if it states its answer. One that only names another move leaves the two open."""
    *earlier, last = CORRECTION.split(text)
    if not earlier:
        return _answer_in(text, finder)
    if labelled := _labelled(last, finder):
        return labelled
    later = _candidates(last, finder)
    if later and all(_is_alone(one) or _is_declared(one) for one in later):
        return later
    named = [mention for sentence in _sentences(last) for mention in _standing(finder.mentions(sentence))]
    answer = _answer_in("\n".join(earlier), finder)
    return [*answer, *named] if answer else later


def read_move(reply: str, spec: GameSpec, legal_moves: Sequence[str]) -> str:
    """The legal move that a reply gives as its answer, or else an `UnclearReply`."""
    if reply.strip() in legal_moves:
        return reply.strip()
    text = THOUGHTS.sub("", reply)[-MOST_READ:]
    text = OTHER_TAG.sub("\n", ANSWER_TAG.sub("\nFinal answer: ", text))
    found = _after_second_thoughts(respelt(BULLET.sub("", text)), MoveFinder(spec, legal_moves))
    moves = _moves(found)
    if not moves:
        raise UnclearReply("it did not choose any of the legal moves")
    if len(moves) > 1:
        raise UnclearReply(f"it did not say which one of these you play: {', '.join(moves)}")
    if not found[0].is_legal:
        raise UnclearReply(f"'{moves[0]}' is not a legal move here")
    return moves[0]
