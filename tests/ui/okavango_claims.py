"""What each of Okavango's reasons claims, on a board that is written here from the rules. It uses no kernel."""

import functools
import itertools
from typing import NamedTuple

from zoogym.envs.okavango.view.position import describe

MAP = ["AA~ccc~BB", "A.~...~.B", "~~~~~~~~~", *["b.~...~.d"] * 3, "~~~~~~~~~", "D.~...~.C", "DD~aaa~CC"]
GROUND = {f"{'abcdefghi'[x]}{y + 1}": MAP[y][x] for x in range(9) for y in range(9)}
CORNERS = {2: "AC", 3: "ACD", 4: "ABCD"}
RIVERS = {
    "north": [f"{column}3" for column in "abcdefghi"],
    "east": [f"g{row}" for row in "123456789"],
    "south": [f"{column}7" for column in "ihgfedcba"],
    "west": [f"c{row}" for row in "987654321"],
}
SIDES = {"N": (0, -1, "S"), "E": (1, 0, "W"), "S": (0, 1, "N"), "W": (-1, 0, "E")}


def beside(square, across, down):
    return f"{chr(ord(square[0]) + across)}{int(square[1]) + down}"


class Board(NamedTuple):
    options: dict
    tiles: dict
    cubs: dict  # (seat, the square on which the board showed it before the move) to its square, or None

    def squares(self, seat, is_goal):
        corner = CORNERS[self.options["players"]][seat]
        return [square for square, ground in GROUND.items() if ground == (corner.lower() if is_goal else corner)]

    def to_go(self, seat, square):
        gaps = ((ord(square[0]) - ord(goal[0]), int(square[1]) - int(goal[1])) for goal in self.squares(seat, True))
        return min(abs(across) + abs(down) for across, down in gaps)

    def is_threatened(self, square):
        if self.options["safe_homes"] and GROUND[square].isalpha():
            return False
        around = (beside(square, across, down) for across in (-1, 0, 1) for down in (-1, 0, 1))
        return any(self.tiles.get(other) == "crocodile" for other in around)

    def onward(self, river):
        run = itertools.takewhile(self.tiles.__contains__, RIVERS[river])
        return dict(zip(run, [*RIVERS[river][1:], None], strict=False))

    def pushed(self, river, face):
        onward = self.onward(river)
        tiles = {onward.get(square, square): tile for square, tile in self.tiles.items()} | {RIVERS[river][0]: face}
        after = self._replace(tiles={square: tile for square, tile in tiles.items() if square})

        def survivor(square):
            return square if square and (GROUND[square].isupper() or not after.is_threatened(square)) else None

        return after._replace(cubs={cub: survivor(onward.get(at, at)) for cub, at in self.cubs.items()})

    def sides(self, square):
        return "NESW" if GROUND[square] != "~" else "".join(filter(str.isupper, self.tiles.get(square, "")))

    def moves(self, cub):
        seat, start = cub[0], self.cubs[cub]
        if start is None:
            return set()
        own = CORNERS[self.options["players"]][seat].lower()
        found, frontier = set(), [start]
        while frontier:
            square = frontier.pop()
            for side in self.sides(square):
                across, down, back = SIDES[side]
                other = beside(square, across, down)
                if GROUND.get(other, "?").lower() not in ("~", ".", own) or other in found:
                    continue
                if back in self.sides(other) and other not in self.cubs.values() and not self.is_threatened(other):
                    found.add(other)
                    frontier += [other] if GROUND[other] == "~" else []
        return {square for square in found if GROUND[start] != own or GROUND[square] == own}

    def has_won(self, seat):
        arrived = sum(at in self.squares(seat, True) for cub, at in self.cubs.items() if cub[0] == seat)
        return arrived >= (3 if self.options["variant"] == "hard" else 2)


