"""The tutor's stop, the drill and the progress, as the data that `lessons.js` shows."""

from collections.abc import Callable
from typing import Any

from zoogym.envs.render.marks import Picture
from zoogym.runtime.errors import printable
from zoogym.ui.naming import Naming
from zoogym.ui.session.autosave import games_folder
from zoogym.ui.session.session import Session
from zoogym.ui.teaching.lessons import Lessons, Stop
from zoogym.ui.teaching.progress import PersonProgress
from zoogym.ui.teaching.sequels import Sequel, ending, sequel_words
from zoogym.ui.web.drawings import STOPPED, sequel_marks, stop_marks

Json = dict[str, Any]
Keys = Callable[[Picture], list[str]]  # names layers for the page


def shown_lessons(lessons: Lessons, session: Session, at: str, naming: Naming, keys: Keys) -> Json:
    shown: Json = {"tutor": lessons.tutor and lessons.tutor.threshold, "stop": None, "drill": None, "progress": None}
    if stop := lessons.stop_at(at):
        shown["stop"] = _shown_stop(stop, naming, keys)
    if drilling := lessons.drilling:
        text = naming.text(drilling.drill.solution if lessons.is_solved else drilling.drill.task)
        count = len(drilling.drills)
        shown["drill"] = {"number": drilling.number, "count": count, "text": text, "isSolved": lessons.is_solved}
    if lessons.wants_progress:
        people = None if lessons.progress is None else list(map(_shown_person, lessons.progress))
        shown["progress"] = {"people": people, "problems": lessons.problems, "folder": printable(str(games_folder()))}
    return shown


def _shown_stop(stop: Stop, naming: Naming, keys: Keys) -> Json:
    objection = stop.objection
    game = objection.game

    def shown_sequel(sequel: Sequel) -> Json:
        marks = naming.layer(sequel_marks(game, sequel, objection.move.played, STOPPED))
        moves = naming.texts(sequel_words(game, sequel))
        return {"moves": moves, "ending": ending(game, sequel), "marks": keys([marks])}

    # Without a reason a sequel shows at once, but in a drill not the one that gives the answer away.
    first = "played" if stop.is_in_drill else "better"
    return {
        "number": stop.number,
        "text": naming.text(objection.verdict),
        "marks": keys([naming.layer(stop_marks(game, objection.move.played, objection.reason))]),
        "sequels": {"played": shown_sequel(objection.after_played), "better": shown_sequel(objection.after_better)},
        "shows": None if objection.reason else first,
        "mayInsist": not stop.is_in_drill,
    }


def _shown_person(progress: PersonProgress) -> Json:
    return {
        "name": progress.heading,
        "drills": len(progress.drills),
        "summary": progress.summary(),
        "mistakes": [100 * stretch.share for stretch in progress.stretches],
    }
