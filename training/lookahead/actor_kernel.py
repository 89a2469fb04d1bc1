"""The actor: it plays one game, and writes what the networks can learn from it into a rollout buffer.

The learner's seats play the turn that their search finds, or with ε-greedy exploration a random move. At each chance
event and each exploring move, the actor notes how much that changed the win chances: the luck.
"""

from typing import NamedTuple

from zoogym.agents.judging.scratch_states import POSITION
from zoogym.agents.search.planning.planner import (
    BEAM,
    MAX_OUTPUTS,
    NOT_QUIET,
    PLANNER,
    WORKSPACE,
    Planner,
    Workspace,
    call_describe,
    call_expectimax,
    call_question,
    call_quiescence,
    clear_workspace,
    copy_chances,
    line_at,
)
from zoogym.agents.search.planning.search import own_copy, plan
from zoogym.envs.core.header import CHANCE, CHANCES, HEADER, MAX_SEATS, NOBODY, Chances, Header, random_legal
from zoogym.envs.core.loop import BOARD, NO_ACTION, draw_outcome, has_room, note, step
from zoogym.envs.vector.seated_kernel import CHOOSE, LEARNER, LOG_FULL, OVER, Seatings, ask_policy
from zoogym.runtime.arrays import Bytes, IntRows, Ints
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import below, derive, has, next_random
from zoogym.runtime.intrinsics.pointers import as_row, scratch
from zoogym.training.lookahead.rollout_buffer import (
    ANSWERS,
    PASSES,
    POSITIONS,
    RolloutBuffer,
    has_room_for_a_move,
    write_inputs,
)

BUFFER_FULL = LEARNER  # as a seating's `waiting`
RESOLUTION = 1 << 20  # of the draw that decides whether to explore
# The streams that are derived from a decision's noise.
WHETHER_TO_EXPLORE = -2
RANDOM_MOVE = -3


class ActorSettings(NamedTuple):
    rivals: int  # the set of seats whose play is not the learner's or its teacher's
    exploration: float  # the share of the learner's decisions that are random
    averages_luck: bool  # whether the luck of chance events is measured


@helper
def add_position(buffer: RolloutBuffer, game: Header, board: int, planner: Planner, workspace: Workspace) -> None:
    position = buffer.positions[buffer.used[POSITIONS]]
    buffer.used[POSITIONS] += 1
    chances = scratch(CHANCES)
    call_expectimax(planner.expectimax, (game, board, planner, workspace, 0, chances))
    if game.seat != NOBODY:
        for pass_number in range(game.players):
            if call_describe(planner.describe, (game, board, planner, workspace, pass_number)):
                row = buffer.used[PASSES]
                write_inputs(buffer.passes, row, workspace.activations)
                for output in range(MAX_OUTPUTS):
                    buffer.passes.labels[row, output] = workspace.seats[output]
                buffer.used[PASSES] += 1
                position.passes += 1
    for seat in range(MAX_SEATS):
        position.priors[seat] = workspace.priors[seat]
        position.values[seat] = chances.seats[seat] if seat < game.players else 0


@helper
def add_answer(
    buffer: RolloutBuffer, game: Header, board: int, planner: Planner, workspace: Workspace, choice: int
) -> None:
    """If the deciding seat is being asked about an offer."""
    yes = call_question(planner.describe_question, (game, board, planner, workspace))
    if yes != NO_ACTION:
        row = buffer.used[ANSWERS]
        write_inputs(buffer.answers, row, workspace.activations)
        buffer.answers.labels[row, 0] = choice == yes
        buffer.used[ANSWERS] += 1


@helper
def add_luck(buffer: RolloutBuffer, got: Chances, expected: Chances, players: int) -> None:
    last_position = buffer.positions[buffer.used[POSITIONS] - 1]
    for seat in range(players):
        last_position.luck[seat] += got.seats[seat] - expected.seats[seat]