class Move:
    def __init__(self, game, move):
        self.seat = game.seat
        self.verb, *words = move.split()
        position = describe(game.state)
        cubs = {(seat, square): square for seat, squares in enumerate(position["pawns"]) for square in squares}
        self.before = self.after = Board(game.options, position["tiles"], cubs)
        earlier = (line.get("move", "").split() for line in reversed(game.record()[1:]))
        moved = {words[2] for words in itertools.takewhile(lambda words: words[:1] == ["move"], earlier)}
        self.free = {cub for cub in cubs if cub[0] == self.seat and cub[1] not in moved and self.verb != "end"}
        if self.verb == "insert":
            self.after = self.before.pushed(*words)
        elif self.verb == "move":
            self.after = self.before._replace(cubs=cubs | {(self.seat, words[0]): words[1]})
            self.free.remove((self.seat, words[0]))

    @functools.cached_property
    def turn(self):
        """Every board that the rest of the turn can pass through."""
        lost = [cub for cub, at in self.after.cubs.items() if cub[0] == self.seat and at is None]
        starts = set(self.after.squares(self.seat, False)) - set(self.after.cubs.values())
        placings = (dict(zip(lost, chosen, strict=True)) for chosen in itertools.permutations(starts, len(lost)))
        boards = [(self.after._replace(cubs=self.after.cubs | placed), self.free) for placed in placings]
        seen = set()
        for board, free in boards:
            for cub in () if board.has_won(self.seat) else free:
                for target in board.moves(cub):
                    cubs = board.cubs | {cub: target}
                    if (key := (*cubs.values(), frozenset(free - {cub}))) not in seen:
                        seen.add(key)
                        boards.append((board._replace(cubs=cubs), free - {cub}))
        return [board for board, _ in boards]

    def can_win(self):
        return any(board.has_won(self.seat) for board in self.turn)

    def can_get(self, cub, target):
        return any(board.cubs[self.seat, cub] == target for board in self.turn)

    def has_any_way(self, target):
        return any(at == target for board in self.turn for cub, at in board.cubs.items() if cub[0] == self.seat)

    def sends_back(self, seat, cub):
        return self.after.cubs[int(seat), cub] is None

    def settled_on(self, square):
        """The seat's cub that stays there for the rest of the turn."""
        own = (cub for cub, at in self.after.cubs.items() if cub[0] == self.seat and at == square)
        return next((cub for cub in own if cub not in self.free or not self.after.moves(cub)), None)

    def leaves_in_danger(self, square, river, fate):
        is_swept = self.after.onward(river).get(square, square) is None
        cub = is_swept == fate.startswith("sweeps") and self.settled_on(square)
        return cub and all(self.after.pushed(river, face).cubs[cub] is None for face in ("NESW", "water", "crocodile"))

    def leaves_rival_way(self, rival, cub, target):
        return target in self.after.moves((int(rival), cub))

    def is_nearer(self, seat, square, other):
        return self.after.to_go(int(seat), square) < self.after.to_go(int(seat), other)

    def could_go(self, cub, target):
        return target in self.before.moves((self.seat, cub)) and self.is_nearer(self.seat, target, cub)

    def can_ride(self, cub, log, river):
        landed = self.after.pushed(river, "water").cubs[self.seat, cub]
        return self.settled_on(log) == (self.seat, cub) and landed and self.is_nearer(self.seat, landed, log)

    def is_right_about(self, seat, mother, target):
        return bool(mother) == (target in self.after.squares(int(seat), True))


