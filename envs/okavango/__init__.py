"""Okavango: a race over sliding logs. docs/okavango.md has the rules."""

from zoogym.envs.core.spec import GameSpec
from zoogym.envs.okavango import effects, moves, observation, options, rules, state
from zoogym.envs.okavango.view import text

SPEC = GameSpec(
    name="okavango",
    title="Okavango",
    version=1,
    layout="okavango-1",
    action_names=moves.ACTION_NAMES,
    outcome_names=moves.OUTCOME_NAMES,
    max_players=4,
    clock_truncates=True,
    state=state.State,
    board=state.Board,
    observation=observation.Observation,
    check_options=options.check_options,
    opening=options.opening,
    build_board=options.build_board,
    list_moves=rules.list_moves,
    apply_move=rules.apply_move,
    list_chances=rules.list_chances,
    draw_chance=rules.draw_chance,
    apply_chance=rules.apply_chance,
    observe=observation.observe,
    observe_in_bytes=observation.observe_in_bytes,
    potential=observation.potential,
    most_decisions=options.most_decisions,
    merit=rules.merit,
    effects=effects.LAYOUT,
    clear_stale=rules.clear_stale,
    move_names=moves.move_names,
    chance_name=moves.chance_name,
    chance_outcomes=moves.chance_outcomes,
    canonical=moves.canonical,
    as_text=text.as_text,
    fine_print=text.fine_print,
)