@kernel
def act(
    engine: Ints,
    policies: IntRows,
    weights: Bytes,
    state: Bytes,
    seatings: Seatings,
    log: Ints,
    choice: int,
    settings: ActorSettings,
    buffer: RolloutBuffer,
) -> None:
    """Plays one game on from `choice`, and leaves in the seating's `waiting` why it stopped.

    That is OVER, BUFFER_FULL, LOG_FULL, or the index of an agent in Python that must be asked.
    """
    game = as_row(state, HEADER)
    seating = seatings[0]
    planner = as_row(weights, PLANNER)
    board = engine[BOARD]
    workspace = scratch(WORKSPACE)
    clear_workspace(workspace, planner, settings.rivals)
    beam = scratch(BEAM)
    spare_state = scratch(POSITION)

    # The win chances before and after a lucky event. The search often knows the first already.
    expected = scratch(CHANCES)
    got = scratch(CHANCES)
    knows_expected = False

    # The learner's planned turn, and how much of it has been played.
    line = beam.kept[0]
    planned_moves = 0
    played_moves = 0

    forced = step(engine, game, NO_ACTION)
    while game.seat != NOBODY:
        searched = own_copy(planner, game, spare_state)  # the game as the search sees it
        is_luck = False
        if choice == NO_ACTION:
            if not has_room_for_a_move(buffer):
                seating.waiting = BUFFER_FULL
                return
            if not has_room(log):
                seating.waiting = LOG_FULL
                return
            if call_quiescence(planner.quiescence, (searched, planner)) != NOT_QUIET:
                add_position(buffer, searched, board, planner, workspace)
                knows_expected = False

            agent = LEARNER if game.seat == CHANCE else seating.agents[game.seat]
            if game.seat == CHANCE:
                choice = draw_outcome(engine, game, seating.luck)
                is_luck = settings.averages_luck
                if is_luck and not knows_expected:
                    call_expectimax(planner.expand, (searched, board, planner, workspace, 0, expected))
                knows_expected = False
            elif played_moves < planned_moves:
                choice = line.actions[played_moves]
                played_moves += 1
            elif forced != NO_ACTION:
                choice = forced
            elif agent == LEARNER:
                noise = next_random(seating.noise, game.seat)
                line = plan(searched, board, planner, workspace, noise, beam)
                copy_chances(line_at(beam, 0).chances, expected)  # of the best line
                explores = below(derive(noise, WHETHER_TO_EXPLORE), RESOLUTION) < settings.exploration * RESOLUTION
                if explores:
                    choice = random_legal(game.legal, derive(noise, RANDOM_MOVE))
                    is_luck = True
                    knows_expected = False
                else:
                    add_luck(buffer, line.chances, expected, game.players)  # a temperature may have chosen a worse line
                    copy_chances(line.chances, expected)
                    knows_expected = not line.is_final
                    choice = line.actions[0]
                    played_moves = 1
                    planned_moves = line.length
            elif policies[agent, CHOOSE]:
                choice = ask_policy(engine, policies[agent], game, seating)
                knows_expected = False
            else:
                seating.waiting = agent
                return

        if forced == NO_ACTION:
            note(log, ~choice if game.seat == CHANCE else choice)
            if game.seat != CHANCE and seating.agents[game.seat] == LEARNER:  # the others are counted when asked
                seating.decisions[game.seat] += 1
        if planner.describe_question and game.seat >= 0 and not has(settings.rivals, game.turn):
            add_answer(buffer, searched, board, planner, workspace, choice)

        step(engine, searched, choice)
        forced = step(engine, game, choice)
        choice = NO_ACTION
        if is_luck:
            call_expectimax(planner.expectimax, (searched, board, planner, workspace, 0, got))
            add_luck(buffer, got, expected, game.players)
        if searched.seat == NOBODY:  # where a game goes on for places, each place is a race of its own
            add_position(buffer, searched, board, planner, workspace)
            played_moves = planned_moves
    seating.waiting = OVER
