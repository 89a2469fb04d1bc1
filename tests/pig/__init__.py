"""Pig, a game in one folder: roll for points until you hold them or a 1 takes them. The first to the target wins."""

from tests.pig import rules
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.rows import new_row

SPEC = GameSpec(
    name="pig",
    title="Pig",
    version=1,
    layout="pig-1",
    action_names=rules.MOVES,
    outcome_names=[f"die {face}" for face in range(1, 7)],
    max_players=4,
    clock_truncates=True,
    state=rules.State,
    board=rules.Board,
    observation=rules.Observation,
    check_options=rules.check_options,
    opening=rules.opening,
    build_board=lambda options: new_row(rules.Board),
    list_moves=rules.list_moves,
    apply_move=rules.apply_move,
    list_chances=rules.list_chances,
    draw_chance=rules.draw_chance,
    apply_chance=rules.apply_chance,
    observe=rules.observe,
    observe_in_bytes=rules.observe_in_bytes,
    potential=rules.potential,
    move_names=lambda state, actions: [rules.MOVES[action] for action in actions],
    chance_name=lambda state, outcome: f"die {outcome + 1}",
    chance_outcomes=lambda state: {f"die {outcome + 1}": outcome for outcome in range(6)},
    canonical=lambda words: words,
    as_text=lambda state, options: [f"scores {state.scores[: state.players].tolist()}, at stake {state.stake}"],
)
