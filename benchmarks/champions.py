"""Checks a champion against its own games: `python -m zoogym.benchmarks.champions GAME GAMES [AGENT]`."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from zoogym.agents.advice.adviser import USUAL_JUDGE, champion_of
from zoogym.agents.advice.luck import luck_in
from zoogym.agents.judging.wins import sure_wins
from zoogym.benchmarks.analysis import events, play_games
from zoogym.envs.core.header import seat_shares
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.positions import positions_of
from zoogym.envs.records.trace import trace_logs

SEED, POSITIONS, GAMES_AT_ONCE = 2026, 100_000, 50


def self_play_report(game: str, count: int, positions: int = POSITIONS, name: str = USUAL_JUDGE) -> dict[str, Any]:
    games = play_games(game, [name] * Ruleset(game, {}).players, count, seed=SEED)
    ruleset, generator = games[0].ruleset, np.random.default_rng(SEED)
    champion = champion_of(ruleset.spec, name)
    said, happened, results, luck, missed = [], [], [], [], 0
    for first in range(0, count, GAMES_AT_ONCE):
        trace = trace_logs(ruleset, [played.history for played in games[first : first + GAMES_AT_ONCE]])
        shares = seat_shares(trace.states.winners[trace.ends], ruleset.players)
        results.append(shares)
        luck.append(np.add.reduceat(luck_in(trace, champion), np.append(0, trace.ends[:-1] + 1)))
        winnable = trace.decisions[sure_wins(ruleset, trace.rows[trace.decisions])]
        missed += int((~sure_wins(ruleset, trace.rows[winnable], trace.codes[winnable])).sum())
        sample = generator.choice(trace.decisions, positions * len(shares) // count)
        said.append(champion.evaluate(positions_of(ruleset, trace.rows[sample])))
        happened.append(shares[np.searchsorted(trace.ends, sample)])
    chances = pd.DataFrame({"said": np.concatenate(said).ravel(), "happened": np.concatenate(happened).ravel()})
    plain = np.concatenate(results)
    return {
        "tenths": chances.groupby(np.minimum(chances.said.to_numpy() * 10, 9).astype(int)).mean(),
        "missed_wins": missed,
        "ended_by_the_clock": float(np.mean([played.ending == "clock" for played in games])),
        "refused_offers_a_game": float((events(games).event == "reject").sum() / count),
        "variance_with_luck_over_without": float(plain.var(0).sum() / (plain - np.concatenate(luck)).var(0).sum()),
    }


if __name__ == "__main__":
    for name, figure in self_play_report(sys.argv[1], int(sys.argv[2]), POSITIONS, *sys.argv[3:]).items():
        print(f"{name}:", figure, sep="\n" if name == "tenths" else " ")