SQUARE = "([a-i][1-9])"
SPOT = f"(its mother on )?{SQUARE}"
RIDE = rf"a ride on the log on {SQUARE}, which a push into the (\w+) river carries towards its mother"
THREAT = r"a push into the (\w+) river (sweeps it off the board|lets a crocodile bite it)"
# Each sentence, with what must hold of the move that it is said of, `it`, and of the `other`.
CLAIMS = {
    "passes up a win in this turn": lambda it, other: other.can_win() and not it.can_win(),
    "can win in this turn": lambda it, other: it.can_win() and not other.can_win(),
    f"sends the cub on {SQUARE} back to the start": lambda it, other, cub: (
        it.sends_back(it.seat, cub) and not other.sends_back(it.seat, cub)
    ),
    f"does not send the cub on {SQUARE} back to the start": lambda it, other, cub: (
        other.sends_back(it.seat, cub) and not it.sends_back(it.seat, cub)
    ),
    rf"misses the chance to send player (\d)'s cub on {SQUARE} back to the start": lambda it, other, rival, cub: (
        other.sends_back(rival, cub) and not it.sends_back(rival, cub)
    ),
    rf"sends player (\d)'s cub on {SQUARE} back to the start": lambda it, other, rival, cub: (
        it.sends_back(rival, cub) and not other.sends_back(rival, cub)
    ),
    f"leaves no way to {SQUARE} in this turn, while a better push lets the cub on {SQUARE} go there": (
        lambda it, other, target, cub: other.can_get(cub, target) and not it.has_any_way(target)
    ),
    f"leaves the cub on {SQUARE} standing, though it can still go to {SPOT}": lambda it, other, cub, mother, target: (
        it.verb == "end"
        and it.could_go(cub, target)
        and other.can_get(cub, target)
        and it.is_right_about(it.seat, mother, target)
    ),
    f"takes the cub on {SQUARE} to {SQUARE}, though it can get further, to {SPOT}": (
        lambda it, other, cub, own, mother, target: (
            it.after.cubs[it.seat, cub] == own
            and it.could_go(cub, target)
            and it.is_nearer(it.seat, target, own)
            and it.is_right_about(it.seat, mother, target)
        )
    ),
    f"blocks the way of the cub on {SQUARE} to {SPOT}": lambda it, other, cub, mother, target: (
        it.could_go(cub, target) and not it.can_get(cub, target) and it.is_right_about(it.seat, mother, target)
    ),
    f"lets the cub on {SQUARE} get to {SPOT} in this turn": lambda it, other, cub, mother, target: (
        it.can_get(cub, target) and not other.has_any_way(target) and it.is_right_about(it.seat, mother, target)
    ),
    rf"leaves a cub on {SQUARE}, where {THREAT}": (
        lambda it, other, square, *threat: it.leaves_in_danger(square, *threat)
    ),
    rf"does not leave a cub on {SQUARE}, where {THREAT}": (
        lambda it, other, square, *threat: (
            other.leaves_in_danger(square, *threat) and not it.leaves_in_danger(square, *threat)
        )
    ),
    rf"lets the cub on {SQUARE} still move, before {THREAT}": (
        lambda it, other, cub, *threat: (
            other.leaves_in_danger(cub, *threat) and it.after.moves((it.seat, cub)) and (it.seat, cub) in it.free
        )
    ),
    rf"leaves a cub on the log on {SQUARE}, which a push into the (\w+) river carries away from its mother": (
        lambda it, other, square, river: (
            it.settled_on(square) and it.is_nearer(it.seat, square, it.after.onward(river)[square])
        )
    ),
    f"leaves a cub on land on {SQUARE}, and not on the log on {SQUARE}": lambda it, other, land, log: (
        it.settled_on(land) and it.settled_on(land) == other.settled_on(log) and GROUND[land] != "~" == GROUND[log]
    ),
    f"makes the cub on {SQUARE} miss {RIDE}": lambda it, other, cub, log, river: (
        other.can_ride(cub, log, river) and not it.can_get(cub, log)
    ),
    f"lets the cub on {SQUARE} take {RIDE}": lambda it, other, cub, log, river: it.can_ride(cub, log, river),
    rf"leaves player (\d)'s cub on {SQUARE} a way to {SPOT}, and a better (?:push|move) does not": (
        lambda it, other, rival, cub, mother, target: (
            it.leaves_rival_way(rival, cub, target)
            and not other.leaves_rival_way(rival, cub, target)
            and it.is_right_about(rival, mother, target)
        )
    ),
    rf"leaves player (\d)'s cub on {SQUARE} no way to {SPOT} as the logs lie": (
        lambda it, other, rival, cub, mother, target: (
            other.leaves_rival_way(rival, cub, target) and not it.leaves_rival_way(rival, cub, target)
        )
    ),
}
